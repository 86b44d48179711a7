"""Average emotion across several recordings that the user declares to be of one place."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from emocore import Failure, Result
from emocore.errors import UsageError
from emocore.plugin import Part, Shares, tick
from emocore_plugins.group.average import Poll, usual_emotion

logger = logging.getLogger("emocore.group")
Time = datetime | float  # a date and time, or seconds on any clock that the recordings share


@dataclass(frozen=True)
class Recording:
    """The records of one video, or of photos taken at one time."""

    name: str
    start: Time
    records: Iterable[Result | Failure]


class Visitor(Part):
    recording: str
    source: str
    id: int
    emotion: str
    others: Shares | None


class Interval(Part):
    start: Time
    end: Time
    recordings: list[str]  # those that have a frame in it
    average: Shares | None
    people: list[Visitor]


def average_of_place(recordings: Sequence[Recording], interval_s: float = 60.0) -> list[Interval]:
    """Each emotion's share in every interval that has a frame, counted from the earliest start.

    Nobody is recognised across recordings, so a person whom two cameras see has two votes.
    """
    _check(recordings, interval_s)
    origin = min(recording.start for recording in recordings)
    tallies: defaultdict[float, _Tally] = defaultdict(_Tally)
    labels: dict[frozenset[str], tuple[str, list[str]]] = {}
    for recording in recordings:
        offset_s = _seconds_between(origin, recording.start)
        for result in _results(recording):
            tallies[tick(offset_s + (result.time_s or 0.0), interval_s)].add(recording.name, result)
            labels |= {frozenset(one.scores): (recording.name, list(one.scores)) for one in result.people if one.scores}
    if len(labels) > 1:
        described = " and ".join(f"{name} ({', '.join(own)})" for name, own in labels.values())
        raise UsageError(f"The emotions of {described} cannot be averaged. Analyse all recordings with one model.")
    names = [label for _, own in labels.values() for label in own]
    return [
        tallies[cell].interval(_after(origin, cell * interval_s), _after(origin, (cell + 1) * interval_s), names)
        for cell in sorted(tallies)
    ]


class _Tally:
    def __init__(self) -> None:
        self._recordings: set[str] = set()
        self._shown: defaultdict[tuple[str, str, int], Counter[str]] = defaultdict(Counter)

    def add(self, recording: str, result: Result) -> None:
        self._recordings.add(recording)
        for person in result.people:
            if person.emotion:
                self._shown[recording, result.source, person.id][person.emotion] += 1

    def interval(self, start: Time, end: Time, labels: Sequence[str]) -> Interval:
        votes: dict[Hashable, str] = {who: usual_emotion(counts) for who, counts in self._shown.items()}
        poll = Poll(votes, list(dict.fromkeys([*labels, *votes.values()])))
        people = [
            Visitor(recording=who[0], source=who[1], id=who[2], emotion=votes[who], others=poll.shares(without=who))
            for who in self._shown
        ]
        return Interval(start=start, end=end, recordings=sorted(self._recordings), average=poll.shares(), people=people)


def _check(recordings: Sequence[Recording], interval_s: float) -> None:
    if not recordings:
        raise UsageError("Give at least one recording.")
    if not 0.001 <= interval_s <= 1e9:
        raise UsageError(f"The interval must be from 0.001 to 1e9 seconds, not {interval_s}.")
    name, times = Counter(recording.name for recording in recordings).most_common(1)[0]
    if times > 1:
        raise UsageError(f"{name} is given twice, which would count its people twice. Give it once.")
    if len(clocks := {_clock(recording): recording.name for recording in recordings}) > 1:
        described = " and ".join(f"{clock} for {name}" for clock, name in clocks.items())
        raise UsageError(f"The starts cannot be compared: they are {described}. Write them all one way.")


def _clock(recording: Recording) -> str:
    if isinstance(recording.start, datetime):
        return "a time with a zone" if recording.start.tzinfo else "a time without a zone"
    if not (isinstance(recording.start, int | float) and math.isfinite(recording.start)):
        raise UsageError(f"The start of {recording.name} must be a datetime or seconds, not {recording.start!r}.")
    return "seconds"


def _results(recording: Recording) -> Iterator[Result]:
    first = None
    for record in recording.records:
        if isinstance(record, Failure):
            logger.warning("%s holds a failure, so people may be missing: %s", recording.name, record.error)
            continue
        first = first or record
        if record.source != first.source and (record.time_s is not None or first.time_s is not None):
            raise UsageError(
                f"{recording.name} holds both {first.source} and {record.source}, and one start cannot date them both. "
                "Write each video's results to a file of its own."
            )
        yield record


def _seconds_between(earlier: Any, later: Any) -> float:
    span = later - earlier
    return span.total_seconds() if isinstance(span, timedelta) else span


def _after(origin: Time, seconds: float) -> Time:
    return origin + timedelta(seconds=seconds) if isinstance(origin, datetime) else round(origin + seconds, 6)
