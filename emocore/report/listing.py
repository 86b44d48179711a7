"""The episodes that the page lists for a video: a few of each tier, with a frame for each gap and anomaly."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from emocore.analysis.episodes import ANOMALY, GAP, NOT_IN_VIEW, UNCLEAR, Episode, Episodes
from emocore.analysis.people import Who, people_in
from emocore.analysis.tally import Span
from emocore.core.measures import Measure
from emocore.report.moments import glimpse

_MOST_LISTED = 50


class Listing:
    """Counts all. It keeps the anomalies that score highest, and of the other tiers those that last longest."""

    def __init__(self, declared: Mapping[str, Measure]) -> None:
        self._episodes = Episodes(declared)
        self._counts: Counter[str] = Counter()
        self._kept: defaultdict[str, list[tuple[float, float, int, dict[str, Any]]]] = defaultdict(list)  # heaps
        self._present: set[Who] = set()
        self._first_frame: str | None = None
        self._frame_after: dict[Who, str] = {}  # each one's last leaving

    def add(self, span: Span) -> None:
        self._keep(self._episodes.add(span))
        present = set(people_in(span.result))
        if left := self._present - present:
            self._frame_after |= dict.fromkeys(left, glimpse(span.result, ()))
        self._present, self._first_frame = present, self._first_frame or glimpse(span.result, ())

    def finish(self) -> dict[str, dict[str, Any]]:
        """By tier."""
        self._keep(self._episodes.finish())
        return {
            tier: {"count": self._counts[tier], "listed": sorted((one[-1] for one in self._kept[tier]), key=_start_s)}
            for tier in dict.fromkeys((GAP, ANOMALY, *self._counts))
        }

    def _keep(self, episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            if episode.what == UNCLEAR:  # the gaps tell why
                continue
            self._counts[episode.tier] += 1
            score = episode.score if episode.tier == ANOMALY else 0.0
            rank = (score, round(episode.end_s - episode.start_s, 6), -self._counts[episode.tier])
            kept = self._kept[episode.tier]
            if len(kept) < _MOST_LISTED:
                heapq.heappush(kept, (*rank, self._entry(episode)))
            elif rank > kept[0][:-1]:
                heapq.heapreplace(kept, (*rank, self._entry(episode)))

    def _entry(self, episode: Episode) -> dict[str, Any]:
        frame = None
        if episode.peak and episode.tier in (GAP, ANOMALY):
            frame = glimpse(episode.peak[0], [episode.peak[1].id])
        elif episode.what == NOT_IN_VIEW:
            frame = self._frame_after.get(episode.who, self._first_frame)
        return {key: getattr(episode, key) for key in ("who", "what", "start_s", "end_s", "score")} | {"frame": frame}


def _start_s(entry: dict[str, Any]) -> float:
    return entry["start_s"]
