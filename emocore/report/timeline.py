"""A video of any length, summed up in a bounded number of time bins, episodes and single frames."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from itertools import accumulate, pairwise, zip_longest
from typing import Any, NamedTuple

from emocore.analysis.people import Who, people_in
from emocore.analysis.quality import Quality
from emocore.analysis.tally import Span, Spans, Tally, measured
from emocore.core.measures import Measure
from emocore.media.facts import Media
from emocore.report.listing import Listing
from emocore.report.moments import Sketches, glimpse, is_flagged, moment
from emocore.results.record import Box, Person, Result, Scores

MOST_BINS = 800
GROUP = None  # its lane's name, which no person can have
_DIMENSIONS = ("valence", "arousal")
_SCORE = "score_"
_MOST_GLIMPSES = 4  # in a bin
_CLEARLY_LARGER = 1.2

Lane = Who | None
_Trouble = tuple[Who, str]  # someone was not read, was flagged, or had just left


@dataclass
class _Bin:
    start_s: float
    sample: tuple[float, str]  # the time and the moment of one of its frames
    is_illustrated: bool
    lanes: defaultdict[Lane, Tally] = field(default_factory=lambda: defaultdict(Tally))
    flagged: set[Who] = field(default_factory=set)
    glimpses: list[tuple[set[_Trouble], float, str]] = field(default_factory=list)  # what a click on it should find

    def lacks(self, troubles: set[_Trouble]) -> bool:
        return len(self.glimpses) < _MOST_GLIMPSES and bool(troubles.difference(*(one[0] for one in self.glimpses)))

    def joined(self, later: _Bin | None) -> _Bin:
        parts = [self, later] if later else [self]
        shown = next((one for one in parts if one.is_illustrated), self)
        whole = _Bin(self.start_s, shown.sample, shown.is_illustrated)
        for part in parts:
            whole.flagged |= part.flagged
            for one in part.glimpses:
                whole.glimpses += [one] if whole.lacks(one[0]) else []
            for name, tally in part.lanes.items():
                whole.lanes[name].absorb(tally)
        return whole

    def row(self, name: Lane, labels: Sequence[str], end_s: float) -> list[float | None]:
        """A lane's percent of the bin in view, flag, valence, arousal, then each label's percent of the bin."""
        tally, span_s = self.lanes[name], max(end_s - self.start_s, 1e-6)
        means = [mean and round(mean, 1) for mean in map(tally.mean, _DIMENSIONS)]
        # Rounding the running total keeps the stack's top level.
        totals = accumulate((tally.totals.get(_SCORE + label, 0) for label in labels), initial=0)
        shares = [top - bottom for bottom, top in pairwise(round(100 * total / span_s) for total in totals)]
        return [round(100 * tally.seen_s / span_s), int(name in self.flagged), *means, *shares]


class _Portrait(NamedTuple):
    """Where a track is best recognised."""

    rank: tuple[bool, bool]
    size: float
    time_s: float
    box: Box


class Timeline:
    """Takes one video's results in order. When the bins run out, neighbours are merged."""

    def __init__(self, source: str, media: Media, declared: Mapping[str, Measure], names: Iterable[str] = ()) -> None:
        self._source, self._media, self._spans = source, media, Spans(media.duration_s)
        self._frames, self._frames_per_bin = 0, 1
        self._last_s = self._end_s = 0.0
        self._bins: list[_Bin] = []
        self._measures: dict[str, float] = {}  # by column
        self._present: set[Who] = set()
        self._portraits: defaultdict[Lane, dict[int, _Portrait]] = defaultdict(dict)  # of each lane's tracks
        self._sketches, self._listing, self._quality = Sketches(), Listing(declared), Quality(declared, names)

    def is_continued_by(self, result: Result) -> bool:
        return self._spans.is_continued_by(result)

    def add(self, result: Result) -> None:
        self._count(self._spans.add(result))

    def so_far(self) -> dict[str, Any]:
        """What `finish` would give now. Results may still be added."""
        unchanging = [*self._bins[:-1], *self._sketches.timed]
        return deepcopy(self, {id(one): one for one in unchanging}).finish()

    def finish(self) -> dict[str, Any]:
        self._count(self._spans.finish())
        edges = [one.start_s for one in self._bins] + [self._end_s]
        lanes = [self._lane(name, edges) for name in dict.fromkeys(name for one in self._bins for name in one.lanes)]
        drawn: defaultdict[str, list[float]] = defaultdict(list)
        for line in (line for lane in lanes for line in lane["measures"]):
            drawn[line["column"]] += [value for value in line["values"] if value is not None]
        quality = self._quality.finish()
        people = [asdict(one) | {"who": who} for who, one in quality.people.items()]
        return asdict(self._media) | {
            "source": self._source,
            "frames": self._frames,
            "last_s": self._last_s,
            "edges": edges,
            "lanes": lanes,
            "extents": {column: (min(values), max(values)) for column, values in drawn.items()},
            "moments": [one.sample for one in self._bins],
            "glimpses": [(time_s, text) for one in self._bins for _, time_s, text in one.glimpses],
            "sketches": self._sketches.timed,
            "stills": [],
            "episodes": self._listing.finish(),
            "quality": vars(quality) | {"people": people, "all_concerns": quality.all_concerns},
        }

    def _count(self, spans: Iterable[Span]) -> None:
        for span in spans:
            result, start_s, seconds = span
            current, people = self._bin_for(result, start_s), people_in(result)
            if (group := result.group) and group.scores:
                current.lanes[GROUP].add(seconds, group.label, _scores(group.label, group.scores))
            for who, person in people.items():
                self._measures.update(measures := measured(person))
                rated = {name: value for name in _DIMENSIONS if (value := getattr(person, name)) is not None}
                numbers = _scores(person.emotion, person.scores) | rated | measures
                current.lanes[who].add(seconds, person.emotion, numbers)
                self._note_portrait(who, person, start_s)
            self._note_troubles(current, span, people)
            self._sketches.add(start_s, result.people)
            self._listing.add(span)
            self._quality.add(span)
            self._frames, self._last_s, self._end_s = self._frames + 1, start_s, span.end_s

    def _bin_for(self, result: Result, start_s: float) -> _Bin:
        is_illustrated = any(person.pictures for person in result.people)
        if self._frames % self._frames_per_bin == 0:
            if len(self._bins) == MOST_BINS:
                self._bins = [one.joined(later) for one, later in zip_longest(self._bins[::2], self._bins[1::2])]
                self._frames_per_bin *= 2
            self._bins.append(_Bin(start_s, (start_s, moment(result)), is_illustrated))
        current = self._bins[-1]
        if is_illustrated and not current.is_illustrated:
            current.sample, current.is_illustrated = (start_s, moment(result)), True
        return current

    def _note_troubles(self, current: _Bin, span: Span, people: Mapping[Who, Person]) -> None:
        flagged = {who for who, person in people.items() if is_flagged(person)}
        unread = {who for who, person in people.items() if person.emotion is None}
        troubles = {(who, "flagged") for who in flagged} | {(who, "unread") for who in unread}
        troubles |= {(who, "left") for who in self._present - people.keys()}
        if current.lacks(troubles):
            text = glimpse(span.result, [people[who].id for who in flagged | unread])
            current.glimpses.append((troubles, span.start_s, text))
        current.flagged |= flagged
        self._present = set(people)

    def _note_portrait(self, who: Who, person: Person, time_s: float) -> None:
        left, top, right, bottom = person.face_box or person.box
        rank, size = (bool(person.face_box), bool(person.emotion)), min(right - left, bottom - top)
        best = self._portraits[who].get(person.id)
        if best is None or (rank, size) > (best.rank, _CLEARLY_LARGER * best.size):
            self._portraits[who][person.id] = _Portrait(rank, size, time_s, (left, top, right, bottom))

    def _lane(self, name: Lane, edges: Sequence[float]) -> dict[str, Any]:
        present = {at: one for at, one in enumerate(self._bins) if name in one.lanes}
        tallies, whole = [one.lanes[name] for one in present.values()], Tally()
        for tally in tallies:
            whole.absorb(tally)
        labels = [key.removeprefix(_SCORE) for key in whole.totals if key.startswith(_SCORE)]
        return {
            "name": name,
            "tracks": [
                {"id": number, "time_s": one.time_s, "box": one.box, "is_face": one.rank[0], "picture": None}
                for number, one in self._portraits[name].items()
            ],
            "labels": labels,
            "seen_s": whole.seen_s,
            "named_s": list(whole.named_s.items()),
            "rows": [[at, *one.row(name, labels, edges[at + 1])] for at, one in present.items()],
            "measures": [
                {"column": key, "mean": whole.mean(key), "known_s": whole.known_s[key]}
                | {"values": [_short(tally.mean(key)) for tally in tallies]}
                for key in self._measures
                if key in whole.totals
            ],
        }


def _scores(emotion: str | None, scores: Scores | None) -> Scores:
    """None where no emotion was named, so that a gap is never drawn as one."""
    return {_SCORE + label: score for label, score in (scores or {emotion: 1}).items()} if emotion else {}


def _short(value: float | None) -> float | None:
    return value and round(value, 5)
