"""One row per person and video, or per person and interval. Means and shares are weighted by each frame's duration."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from emocore.analysis.intervals import Interval, Intervals
from emocore.errors import UsageError
from emocore.labels import CATEGORIES, DIMENSIONS, EMOTIONS
from emocore.results.record import Cells, Failure, Person, Record, Result

logger = logging.getLogger(__name__)
_WHOLE = Interval(0, math.inf, {})
_UNCLEAR = "unclear"
_LONGEST_LIVE_FRAME_S = 1.0  # a longer wait is an outage, in which nobody was seen
_COUNTS = {"id": int, "frames": int, "frames_seen": int, "frames_read": int}
_TIMES = ("seen_s", "read_s", "first_s", "last_s")


@dataclass(frozen=True)
class Summary:
    columns: dict[str, type]
    rows: list[Cells]
    note_columns: list[str]  # those that came from the table of intervals


class _Tally:
    """One person in one interval."""

    def __init__(self, first_s: float | None) -> None:
        self._first_s = self._last_s = first_s
        self._frames: Counter[str] = Counter()
        self._seen_s = 0.0
        self._shown_s: defaultdict[str | None, float] = defaultdict(float)
        self._sums: defaultdict[str, float] = defaultdict(float)
        self._weights: defaultdict[str, float] = defaultdict(float)

    def add(self, person: Person, time_s: float | None, weight: float) -> None:
        self._last_s, self._seen_s = time_s, self._seen_s + weight
        self._frames["frames_seen"] += 1
        if person.anomaly:
            self._frames["frames_flagged"] += person.anomaly.flagged
        if person.scores:
            self._frames["frames_read"] += 1
            self._shown_s[person.emotion] += weight
        dimensions = {name: getattr(person, name) for name in DIMENSIONS}
        for prefix, values in (("score_", person.scores), ("", dimensions), ("category_", person.categories)):
            for name, value in (values or {}).items():
                if value is not None:
                    self._sums[prefix + name] += weight * value
                    self._weights[prefix + name] += weight

    def cells(self, labels: Sequence[str], is_timed: bool) -> Cells:
        read_s = sum(self._shown_s.values())
        cells: Cells = {name: round(total / self._weights[name], 5) for name, total in self._sums.items()}
        if is_timed:
            times = (round(self._seen_s, 3), round(float(read_s), 3), self._first_s, self._last_s)
            cells.update(zip(_TIMES, times, strict=True))
        if read_s:
            for label in (*labels, None):
                cells[f"share_{label or _UNCLEAR}"] = round(self._shown_s.get(label, 0) / read_s, 5)
            cells["emotion"] = max(filter(None, self._shown_s), key=self._shown_s.__getitem__, default=None)
        return cells | self._frames


@dataclass
class _Stretch:
    interval: Interval
    frames: int = 0
    tallies: dict[int, _Tally] = field(default_factory=dict)


class _Recording:
    """One input. A frame is counted when the next one shows how long it lasted."""

    def __init__(self, source: str, intervals: Sequence[Interval]) -> None:
        self.source, self.error, self.labels = source, "", dict[str, float]()
        self.stretches = [_Stretch(interval) for interval in intervals]
        self._ahead = sorted(self.stretches, key=lambda stretch: -stretch.interval.start_s)
        self._open: list[_Stretch] = []
        self._last: Result | None = None
        self._step_s = 0.0

    def takes(self, record: Record) -> bool:
        if record.source != self.source or self.error:
            return False
        return isinstance(record, Failure) or self._last is None or record.frame > self._last.frame

    def add(self, record: Record) -> None:
        if isinstance(record, Failure):
            self.error = record.error
            return
        if self._last:
            self._step_s = (record.time_s or 0) - (self._last.time_s or 0)
            self._count(self._last)
        self._last = record

    def finished_rows(self, labels: Sequence[str]) -> Iterator[tuple[Interval | None, Cells]]:
        shared = {"source": self.source, "error": self.error or None}
        if self.error and not (self.stretches and self._last):
            yield None, shared
            return
        is_timed = bool(self._last and self._last.time_s is not None)
        ids: Sequence[int | None] = sorted({number for stretch in self.stretches for number in stretch.tallies})
        for stretch in self.stretches:
            empty = shared | {"frames": stretch.frames, "frames_seen": 0, "frames_read": 0}
            for number in ids or [None]:
                tally = stretch.tallies.get(number) if number is not None else None
                yield stretch.interval, empty | {"id": number} | (tally or _Tally(None)).cells(labels, is_timed)

    def end(self) -> None:
        if self._last:
            self._count(self._last)

    def _count(self, result: Result) -> None:
        time_s = result.time_s or 0.0
        weight = self._step_s if result.dropped is None else min(self._step_s, _LONGEST_LIVE_FRAME_S)
        while self._ahead and self._ahead[-1].interval.start_s <= time_s:
            self._open.append(self._ahead.pop())
        self._open = [stretch for stretch in self._open if time_s < stretch.interval.end_s]
        for stretch in self._open:
            stretch.frames += 1
            for person in result.people:
                self.labels.update(person.scores or {})
                if person.id not in stretch.tallies:
                    stretch.tallies[person.id] = _Tally(result.time_s)
                stretch.tallies[person.id].add(person, result.time_s, max(weight, 1e-9))  # a photo has no duration


def summarise(records: Iterable[Record], intervals: Intervals | None = None) -> Summary:
    recordings: list[_Recording] = []
    for record in records:
        if not (recordings and recordings[-1].takes(record)):
            recordings.append(_Recording(record.source, intervals.of(record.source) if intervals else [_WHOLE]))
        recordings[-1].add(record)
    for recording in recordings:
        recording.end()
    if intervals and recordings:
        _check_matches(intervals, recordings)
    labels = tuple({label: None for recording in recordings for label in recording.labels}) or EMOTIONS
    own = _columns(labels)
    taken = {"source", "start_s", "end_s", *own}
    notes = (
        {name: f"interval_{name}" if name in taken else name for name in intervals.note_columns} if intervals else {}
    )
    rows = []
    for recording in recordings:
        for interval, cells in recording.finished_rows(labels):
            if intervals and interval:
                cells |= {notes[name]: text or None for name, text in interval.notes.items()}
                cells |= {"start_s": interval.start_s, "end_s": interval.end_s}
            rows.append(cells)
    placing = dict.fromkeys(notes.values(), str) | {"start_s": float, "end_s": float} if intervals else {}
    return Summary({"source": str, **placing, **own}, rows, list(notes.values()))


def _columns(labels: Sequence[str]) -> dict[str, type]:
    means = [f"share_{label}" for label in (*labels, _UNCLEAR)] + [f"score_{label}" for label in labels]
    means += [*DIMENSIONS, *(f"category_{name}" for name in CATEGORIES)]
    times = dict.fromkeys(_TIMES, float)
    return {**_COUNTS, **times, "emotion": str, **dict.fromkeys(means, float), "frames_flagged": int, "error": str}


def _check_matches(intervals: Intervals, recordings: Sequence[_Recording]) -> None:
    path, unmatched = intervals.path, intervals.unmatched
    if not intervals.any_matched:
        raise UsageError(
            f"{path} names no analysed file: it has '{unmatched[0]}', the results '{recordings[0].source}'."
        )
    if unmatched:
        logger.warning("%s names %d files that have no results, such as %s.", path, len(unmatched), unmatched[0])
    analysed = [recording for recording in recordings if not recording.error]
    if unlisted := [recording.source for recording in analysed if not recording.stretches]:
        logger.warning(
            "%s has no interval for %d files, such as %s; they get no row.", path, len(unlisted), unlisted[0]
        )
    if not intervals.names_files and len(recordings) > 1:
        logger.warning("%s has no `file` column, so its intervals apply to every file.", path)
    if empty := [(one.source, part.interval) for one in analysed for part in one.stretches if not part.frames]:
        where = f"{empty[0][1].start_s:g} to {empty[0][1].end_s:g} s of {empty[0][0]}"
        logger.warning("%d intervals hold no frame, such as %s. Times are seconds, M:SS or H:MM:SS.", len(empty), where)
