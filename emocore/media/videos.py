"""Video files, as a player shows them."""

from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from emocore.errors import InputError
from emocore.media.photos import check_size

_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
_ASSUMED_RATE = 25
_END_TOLERANCE_S = 0.1
# A playlist saved under a video's name must not make FFmpeg open other files or the network.
_LOCAL_ONLY = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,asf,mpeg,mpegts,mpegvideo,flv,ogg,mxf,dv,h264,hevc,ivf,yuv4mpegpipe",
}


class Video:
    """The picture stream of an open container."""

    def __init__(self, container: InputContainer, source: str) -> None:
        self._container, self._source = container, source
        moving = [stream for stream in container.streams.video if Disposition.attached_pic not in stream.disposition]
        if not moving or moving[0].codec_context is None:
            container.close()
            raise InputError(source, "it has no video stream that can be decoded. Convert it to H.264.")
        self._stream = moving[0]
        self._stream.codec_context.thread_type = "SLICE"  # frame threads would swallow the errors of the last frames
        self._reformatter = VideoReformatter()

    @classmethod
    def open(cls, path: Path, source: str) -> "Video":
        try:
            return cls(av.open(f"file:{path.absolute()}", options=_LOCAL_ONLY), source)
        except av.FFmpegError as error:
            cause = f"it is no photo or video, or was cut off ({error.strerror}). Check that it plays."
            raise InputError(source, cause) from error

    def close(self) -> None:
        self._container.close()

    @property
    def duration_s(self) -> float | None:
        return self._container.duration / av.time_base if self._container.duration else None

    def decode(self) -> Iterator[tuple[float, av.VideoFrame]]:
        """Frames with their times, counted from the first. Raises after the good frames if the file breaks."""
        origin_s, time_s, step_s = 0.0, None, 1 / float(self._stream.guessed_rate or _ASSUMED_RATE)
        try:
            for frame in self._frames():
                check_size(self._source, frame.width, frame.height)
                if time_s is None:
                    origin_s, time_s = frame.time or 0.0, 0.0
                elif frame.time is None or frame.time - origin_s <= time_s:
                    # Raw streams have no clock, and that of a joined recording starts again.
                    time_s += step_s
                    if frame.time is not None and frame.time - origin_s < time_s - 1:
                        origin_s = frame.time - time_s
                else:
                    time_s = frame.time - origin_s
                yield time_s, frame
        except (av.FFmpegError, EOFError) as error:
            detail = error.strerror if isinstance(error, av.FFmpegError) else error
            cause = f"the video breaks off at {time_s or 0:.2f} s ({detail}). Copy or export it again."
            raise InputError(self._source, cause) from error
        if time_s is None:
            raise InputError(self._source, "the video has no frames. Check that it plays.")

    def upright_rgb(self, frame: av.VideoFrame) -> np.ndarray:
        width = round(frame.width * (self._stream.sample_aspect_ratio or 1))
        check_size(self._source, width, frame.height)
        pixels = self._reformatter.reformat(frame, width=width, format="rgb24").to_ndarray()
        turn = _TURNS.get(round(frame.rotation) % 360)
        return np.ascontiguousarray(pixels) if turn is None else cv2.rotate(pixels, turn)

    def _frames(self) -> Iterator[av.VideoFrame]:
        end_s = longest_step_s = 0.0
        for packet in self._container.demux():
            if packet.pts is not None and packet.time_base:
                reached_s = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                longest_step_s = max(longest_step_s, reached_s - end_s if end_s else 0)
                end_s = max(end_s, reached_s)
            if packet.stream is None or packet.stream.index != self._stream.index:
                continue
            for frame in self._stream.decode(packet):
                if frame.is_corrupt:
                    raise EOFError("a damaged frame")
                yield frame
        # A file cut between two packets decodes without complaint; only its stated length gives it away.
        is_stated = not self._container.format.name.startswith("mpeg")  # MPEG streams have only an estimate
        if is_stated and self.duration_s and 0 < end_s < self.duration_s - _END_TOLERANCE_S - 2 * longest_step_s:
            raise EOFError(f"it should last {self.duration_s:.2f} s")
