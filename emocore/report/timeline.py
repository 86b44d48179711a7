"""A video of any length, summed up in a bounded number of time bins, episodes and single frames."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, zip_longest
from typing import Any

from pydantic_core import to_json

from emocore.results.record import Person, Result

MOST_BINS = 800
GROUP = "group"
_LONE_FRAME_S = 0.04
_DIMENSIONS = ("valence", "arousal")

_MOST_LISTED = 50

_MOST_CATEGORIES = 4
_UNSHOWN: dict[str, Any] = {
    "others": True,
    "modalities": {"__all__": {"details"}},
    "reasons": {"prior": True, "modalities": {"__all__": {"contribution"}}},
}


@dataclass
class _Tally:
    """One lane's sums over one bin, each weighted by seconds."""

    seen_s: float = 0.0
    flagged: bool = False
    scores: Counter[str] = field(default_factory=Counter)
    dimensions: Counter[str] = field(default_factory=Counter)
    rated_s: Counter[str] = field(default_factory=Counter)

    def add(self, seconds: float, scores: Mapping[str, float], dimensions: Mapping[str, float | None]) -> None:
        self.seen_s += seconds
        _add_to(self.scores, scores, seconds)
        rated = {name: value for name, value in dimensions.items() if value is not None}
        _add_to(self.dimensions, rated, seconds)
        _add_to(self.rated_s, dict.fromkeys(rated, 1), seconds)

    def absorb(self, other: "_Tally") -> None:
        self.seen_s += other.seen_s
        self.flagged |= other.flagged
        for name in ("scores", "dimensions", "rated_s"):
            getattr(self, name).update(getattr(other, name))

    def row(self, labels: list[str], span_s: float) -> list[float | None]:
        """Percent of the bin in view, flag, valence, arousal, then each label's percent of the bin."""
        means = [
            round(self.dimensions[one] / self.rated_s[one], 1) if self.rated_s[one] else None for one in _DIMENSIONS
        ]
        # Rounding the running total keeps the stack's top level.
        tops = [round(100 * total / span_s) for total in accumulate((self.scores[one] for one in labels), initial=0)]
        shares = [top - bottom for bottom, top in pairwise(tops)]
        return [round(100 * self.seen_s / span_s), int(self.flagged), *means, *shares]


@dataclass
class _Bin:
    start_s: float
    end_s: float
    sample: tuple[float, str]  # the time and the moment of one of its frames
    is_illustrated: bool
    lanes: defaultdict[int | str, _Tally] = field(default_factory=lambda: defaultdict(_Tally))

    def absorb(self, later: "_Bin | None") -> "_Bin":
        if later:
            self.end_s = later.end_s
            if later.is_illustrated and not self.is_illustrated:
                self.sample, self.is_illustrated = later.sample, True
            for name, tally in later.lanes.items():
                self.lanes[name].absorb(tally)
        return self


