"""Writing an H.264 video whose frames keep their own times."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

_TICKS = 90_000  # a second
_LONGEST_SIDE = 4096  # browsers decode no more
_LONE_FRAME_TICKS = _TICKS // 25
_BT709 = 1


class Film:
    """Its size is that of the first frame."""

    def __init__(self, path: Path, width: int, height: int) -> None:
        # Fragments keep the file playable if the run is killed; closing turns it into a plain MP4.
        muxing = {"movflags": "hybrid_fragmented+delay_moov", "frag_duration": "2000000", "flush_packets": "1"}
        self._container = av.open(f"file:{path.absolute()}", "w", format="mp4", options=muxing)
        coding = {"crf": "20", "preset": "veryfast", "bf": "0"}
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
