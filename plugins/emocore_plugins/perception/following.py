"""Following faces through a video in batches.

A face's region stays where it is until the face has drifted, so its meshes in the next frames can be fitted at once.
"""

import math
from collections.abc import Sequence

import numpy as np

from emocore.geometry import Region
from emocore.plugin import Frame
from emocore_plugins.perception.facemesh import MeshFitter

_MOST_DRIFT = 0.04  # of the region's side
_MOST_TURN = 0.08  # radians
_FRAMES_AHEAD = 16


def held(earlier: Region | None, wanted: Region) -> Region:
    if earlier is None or abs(wanted.angle - earlier.angle) > _MOST_TURN:
        return wanted
    drift = math.hypot(wanted.x - earlier.x, wanted.y - earlier.y, wanted.size - earlier.size)
    return earlier if drift <= _MOST_DRIFT * earlier.size else wanted


class Lookahead:
    """For one batch. If `eager`, it guesses that the regions will stay; a wrong guess only costs time."""

    def __init__(self, fitter: MeshFitter, frames: Sequence[Frame], eager: bool) -> None:
        self._fitter, self._frames, self._reach = fitter, frames, _FRAMES_AHEAD if eager else 1
        self._positions = {id(frame): position for position, frame in enumerate(frames)}
        self._fitted: dict[tuple[int, Region], np.ndarray | None] = {}

    def meshes(self, frame: Frame, regions: Sequence[Region]) -> list[np.ndarray | None]:
        now = self._positions[id(frame)]
        new = [region for region in regions if (now, region) not in self._fitted]
        wanted = [(at, region) for at in range(len(self._frames))[now : now + self._reach] for region in new]
        meshes = self._fitter.fit_each([(self._frames[at].image, region) for at, region in wanted])
        self._fitted.update(zip(wanted, meshes, strict=True))
        return [self._fitted[now, region] for region in regions]