class Timeline:
    """Takes one video's results in order. When the bins run out, neighbours are merged."""

    def __init__(self, first: Result) -> None:
        self._latest = first  # counted once the next frame says how long it lasted
        self._step_s = _LONE_FRAME_S
        self._frames, self._frames_per_bin = 0, 1
        self._bins: list[_Bin] = []
        self._seen_until_s: dict[int, float] = {}
        self._gaps, self._anomalies = Episodes(join_s=1e-4), Episodes(join_s=0.5)

    def is_continued_by(self, result: Result) -> bool:
        return result.source == self._latest.source and result.frame > self._latest.frame

    def add(self, result: Result) -> None:
        self._step_s = max((result.time_s or 0.0) - (self._latest.time_s or 0.0), 1e-6)
        self._count(self._latest)
        self._latest = result

    def finish(self) -> dict[str, Any]:
        self._count(self._latest)
        names = dict.fromkeys(name for one in self._bins for name in one.lanes)
        return {
            "source": self._latest.source,
            "frames": self._frames,
            "edges": [one.start_s for one in self._bins] + [self._bins[-1].end_s],
            "lanes": [self._lane(name) for name in names],
            "moments": [one.sample for one in self._bins],
            "gaps": self._gaps.summary(),
            "anomalies": self._anomalies.summary(),
        }

    def _count(self, result: Result) -> None:
        start_s = result.time_s or 0.0
        lanes = self._bin_for(result, start_s).lanes
        self._frames += 1
        if result.group and result.group.scores:
            lanes[GROUP].add(self._step_s, result.group.scores if result.group.label else {}, {})
        for person in result.people:
            scores = (person.scores or {person.emotion: 1}) if person.emotion else {}
            lanes[person.id].add(self._step_s, scores, {name: getattr(person, name) for name in _DIMENSIONS})
            lanes[person.id].flagged |= bool(person.anomaly and person.anomaly.flagged)
            self._note_episodes(result, person, start_s, start_s + self._step_s)

    def _bin_for(self, result: Result, start_s: float) -> _Bin:
        is_illustrated = any(person.pictures for person in result.people)
        if self._frames % self._frames_per_bin == 0:
            if len(self._bins) == MOST_BINS:
                self._bins = [one.absorb(later) for one, later in zip_longest(self._bins[::2], self._bins[1::2])]
                self._frames_per_bin *= 2
            self._bins.append(_Bin(start_s, start_s, (start_s, moment(result)), is_illustrated))
        current = self._bins[-1]
        if is_illustrated and not current.is_illustrated:
            current.sample, current.is_illustrated = (start_s, moment(result)), True
        current.end_s = start_s + self._step_s
        return current

    def _note_episodes(self, result: Result, person: Person, start_s: float, end_s: float) -> None:
        left_s = self._seen_until_s.get(person.id, start_s)
        self._seen_until_s[person.id] = end_s
        if start_s - left_s > 1e-4:
            self._gaps.add(Episode(person.id, "not in view", left_s, start_s))
        if person.emotion is None:
            self._gaps.add(Episode(person.id, _why_unread(person), start_s, end_s))
        if person.anomaly and person.anomaly.flagged:
            what = ", ".join(person.anomaly.modalities)
            self._anomalies.add(Episode(person.id, what, start_s, end_s, person.anomaly.score, (result, person)))

    def _lane(self, name: int | str) -> dict[str, Any]:
        present = {at: one for at, one in enumerate(self._bins) if name in one.lanes}
        labels = list(dict.fromkeys(label for one in present.values() for label in one.lanes[name].scores))
        return {
            "name": name,
            "labels": labels,
            "seen_s": sum(one.lanes[name].seen_s for one in present.values()),
            "totals_s": [sum(one.lanes[name].scores[label] for one in present.values()) for label in labels],
            "rows": [
                [at, *one.lanes[name].row(labels, max(one.end_s - one.start_s, 1e-6))] for at, one in present.items()
            ],
        }


def _add_to(sums: Any, values: Mapping[str, float], seconds: float) -> None:
    for name, value in values.items():
        sums[name] += value * seconds


def _why_unread(person: Person) -> str:
    if person.scores:
        return "evidence too weak"
    return next((one.absent for one in person.modalities.values() if one.absent), "no reading")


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


def json_text(value: Any) -> str:
    return to_json(value, inf_nan_mode="null").decode()


def moment(result: Result, people: Sequence[Person] | None = None) -> str:
    """As JSON text, which takes little memory here and is parsed in the browser only when it is looked at."""
    frame = result.model_dump(exclude={"people": True, "group": {"tags"}, "scene": {"scores", "sentiments"}})
    return json_text(frame | {"people": [_shown(person) for person in (result.people if people is None else people)]})


def _shown(person: Person) -> dict[str, Any]:
    strongest = sorted((person.categories or {}).items(), key=lambda pair: -pair[1])[:_MOST_CATEGORIES]
    return person.model_dump(exclude=_UNSHOWN, exclude_none=True) | {"categories": strongest}
