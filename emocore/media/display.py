"""What a player does to a decoded frame: it joins the fields, squares the pixels, and turns the picture upright."""

import struct
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

import av
import cv2
import numpy as np
from av.filter import Graph
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import VideoReformatter

from emocore.cues import Sound
from emocore.media.hdr import HDR_CURVES, tone_mapped

_FLIPS = {(True, False): 1, (False, True): 0, (True, True): -1}  # OpenCV's codes, by (across, down)


@dataclass(frozen=True)
class Decoded:
    frame: av.VideoFrame
    pixel_shape: float  # width over height
    time_s: float | None
    is_damaged: bool = False
    sound: Sound | None = None

    @property
    def width(self) -> int:
        """In square pixels."""
        return max(round(self.frame.width * self.pixel_shape), 1)


class PixelShapes:
    """The shape of each frame's pixels. PyAV gives only the decoder's, which runs a few frames ahead."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._codec = stream.codec_context
        self._stated = float(stream.sample_aspect_ratio or 0)
        self._is_overruled = self._stated != self._coded()  # by the container, until the stream itself changes
        self._first: float | None = None
        self._shape = 1.0

    def of(self, frame: av.VideoFrame) -> float:
        if self._first is None or frame.key_frame:  # it can change nowhere else
            coded = self._coded()
            self._first = coded if self._first is None else self._first
            self._shape = (self._stated if self._is_overruled and coded == self._first else coded) or 1.0
        return self._shape

    def _coded(self) -> float:
        return float(self._codec.sample_aspect_ratio or 0)


def deinterlaced(pictures: Iterable[Decoded]) -> Iterator[Decoded]:
    """One whole picture for each pair of fields, at the moment of the first. Other frames pass untouched."""
    for layout, run in groupby(pictures, _interlaced_layout):
        if layout:
            yield from _through_filter(run)
        else:
            yield from run


def _interlaced_layout(picture: Decoded) -> tuple[int, int, str] | None:
    frame = picture.frame
    return (frame.width, frame.height, frame.format.name) if frame.interlaced_frame else None


def _through_filter(pictures: Iterator[Decoded]) -> Iterator[Decoded]:
    graph, waiting = Graph(), deque[Decoded]()

    def pushed(frame: av.VideoFrame | None) -> Iterator[Decoded]:
        graph.vpush(frame)
        with suppress(av.BlockingIOError):  # it needs the next frame too
            while waiting:
                joined = graph.vpull()
                yield replace(waiting.popleft(), frame=joined)

    for picture in pictures:
        if not graph.configured:
            source = graph.add_buffer(picture.frame, time_base=picture.frame.time_base)
            graph.link_nodes(source, graph.add("bwdif", mode="send_frame"), graph.add("buffersink")).configure()
        waiting.append(picture)
        yield from pushed(picture.frame)
    yield from pushed(None)


def shown(picture: Decoded, reformatter: VideoReformatter) -> np.ndarray:
    """(H, W, 3) RGB uint8."""
    frame = picture.frame
    is_hdr = frame.color_trc in HDR_CURVES
    pixels = reformatter.reformat(frame, width=picture.width, format="rgb48le" if is_hdr else "rgb24").to_ndarray()
    return _upright(tone_mapped(pixels, frame.color_trc, frame.color_primaries) if is_hdr else pixels, frame)


def _upright(pixels: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    # `frame.rotation` takes a mirror for a turn, and `frame.side_data` keeps the frame alive until a collection.
    if (matrix := SideDataContainer(frame).get("DISPLAYMATRIX")) is not None:  # type: ignore[call-arg]
        across, x_down, _, y_across, down = struct.unpack_from("5i", bytes(matrix))
        if abs(x_down) + abs(y_across) > abs(across) + abs(down):
            pixels, across, down = cv2.transpose(pixels), y_across, x_down
        if (flip := _FLIPS.get((across < 0, down < 0))) is not None:
            pixels = cv2.flip(pixels, flip)
    return np.ascontiguousarray(pixels)
