"""Stretches of a video in which something held for one person."""

from dataclasses import dataclass
from typing import Any

from emocore.report.moments import moment
from emocore.results.record import Person, Result

_MOST_LISTED = 50


@dataclass
class Episode:
    id: int
    what: str
    start_s: float
    end_s: float
    score: float = 0.0
    peak: tuple[Result, Person] | None = None  # where the score was highest


class Episodes:
    """Counts all, and keeps those that score highest, then last longest."""

    def __init__(self, join_s: float) -> None:
        self._join_s = join_s
        self._open: dict[int, Episode] = {}
        self._kept: list[Episode] = []
        self._count = 0

    def add(self, new: Episode) -> None:
        """Begin an episode, or lengthen the person's last if it is alike and ended just now."""
        last = self._open.get(new.id)
        if last and last.what == new.what and new.start_s - last.end_s <= self._join_s:
            last.end_s = new.end_s
            if new.score > last.score:
                last.score, last.peak = new.score, new.peak
            return
        self._count += 1
        self._open[new.id] = new
        self._kept.append(new)
        if self._count % _MOST_LISTED == 0:
            self._open = {who: one for who, one in self._open.items() if new.start_s - one.end_s <= self._join_s}
            ended = [one for one in self._kept if self._open.get(one.id) is not one]
            self._kept = _weightiest(ended) + list(self._open.values())

    def summary(self) -> dict[str, Any]:
        listed = [
            vars(one) | {"peak": one.peak and moment(one.peak[0], [one.peak[1]])}
            for one in sorted(_weightiest(self._kept), key=lambda one: one.start_s)
        ]
        return {"count": self._count, "listed": listed}


def _weightiest(episodes: list[Episode]) -> list[Episode]:
    return sorted(episodes, key=lambda one: (-one.score, one.start_s - one.end_s))[:_MOST_LISTED]
