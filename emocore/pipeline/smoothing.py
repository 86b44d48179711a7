"""Steadying each track's evidence over time. It comes before fusion, so the reported parts still add up."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from emocore.batch import Row
from emocore.cues import Absent
from emocore.evidence import Evidence
from emocore.memory import TrackMemory

_FORGET_AFTER = 6  # time constants


class Smoother:
    """An exponential average on media time. Absent evidence stays absent."""

    def __init__(self, time_constant_s: float) -> None:
        self._time_constant_s = time_constant_s
        self._earlier: TrackMemory[tuple[float, Evidence]] = TrackMemory(_FORGET_AFTER * time_constant_s)

    def smoothed(self, row: Row, modality: str, answer: Evidence | Absent) -> Evidence | Absent:
        time_s = row.frame.time_s
        if time_s is None or not self._time_constant_s or isinstance(answer, Absent):
            return answer
        if earlier := self._earlier.get((modality, row.figure.id), time_s):
            answer = _blended(earlier[1], answer, math.exp((earlier[0] - time_s) / self._time_constant_s))
        self._earlier.put((modality, row.figure.id), time_s, (time_s, answer))
        return answer


def _blended(old: Evidence, new: Evidence, kept: float) -> Evidence:
    def mix(before: np.ndarray | None, now: np.ndarray | None) -> np.ndarray | None:
        return now if before is None or now is None else now + kept * (before - now)

    def mix_named(before: Mapping[str, float], now: Mapping[str, float]) -> dict[str, float]:
        return {name: value + kept * (before.get(name, value) - value) for name, value in now.items()}

    return replace(
        new,
        scores=mix(old.scores, new.scores),
        categories=mix(old.categories, new.categories),
        dimensions=mix_named(old.dimensions, new.dimensions),
        values=mix_named(old.values, new.values),
    )
