"""The `shot` cue: hard cuts and changes of size, after which faces and bodies are searched for afresh."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from pydantic import Field

from emocore.plugin import Batch, Frame, Options, Provider

_THUMBNAIL = (32, 24)
_SPIKE = 2.5  # a cut stands out from the change before it; a fast pan does not
# A cut between two people in one room changes far less of the picture, but it comes out of calm.
_IN_ONE_ROOM, _OUT_OF_CALM = 0.36, 6.0  # times the threshold, and times the recent change
_RECENT_S = 0.3  # bridges the repeated frames of a screen recording


class ShotOptions(Options):
    threshold: float = Field(default=22.0, gt=0, description="Mean change of a thumbnail, out of 255, that is a cut.")


@dataclass
class _Memory:
    shot: int = 0
    shape: tuple[int, ...] = ()
    thumbnail: np.ndarray | None = None
    change: float = 0.0
    recent_change: float | None = None
    time_s: float = 0.0


class Shots(Provider):
    Options = ShotOptions
    options: ShotOptions
    gives = ("shot",)
    per = "frame"

    def new_memory(self) -> _Memory:
        return _Memory()

    def provide(self, batch: Batch, memory: _Memory) -> dict[str, list[int]]:
        return {"shot": [0 if frame.time_s is None else self._shot(frame, memory) for frame in batch.frames]}

    def _shot(self, frame: Frame, memory: _Memory) -> int:
        time_s = frame.time_s or 0.0
        sampled = cv2.resize(frame.image, (4 * _THUMBNAIL[0], 4 * _THUMBNAIL[1]), interpolation=cv2.INTER_NEAREST)
        thumbnail = cv2.resize(sampled, _THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)
        if memory.thumbnail is not None:
            # A flash or a lamp changes the brightness of the same picture, so that is taken out.
            relit = memory.thumbnail * ((thumbnail.mean() + 1) / (memory.thumbnail.mean() + 1))
            change = float(np.abs(thumbnail - np.minimum(relit, 255)).mean())
            resized = frame.image.shape != memory.shape and not frame.is_face_crop  # crops differ in size anyway
            memory.shot += self._is_cut(change, time_s - memory.time_s, memory) or resized
        memory.thumbnail, memory.shape, memory.time_s = thumbnail, frame.image.shape, time_s
        return memory.shot

    def _is_cut(self, change: float, elapsed_s: float, memory: _Memory) -> bool:
        threshold, recent = self.options.threshold, memory.recent_change
        is_cut = change > max(threshold, _SPIKE * memory.change)
        is_cut |= recent is not None and change > max(_IN_ONE_ROOM * threshold, _OUT_OF_CALM * recent)
        memory.recent_change = max(change, (recent or 0.0) * math.exp(-elapsed_s / _RECENT_S))
        memory.change = change
        return is_cut
