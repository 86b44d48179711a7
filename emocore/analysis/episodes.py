"""Each person's episodes in a video: the one source of the report's lists, the ELAN tiers and the events."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from emocore.analysis.people import Who, people_in
from emocore.analysis.runs import Run, Runs
from emocore.analysis.tally import ROUNDING_S, Span, measured
from emocore.core.measures import ON, Measure
from emocore.results.record import Person, Result

EMOTION, GAP, ANOMALY = "emotion", "gap", "anomaly"  # the tiers; each state and event has one too, under its column
UNCLEAR = "unclear"  # in the emotion tier: in view, but with no emotion named
NOT_IN_VIEW, NO_FRAMES, TOO_WEAK = "not in view", "the video has no frames", "evidence too weak"
HOLD_S, LEAVE_S = 0.5, 1.0
# How long a value must hold, how long a pause ends it, and the fewest frames for either.
_TIMING = {GAP: (0.0, 0.0, 1), ANOMALY: (0.0, 0.5, 1), "state": (0.2, 0.3, 1), "event": (0.0, 0.0, 1)}


@dataclass(frozen=True)
class Episode:
    who: Who
    tier: str
    what: str  # the emotion, the reason for a gap, the modalities that conflict, or a measure's name
    start_s: float
    end_s: float
    score: float = 0.0  # the highest of an emotion, an anomaly or a measure
    peak: tuple[Result, Person] | None = None  # where that was; None while out of view


def why_unread(person: Person) -> str | None:
    """None if the person has scores, or if there are measures and nothing is absent, as where no modality votes."""
    if person.scores:
        return None
    absent = next((one.absent for one in person.modalities.values() if one.absent), None)
    return absent or (None if measured(person) else "no reading")


class Episodes:
    """Takes one video's spans in order, and gives each episode once it has ended. Those of one tier never overlap.

    Args:
        measures: What the run declared, by column.
        hold_s: How long an emotion must hold. Someone has arrived once they have been in view for as long.
        leave_s: How long someone must be out of view for their emotion to end.
        is_patient: For frames that come unevenly, as from a busy robot: no single frame or wait ends an emotion.
    """

    def __init__(
        self,
        measures: Mapping[str, Measure] = {},
        hold_s: float = HOLD_S,
        leave_s: float = LEAVE_S,
        is_patient: bool = False,
    ) -> None:
        self._is_patient = is_patient
        self._switched = {column: one for column, one in measures.items() if one.kind != "level"}
        self._timing = {EMOTION: (hold_s, leave_s, 1 + is_patient), GAP: _TIMING[GAP], ANOMALY: _TIMING[ANOMALY]}
        self._timing |= {column: _TIMING[one.kind] for column, one in self._switched.items()}
        self._runs: dict[tuple[Who, str], Runs] = {}
        self._seen_until_s: dict[Who, float] = {}
        self._first_s: float | None = None
        self._end_s = 0.0

    def add(self, span: Span) -> list[Episode]:
        ended: list[Episode] = []
        if self._first_s is None:
            self._first_s = self._end_s = span.start_s
        if span.start_s - self._end_s > ROUNDING_S and not self._is_patient:
            ended += self._paused(self._end_s, span.start_s, set())
        valued = set()
        for who, person in people_in(span.result).items():
            ended += self._absence(who, span.start_s)
            self._seen_until_s[who] = span.end_s
            for tier, what, score in self._values(person):
                valued.add(key := (who, tier))
                if key not in self._runs:
                    self._runs[key] = Runs(*self._timing[tier])
                ended += _episodes(key, self._runs[key].add(what, span, person, score))
        self._end_s = span.end_s
        return ended + self._paused(span.start_s, span.end_s, valued)

    def ongoing(self, tier: str) -> dict[Who, Run]:
        return {who: runs.current for (who, own), runs in self._runs.items() if own == tier and runs.current}

    def finish(self) -> list[Episode]:
        ended: list[Episode] = []
        for key, runs in self._runs.items():
            runs.settle(self._end_s - (self._first_s or 0.0))
            ended += _episodes(key, runs.finish())
        self._runs = {}
        named = [who for who in self._seen_until_s if isinstance(who, str)]
        return ended + [gap for who in named for gap in self._absence(who, self._end_s)]

    def _values(self, person: Person) -> Iterator[tuple[str, str, float]]:
        yield EMOTION, person.emotion or UNCLEAR, (person.scores or {}).get(person.emotion or "", 0.0)
        if person.emotion is None and (why := TOO_WEAK if person.scores else why_unread(person)):
            yield GAP, why, 0.0
        if person.anomaly and person.anomaly.flagged:
            yield ANOMALY, ", ".join(person.anomaly.modalities), person.anomaly.score
        values = measured(person) if self._switched else {}
        for column, measure in self._switched.items():
            if values.get(column, 0.0) >= ON:
                yield column, measure.name, values[column]

    def _paused(self, start_s: float, end_s: float, valued: set[tuple[Who, str]]) -> list[Episode]:
        ended: list[Episode] = []
        for key in [key for key in self._runs if key not in valued]:
            ended += _episodes(key, self._runs[key].pause(start_s, end_s))
            if self._runs[key].is_idle:
                del self._runs[key]
        return ended

    def _absence(self, who: Who, until_s: float) -> list[Episode]:
        """A track lasts from its first frame to its last, but someone with a name is missed throughout."""
        left_s = self._seen_until_s.get(who, (self._first_s or 0.0) if isinstance(who, str) else until_s)
        if until_s - left_s <= ROUNDING_S:
            return []
        return [Episode(who, GAP, NO_FRAMES if left_s == self._end_s else NOT_IN_VIEW, left_s, until_s)]


def _episodes(key: tuple[Who, str], run: Run | None) -> list[Episode]:
    return [Episode(*key, **vars(run))] if run else []
