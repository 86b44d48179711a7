"""A video of any length, summed up in a bounded number of time bins, episodes and single frames."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, zip_longest
from typing import Any

from pydantic_core import to_json

from emocore.analysis.tally import Span, Spans, Tally
from emocore.core.measures import column_of, values_of
from emocore.results.record import Person, Result, Scores

MOST_BINS = 800
GROUP = "group"
_DIMENSIONS = ("valence", "arousal")
_SCORE = "score_"
_ROUNDING_S = 1e-4

_MOST_LISTED = 50

_MOST_CATEGORIES = 4
_UNSHOWN: dict[str, Any] = {
    "others": True,
    "modalities": {"__all__": {"details"}},
    "reasons": {"prior": True, "modalities": {"__all__": {"contribution"}}},
}


@dataclass
class _Bin:
    start_s: float
    sample: tuple[float, str]  # the time and the moment of one of its frames
    is_illustrated: bool
    lanes: defaultdict[int | str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    flagged: set[int] = field(default_factory=set)

    def absorb(self, later: "_Bin | None") -> "_Bin":
        if later:
            self.flagged |= later.flagged
            if later.is_illustrated and not self.is_illustrated:
                self.sample, self.is_illustrated = later.sample, True
            for name, tally in later.lanes.items():
                self.lanes[name].absorb(tally)
        return self

    def row(self, name: int | str, labels: Sequence[str], end_s: float) -> list[float | None]:
        """A lane's percent of the bin in view, flag, valence, arousal, then each label's percent of the bin."""
        tally, span_s = self.lanes[name], max(end_s - self.start_s, 1e-6)
        means = [mean and round(mean, 1) for mean in map(tally.mean, _DIMENSIONS)]
        # Rounding the running total keeps the stack's top level.
        totals = accumulate((tally.totals.get(_SCORE + label, 0) for label in labels), initial=0)
        shares = [top - bottom for bottom, top in pairwise(round(100 * total / span_s) for total in totals)]
        return [round(100 * tally.seen_s / span_s), int(name in self.flagged), *means, *shares]


class Timeline:
    """Takes one video's results in order. When the bins run out, neighbours are merged."""

    def __init__(self, source: str) -> None:
        self._source, self._spans = source, Spans()
        self._frames, self._frames_per_bin = 0, 1
        self._end_s = 0.0
        self._bins: list[_Bin] = []
        self._measures: dict[str, float] = {}  # by column
        self._seen_until_s: dict[int, float] = {}
        self._gaps, self._anomalies = Episodes(join_s=_ROUNDING_S), Episodes(join_s=0.5)

    def is_continued_by(self, result: Result) -> bool:
        return self._spans.is_continued_by(result)

    def add(self, result: Result) -> None:
        self._count(self._spans.add(result))

    def finish(self) -> dict[str, Any]:
        self._count(self._spans.finish())
        edges = [one.start_s for one in self._bins] + [self._end_s]
        lanes = [self._lane(name, edges) for name in dict.fromkeys(name for one in self._bins for name in one.lanes)]
        drawn: defaultdict[str, list[float]] = defaultdict(list)
        for line in (line for lane in lanes for line in lane["measures"]):
            drawn[line["column"]] += [value for value in line["values"] if value is not None]
        return {
            "source": self._source,
            "frames": self._frames,
            "edges": edges,
            "lanes": lanes,
            "extents": {column: (min(values), max(values)) for column, values in drawn.items()},
            "moments": [one.sample for one in self._bins],
            "gaps": self._gaps.summary(),
            "anomalies": self._anomalies.summary(),
        }

    def _count(self, spans: Iterable[Span]) -> None:
        for result, start_s, seconds in spans:
            current = self._bin_for(result, start_s)
            if (group := result.group) and group.scores:
                current.lanes[GROUP].add(seconds, group.label, _scores(group.label, group.scores))
            for person in result.people:
                measures = {column_of(modality, name): value for modality, name, value in values_of(person)}
                self._measures.update(measures)
                rated = {name: value for name in _DIMENSIONS if (value := getattr(person, name)) is not None}
                numbers = _scores(person.emotion, person.scores) | rated | measures
                current.lanes[person.id].add(seconds, person.emotion, numbers)
                if person.anomaly and person.anomaly.flagged:
                    current.flagged.add(person.id)
                self._note_episodes(result, person, start_s, start_s + seconds)
            self._frames, self._end_s = self._frames + 1, start_s + seconds

    def _bin_for(self, result: Result, start_s: float) -> _Bin:
        is_illustrated = any(person.pictures for person in result.people)
        if self._frames % self._frames_per_bin == 0:
            if len(self._bins) == MOST_BINS:
                self._bins = [one.absorb(later) for one, later in zip_longest(self._bins[::2], self._bins[1::2])]
                self._frames_per_bin *= 2
            self._bins.append(_Bin(start_s, (start_s, moment(result)), is_illustrated))
        current = self._bins[-1]
        if is_illustrated and not current.is_illustrated:
            current.sample, current.is_illustrated = (start_s, moment(result)), True
        return current

    def _note_episodes(self, result: Result, person: Person, start_s: float, end_s: float) -> None:
        left_s = self._seen_until_s.get(person.id, start_s)
        self._seen_until_s[person.id] = end_s
        if start_s - left_s > _ROUNDING_S:
            why = "the video has no frames" if left_s == self._end_s else "not in view"
            self._gaps.add(Episode(person.id, why, left_s, start_s))
        if person.emotion is None:
            self._gaps.add(Episode(person.id, _why_unread(person), start_s, end_s))
        if person.anomaly and person.anomaly.flagged:
            what = ", ".join(person.anomaly.modalities)
            self._anomalies.add(Episode(person.id, what, start_s, end_s, person.anomaly.score, (result, person)))

    def _lane(self, name: int | str, edges: Sequence[float]) -> dict[str, Any]:
        present = {at: one for at, one in enumerate(self._bins) if name in one.lanes}
        tallies, whole = [one.lanes[name] for one in present.values()], Tally()
        for tally in tallies:
            whole.absorb(tally)
        labels = [key.removeprefix(_SCORE) for key in whole.totals if key.startswith(_SCORE)]
        return {
            "name": name,
            "labels": labels,
            "seen_s": whole.seen_s,
            "named_s": sum(whole.named_s.values()),
            "emotion": whole.emotion,
            "rows": [[at, *one.row(name, labels, edges[at + 1])] for at, one in present.items()],
            "measures": [
                {"column": key, "mean": whole.mean(key), "values": [_short(tally.mean(key)) for tally in tallies]}
                for key in self._measures
                if key in whole.totals
            ],
        }


def _scores(emotion: str | None, scores: Scores | None) -> Scores:
    """None where no emotion was named, so that a gap is never drawn as one."""
    return {_SCORE + label: score for label, score in (scores or {emotion: 1}).items()} if emotion else {}


def _short(value: float | None) -> float | None:
    return value and round(value, 5)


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
