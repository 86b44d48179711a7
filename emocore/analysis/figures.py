"""One person's figures over some time. Means, spreads and shares are weighted by each frame's duration."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from emocore.analysis.tally import Tally, measured
from emocore.core.measures import ON, Measure
from emocore.labels import CATEGORIES, DIMENSIONS
from emocore.results.record import Cells, Person

PLACES = 5
_TIMES = ("seen_s", "read_s", "first_s", "last_s")
# What is given of a number, by the ending of its column.
_MEANS = {"level": ("",), "state": ("", "_share"), "event": ("", "_per_minute")}
_OTHERS = {"_sd": float, "_peak": float, "_low": float}


class Sighting(NamedTuple):
    """A person in one frame."""

    person: Person
    scores: dict[str, float]  # by column; only their means are given
    levels: dict[str, float]  # the dimensions and measures, by column
    onsets: Collection[str] = ()  # the events that begin with this frame
    is_kept: bool = True  # false where a disturbed time is left out

    @classmethod
    def of(cls, person: Person) -> Sighting:
        scores = {f"score_{label}": score for label, score in (person.scores or {}).items()}
        scores |= {f"category_{name}": score for name, score in (person.categories or {}).items()}
        rated = {name: value for name in DIMENSIONS if (value := getattr(person, name)) is not None}
        return cls(person, scores, rated | measured(person))


class _Level:
    __slots__ = ("low", "mean", "on_s", "onsets", "peak", "seconds", "squares")

    def __init__(self) -> None:
        self.seconds = self.mean = self.squares = self.on_s = 0.0
        self.low, self.peak, self.onsets = math.inf, -math.inf, 0

    def add(self, value: float, seconds: float, is_onset: bool) -> None:
        self.seconds += seconds
        off = value - self.mean
        self.mean += off * seconds / self.seconds
        self.squares += seconds * off * (value - self.mean)  # West's update, which large values do not upset
        self.on_s += seconds * (value >= ON)
        self.onsets += is_onset
        self.low, self.peak = min(self.low, value), max(self.peak, value)

    def by_ending(self) -> dict[str, float]:
        return {
            "": self.mean,
            "_sd": math.sqrt(max(self.squares, 0) / self.seconds),
            "_peak": self.peak,
            "_low": self.low,
            "_share": self.on_s / self.seconds,
            "_per_minute": 60 * self.onsets / self.seconds,
            "_count": self.onsets,
        }


class Figures:
    def __init__(self, disturbing: Collection[str] = ()) -> None:
        """The `disturbing` states are summed over all the time, also that which is left out for their sake."""
        self._disturbing = disturbing
        self._first_s = self._last_s = 0.0
        self._frames: Counter[str] = Counter()
        self._seen_s = self._read_s = self._scored_s = 0.0
        self.kept = Tally()
        self.levels: defaultdict[str, _Level] = defaultdict(_Level)

    def add(self, sighting: Sighting, time_s: float, seconds: float) -> None:
        person, scores, levels, onsets, is_kept = sighting
        self._first_s, self._last_s = self._first_s if self._frames else time_s, time_s
        self._seen_s += seconds
        self._frames["frames_seen"] += 1
        if person.anomaly:
            self._frames["frames_flagged"] += person.anomaly.flagged
        if person.scores:
            self._frames["frames_read"] += 1
            self._read_s += seconds
        if is_kept:
            self._scored_s += seconds * bool(person.scores)
            self.kept.add(seconds, person.emotion if person.scores else None, scores)
        for column, value in levels.items():
            if is_kept or column in self._disturbing:
                self.levels[column].add(value, seconds, column in onsets)

    def cells(self, columns: FigureColumns, is_timed: bool) -> Cells:
        kept, scored_s = self.kept, self._scored_s
        cells: Cells = {name: kept.mean(name) for name in kept.totals}
        if scored_s:
            cells |= {f"share_{label}": kept.named_s.get(label, 0) / scored_s for label in columns.labels}
            cells["share_unclear"] = abs(1 - sum(kept.named_s.values()) / scored_s)
        for name, level in self.levels.items():
            values = level.by_ending()
            cells |= {name + end: values[end] for end in columns.endings[name] if is_timed or end != "_per_minute"}
        cells = {name: round(value, PLACES) for name, value in cells.items()}
        if is_timed:
            times = (round(self._seen_s, 3), round(self._read_s, 3), self._first_s, self._last_s)
            cells.update(zip(_TIMES, times, strict=True))
            cells |= {"undisturbed_s": round(kept.seen_s, 3)} if self._disturbing else {}
        return cells | {"emotion": kept.emotion} | self._frames


class FigureColumns:
    """Which figures are given. A measure that is not declared is taken for a level."""

    def __init__(self, labels: Sequence[str], measures: Mapping[str, Measure | None], undisturbed: bool) -> None:
        self.labels = labels
        self.endings: dict[str, list[str]] = {}
        self.means = [f"share_{label}" for label in (*labels, "unclear")] + [f"score_{label}" for label in labels]
        self.headlines: list[str] = []  # the one column that says most about each measure
        self.types: dict[str, type] = dict.fromkeys(("frames", "frames_seen", "frames_read"), int)
        self.types |= dict.fromkeys((*_TIMES, *["undisturbed_s"] * undisturbed), float) | {"emotion": str}
        self.types |= dict.fromkeys(self.means, float)
        for name in DIMENSIONS:
            self._add(name, "level", measures)
        self.means += (categories := [f"category_{name}" for name in CATEGORIES])
        self.types |= dict.fromkeys(categories, float)
        for name, measure in measures.items():
            self._add(name, measure.kind if measure else "level", measures)
            self.headlines.append(self.means[-1])
        self.types["frames_flagged"] = int

    def _add(self, name: str, kind: str, taken: Collection[str]) -> None:
        types = dict.fromkeys(_MEANS[kind], float) | ({"_count": int} if kind == "event" else {}) | _OTHERS
        # A measure of its own, such as `speed_peak` beside `speed`, keeps its column.
        self.endings[name] = [end for end in types if not end or name + end not in taken]
        self.types |= {name + end: types[end] for end in self.endings[name]}
        self.means += [name + end for end in self.endings[name] if end in _MEANS[kind]]
