"""One row per person and video, or per person and interval. Means and shares are weighted by each frame's duration."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from emocore.analysis.intervals import Interval, Intervals
from emocore.analysis.tally import Span, Spans, Tally
from emocore.core.measures import column_of, values_of
from emocore.labels import CATEGORIES, DIMENSIONS, EMOTIONS
from emocore.results.record import Cells, Failure, Person, Record

logger = logging.getLogger(__name__)
_WHOLE = Interval(0, math.inf, {})
_COUNTS = {"id": int, "frames": int, "frames_seen": int, "frames_read": int}
_TIMES = ("seen_s", "read_s", "first_s", "last_s")


class _Visit:
    """One person in one interval."""

    def __init__(self, first_s: float) -> None:
        self._first_s = self._last_s = first_s
        self._frames: Counter[str] = Counter()
        self._read_s = 0.0
        self._tally = Tally()

    def add(self, person: Person, numbers: dict[str, float], time_s: float, seconds: float) -> None:
        self._last_s = time_s
        self._tally.add(seconds, person.emotion if person.scores else None, numbers)
        self._frames["frames_seen"] += 1
        if person.anomaly:
            self._frames["frames_flagged"] += person.anomaly.flagged
        if person.scores:
            self._frames["frames_read"] += 1
            self._read_s += seconds

    def cells(self, labels: Sequence[str], is_timed: bool) -> Cells:
        tally, read_s = self._tally, self._read_s
        cells: Cells = {name: round(tally.mean(name) or 0.0, 5) for name in tally.totals}
        if is_timed:
            times = (round(tally.seen_s, 3), round(read_s, 3), self._first_s, self._last_s)
            cells.update(zip(_TIMES, times, strict=True))
        if read_s:
            cells |= {f"share_{label}": round(tally.named_s.get(label, 0) / read_s, 5) for label in labels}
            cells["share_unclear"] = round(abs(1 - sum(tally.named_s.values()) / read_s), 5)
            cells["emotion"] = tally.emotion
        return cells | self._frames


@dataclass
class _Stretch:
    interval: Interval
    frames: int = 0
    visits: dict[int, _Visit] = field(default_factory=dict)


class _Recording:
    """One input."""

    def __init__(self, source: str, intervals: Sequence[Interval]) -> None:
        self.source, self.error = source, ""
        self.labels: dict[str, float] = {}
        self.measures: dict[str, float] = {}  # by column
        self.stretches = [_Stretch(interval) for interval in intervals]
        self._ahead = sorted(self.stretches, key=lambda stretch: -stretch.interval.start_s)
        self._open: list[_Stretch] = []
        self._spans = Spans()
        self._has_frames = self._is_timed = False

    def takes(self, record: Record) -> bool:
        if record.source != self.source or self.error:
            return False
        return isinstance(record, Failure) or self._spans.is_continued_by(record)

    def add(self, record: Record) -> None:
        if isinstance(record, Failure):
            self.error = record.error
            return
        self._has_frames, self._is_timed = True, record.time_s is not None
        for span in self._spans.add(record):
            self._count(span)

    def end(self) -> None:
        for span in self._spans.finish():
            self._count(span)

    def rows(self, labels: Sequence[str]) -> Iterator[tuple[Interval | None, Cells]]:
        shared: Cells = {"source": self.source, "error": self.error or None}
        if self.error and not (self.stretches and self._has_frames):
            yield None, shared
            return
        ids = sorted({number for stretch in self.stretches for number in stretch.visits})
        for stretch in self.stretches:
            unseen = shared | {"frames": stretch.frames, "frames_seen": 0, "frames_read": 0}
            unseen |= {"seen_s": 0.0, "read_s": 0.0} if self._is_timed else {}
            if not ids:
                yield stretch.interval, unseen
            for number in ids:
                visit = stretch.visits.get(number)
                yield stretch.interval, unseen | {"id": number} | (visit.cells(labels, self._is_timed) if visit else {})

    def _count(self, span: Span) -> None:
        while self._ahead and self._ahead[-1].interval.start_s <= span.start_s:
            self._open.append(self._ahead.pop())
        self._open = [stretch for stretch in self._open if span.start_s < stretch.interval.end_s]
        people = [(person, self._numbers(person)) for person in span.result.people] if self._open else []
        for stretch in self._open:
            stretch.frames += 1
            seconds = min(span.seconds, stretch.interval.end_s - span.start_s)
            for person, numbers in people:
                if person.id not in stretch.visits:
                    stretch.visits[person.id] = _Visit(span.start_s)
                stretch.visits[person.id].add(person, numbers, span.start_s, seconds)

    def _numbers(self, person: Person) -> dict[str, float]:
        """What the summary takes the mean of, by column."""
        measures = {column_of(modality, name): value for modality, name, value in values_of(person)}
        self.measures.update(measures)
        self.labels.update(person.scores or {})
        return {
            **{f"score_{label}": score for label, score in (person.scores or {}).items()},
            **{name: value for name in DIMENSIONS if (value := getattr(person, name)) is not None},
            **{f"category_{name}": score for name, score in (person.categories or {}).items()},
            **measures,
        }


class Summary:
    """Sums up `records` at once. `measure_columns` are kept even where nobody has a value for them."""

    def __init__(
        self, records: Iterable[Record], intervals: Intervals | None = None, measure_columns: Iterable[str] = ()
    ) -> None:
        self._recordings = recordings = _recordings(records, intervals)
        if intervals and recordings:
            _check_matches(intervals, recordings)
        self._labels = tuple({label: None for recording in recordings for label in recording.labels}) or EMOTIONS
        found = (name for recording in recordings for name in recording.measures)
        self.measure_columns = list(dict.fromkeys([*measure_columns, *found]))
        own = _columns(self._labels, self.measure_columns)
        taken = {"source", "start_s", "end_s", *own}
        notes = intervals.note_columns if intervals else []
        self._notes = {name: f"interval_{name}" if name in taken else name for name in notes}
        self.note_columns = list(self._notes.values())  # those that came from the table of intervals
        placing = dict.fromkeys(self.note_columns, str) | {"start_s": float, "end_s": float} if intervals else {}
        self.columns: dict[str, type] = {"source": str, **placing, **own}

    def rows(self) -> Iterator[Cells]:
        """Made as they are asked for, since there are as many as people times intervals."""
        for recording in self._recordings:
            for interval, cells in recording.rows(self._labels):
                if interval and interval is not _WHOLE:
                    cells |= {self._notes[name]: text or None for name, text in interval.notes.items()}
                    cells |= {"start_s": interval.start_s, "end_s": interval.end_s}
                yield cells


def _recordings(records: Iterable[Record], intervals: Intervals | None) -> list[_Recording]:
    recordings: list[_Recording] = []
    for record in records:
        if not (recordings and recordings[-1].takes(record)):
            if recordings:
                recordings[-1].end()  # which frees its last frames
            recordings.append(_Recording(record.source, intervals.of(record.source) if intervals else [_WHOLE]))
        recordings[-1].add(record)
    if recordings:
        recordings[-1].end()
    return recordings


def _columns(labels: Sequence[str], measures: Sequence[str]) -> dict[str, type]:
    means = [f"share_{label}" for label in (*labels, "unclear")] + [f"score_{label}" for label in labels]
    means += [*DIMENSIONS, *(f"category_{name}" for name in CATEGORIES), *measures]
    times = dict.fromkeys(_TIMES, float)
    return {**_COUNTS, **times, "emotion": str, **dict.fromkeys(means, float), "frames_flagged": int, "error": str}


def _check_matches(intervals: Intervals, recordings: Sequence[_Recording]) -> None:
    path = intervals.path
    intervals.files.check_matches(path, recordings[0].source)
    analysed = [recording for recording in recordings if not recording.error]
    if unlisted := [recording.source for recording in analysed if not recording.stretches]:
        logger.warning(
            "%s has no interval for %d files, such as %s; they get no row.", path, len(unlisted), unlisted[0]
        )
    if not intervals.files.names_files and len(recordings) > 1:
        logger.warning("%s has no `file` column, so its intervals apply to every file.", path)
    if empty := [(one.source, part.interval) for one in analysed for part in one.stretches if not part.frames]:
        where = f"{empty[0][1].start_s:g} to {empty[0][1].end_s:g} s of {empty[0][0]}"
        logger.warning("%d intervals hold no frame, such as %s. Times are seconds, M:SS or H:MM:SS.", len(empty), where)
