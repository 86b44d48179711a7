"""The `shot` cue: hard cuts, after which nothing that was tracked carries on."""

from dataclasses import dataclass

import cv2
import numpy as np
from pydantic import Field

from emocore.plugin import Batch, Frame, Options, Provider

_THUMBNAIL = (32, 24)
_SPIKE = 2.5  # a cut stands out from the change before it; a fast pan does not


class ShotOptions(Options):
    threshold: float = Field(default=22.0, gt=0, description="Mean change of a thumbnail, out of 255, that is a cut.")


@dataclass
class _Memory:
    shot: int = 0
    shape: tuple[int, ...] = ()
    thumbnail: np.ndarray | None = None
    change: float = 0.0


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
        sampled = cv2.resize(frame.image, (4 * _THUMBNAIL[0], 4 * _THUMBNAIL[1]), interpolation=cv2.INTER_NEAREST)
        thumbnail = cv2.resize(sampled, _THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)
        if memory.thumbnail is not None:
            # A flash or a lamp changes the brightness of the same picture, so that is taken out.
            relit = memory.thumbnail * ((thumbnail.mean() + 1) / (memory.thumbnail.mean() + 1))
            change = float(np.abs(thumbnail - np.minimum(relit, 255)).mean())
            resized = frame.image.shape != memory.shape and not frame.is_face_crop  # crops differ in size anyway
            is_cut = resized or change > max(self.options.threshold, _SPIKE * memory.change)
            memory.shot += is_cut
            memory.change = change
        memory.thumbnail, memory.shape = thumbnail, frame.image.shape
        return memory.shot
