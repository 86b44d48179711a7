"""`--annotate`: a drawn copy of each photo and video."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace
from PIL import Image

from emocore.core.components import Analysis
from emocore.drawing.heads import HeadSearch, blurred
from emocore.drawing.names import Names, photo_suffix
from emocore.drawing.overlay import draw
from emocore.errors import EmocoreError, UsageError
from emocore.media.frames import Frame

_LONGEST_JPEG_SIDE = 65_500

_TICKS = 90_000  # a second
_LONGEST_SIDE = 4096  # browsers decode no more
_LONE_FRAME_TICKS = _TICKS // 25
_BT709 = 1


class Annotator:
    """Give it a run's analyses in order, then close it. It only ever creates files, and never replaces one.

    `namesakes` are sources that gain their folder's name. `on_new_file` is told each file's source and path.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        blur_faces: bool = False,
        *,
        namesakes: Collection[str] = (),
        on_new_file: Callable[[str, Path], None] | None = None,
    ) -> None:
        self._folder, self._blur_faces = Path(folder), blur_faces
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=self._folder).close()
        except OSError as error:
            raise UsageError(f"Cannot write pictures into {folder} ({error.strerror}). Name another folder.") from error
        self._search: HeadSearch | None = None
        self._film: Film | None = None
        self._filmed = ("", -1)  # the source and index of the open film's last frame
        self._names, self._on_new_file = Names(self._folder, namesakes), on_new_file

    def add(self, analysis: Analysis) -> None:
        if self._blur_faces and self._search is None:
            self._search = HeadSearch(analysis.fusion.resources)
        batch = analysis.batch
        for frame, rows, result in zip(batch.frames, batch.rows_by_frame(), analysis.results, strict=True):
            if frame.time_s is None or frame.source != self._filmed[0] or frame.index <= self._filmed[1]:
                self.close()
            image = frame.image
            if self._search:
                image = blurred(image, self._search.heads(frame, [batch.rows[row].figure for row in rows]))
            with self._writing():
                self._save(draw(image, result), frame)

    def close(self) -> None:
        """Finish the open video."""
        film, self._film, self._filmed = self._film, None, ("", -1)
        if self._search:
            self._search.restart()
        if film:
            with self._writing():
                film.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _save(self, picture: np.ndarray, frame: Frame) -> None:
        if frame.time_s is None:
            suffix = ".png" if max(picture.shape) > _LONGEST_JPEG_SIDE else photo_suffix(frame.source)
            Image.fromarray(picture).save(self._new_file(frame.source, suffix), quality=92, subsampling=0)
            return
        if self._film is None:
            self._film = Film(self._new_file(frame.source, ".mp4"), picture.shape[1], picture.shape[0])
        self._film.write(picture, frame.time_s)
        self._filmed = (frame.source, frame.index)

    def _new_file(self, source: str, suffix: str) -> Path:
        path = self._names.new_file(source, suffix)
        if self._on_new_file:
            self._on_new_file(source, path)
        return path

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            raise EmocoreError(f"Cannot write pictures into {self._folder} ({error.strerror or error}).") from error


class Film:
    """An H.264 video whose frames keep their own times. Its size is that of the first frame."""

    def __init__(self, path: Path, width: int, height: int) -> None:
        # Each frame goes to the disk at once, so the file plays if the run is killed. Closing makes it a plain MP4.
        muxing = {"movflags": "hybrid_fragmented+delay_moov+frag_every_frame", "flush_packets": "1"}
        self._container = av.open(f"file:{path.absolute()}", "w", format="mp4", options=muxing)
        coding = {"crf": "20", "preset": "veryfast", "tune": "zerolatency"}
        self._stream = self._container.add_stream("libx264", rate=30, options=coding)
        shrink = min(_LONGEST_SIDE / max(width, height), 1)
        codec = self._stream.codec_context
        codec.width, codec.height = self._size = _even(width * shrink), _even(height * shrink)
        codec.pix_fmt = "yuv420p"
        self._stream.time_base = codec.time_base = Fraction(1, _TICKS)
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        self._last_tick = -1
        self._held: av.Packet[av.VideoStream] | None = None  # its duration is known only from the next
        self._duration = _LONE_FRAME_TICKS

    def write(self, image: np.ndarray, time_s: float) -> None:
        frame = av.VideoFrame.from_ndarray(self._fitted(image), "rgb24")
        frame = frame.reformat(format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG)
        frame.pts = self._last_tick = max(round(time_s * _TICKS), self._last_tick + 1)
        frame.time_base = Fraction(1, _TICKS)
        self._mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._container:
            self._mux([*self._stream.encode(), None])

    def _mux(self, packets: "Sequence[av.Packet[av.VideoStream] | None]") -> None:
        for packet in packets:
            if self._held is not None:
                if packet is not None:
                    self._duration = (packet.pts or 0) - (self._held.pts or 0)
                self._held.duration = self._duration
                self._container.mux(self._held)
            self._held = packet

    def _fitted(self, image: np.ndarray) -> np.ndarray:
        width, height = self._size
        if not (0 <= width - image.shape[1] <= 1 and 0 <= height - image.shape[0] <= 1):
            scale = min(width / image.shape[1], height / image.shape[0])
            size = [max(round(side * scale), 1) for side in image.shape[1::-1]]
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        return cv2.copyMakeBorder(image, 0, height - image.shape[0], 0, width - image.shape[1], cv2.BORDER_CONSTANT)


def _even(side: float) -> int:
    return max(round(side) + round(side) % 2, 2)
