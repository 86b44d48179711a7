"""Following people through a video in batches, though each result decides where to look next.

A region stays where it is until its subject has drifted, so the next frames' work can be guessed and done at once.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence

from emocore.geometry import Region

_MOST_DRIFT = 0.04  # of the region's side
_MOST_TURN = 0.08  # radians


def has_drifted(earlier: Region, wanted: Region) -> bool:
    drift = math.hypot(wanted.x - earlier.x, wanted.y - earlier.y, wanted.size - earlier.size)
    return drift > _MOST_DRIFT * earlier.size or abs(wanted.angle - earlier.angle) > _MOST_TURN


def held(earlier: Region | None, wanted: Region) -> Region:
    return wanted if earlier is None or has_drifted(earlier, wanted) else earlier


class Lookahead[Job: Hashable, Answer]:
    """For one batch. If `eager`, a job takes along those that are likely to follow; a wrong guess only costs time."""

    def __init__(self, work: Callable[[list[Job]], Sequence[Answer]], eager: bool) -> None:
        self._work, self._eager = work, eager
        self._done: dict[Job, Answer] = {}

    def answers(self, jobs: Sequence[Job], likely_after: Callable[[Job], Iterable[Job]]) -> list[Answer]:
        if new := [job for job in jobs if job not in self._done]:
            guesses = [guess for job in new for guess in likely_after(job)] if self._eager else []
            wanted = [job for job in dict.fromkeys(new + guesses) if job not in self._done]
            self._done.update(zip(wanted, self._work(wanted), strict=True))
        return [self._done[job] for job in jobs]
