"""One row per person and video, or per person and interval."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from emocore.analysis.figures import PLACES, FigureColumns, Figures, Sighting
from emocore.analysis.intervals import WHOLE, Interval, Intervals, Placing
from emocore.analysis.people import People, Who, people_in, title_of
from emocore.analysis.quality import Quality
from emocore.analysis.quality_table import VIDEO_COLUMNS, person_cells, person_columns, video_cells
from emocore.analysis.recordings import Recording, recordings
from emocore.analysis.tally import ROUNDING_S, Span
from emocore.core.measures import ON, Measure
from emocore.errors import UsageError
from emocore.labels import DIMENSIONS, EMOTIONS
from emocore.results.record import Cells, Record

logger = logging.getLogger(__name__)


@dataclass
class _Stretch:
    interval: Interval
    frames: int = 0
    people: dict[Who, Figures] = field(default_factory=dict)
    quality: Quality | None = None  # of a video


class _Sums:
    """Of one input."""

    def __init__(
        self,
        recording: Recording,
        intervals: Sequence[Interval],
        baselines: Sequence[Interval],
        measures: Mapping[str, Measure],
        disturbing: Collection[str],
        names: Sequence[str],
    ) -> None:
        self.recording, self.names = recording, names
        self._baselines, self._measures, self._disturbing = baselines, measures, disturbing
        self._events = [column for column, one in measures.items() if one.kind == "event"]
        self.stretches = [_Stretch(interval) for interval in intervals]
        self.baseline: dict[Who, Figures] = {}
        self.known: dict[Who, tuple[int, str | None]] = {}  # everyone's first id, and name
        self.labels: dict[str, float] = {}
        self.found: dict[str, float] = {}  # the dimensions and measures
        self.modalities: dict[str, None] = {}
        self._on: dict[Who, set[str]] = {}  # each person's events in the frame before
        ahead, current = sorted(self.stretches, key=lambda one: -one.interval.start_s), list[_Stretch]()
        end_s = None
        for span in recording.spans():
            if end_s is not None and span.start_s - end_s > ROUNDING_S:
                self._miss(end_s, span.start_s)
            while ahead and ahead[-1].interval.start_s <= span.start_s:
                current.append(ahead.pop())
            current = [stretch for stretch in current if span.start_s < stretch.interval.end_s]
            sightings, end_s = self._sightings(span), span.end_s
            for stretch in current:
                seconds = min(span.seconds, stretch.interval.end_s - span.start_s)
                self._count(stretch, span._replace(seconds=seconds), sightings)

    @property
    def everyone(self) -> list[Who]:
        """Those with a name, then the ids that are in some interval."""
        seen = {who for stretch in self.stretches for who in stretch.people}
        named = dict.fromkeys([*self.names, *(who for who in self.known if isinstance(who, str))])
        return [*named, *sorted(who for who in seen if isinstance(who, int))]

    def _sightings(self, span: Span) -> dict[Who, Sighting]:
        sightings, on = {}, {}
        for who, person in people_in(span.result).items():
            seen = Sighting.of(person)
            on[who] = {column for column in self._events if seen.levels.get(column, 0) >= ON}
            # Where a state cannot be told, it may be on.
            is_kept = all(seen.levels.get(column, ON) < ON for column in self._disturbing)
            sightings[who] = seen._replace(onsets=on[who].difference(self._on.get(who, ())), is_kept=is_kept)
            self.known.setdefault(who, (person.id, person.name))
            self.labels.update(person.scores or {})
            self.found.update(seen.levels)
            self.modalities |= dict.fromkeys(person.modalities)
        self._on = on
        return sightings

    def _count(self, stretch: _Stretch, span: Span, sightings: Mapping[Who, Sighting]) -> None:
        stretch.frames += 1
        if self.recording.is_video:
            self._quality_of(stretch).add(span)
        for people in [stretch.people] + [self.baseline] * (stretch.interval in self._baselines):
            for who, sighting in sightings.items():
                if who not in people:
                    people[who] = Figures(self._disturbing)
                people[who].add(sighting, span.start_s, span.seconds)

    def _miss(self, start_s: float, end_s: float) -> None:
        for stretch in self.stretches:
            within = max(start_s, stretch.interval.start_s), min(end_s, stretch.interval.end_s)
            if within[1] - within[0] > ROUNDING_S:
                self._quality_of(stretch).add_missing(*within)

    def _quality_of(self, stretch: _Stretch) -> Quality:
        stretch.quality = stretch.quality or Quality(self._measures, self.names)
        return stretch.quality


class Summary:
    """Sums up `records` at once.

    Args:
        records: With any names already given.
        intervals: Without them, each video is summed up whole.
        measures: What the run declared, by column. They are kept even where nobody has a value for them.
        people: The table that named them. Those whom it lists get rows even if they were never seen.
        baseline: The interval that each mean is compared with.
        undisturbed: Whether to leave out the time in which a state that disturbs is on.
        lengths_s: Of the videos, by source.
    """

    def __init__(
        self,
        records: Iterable[Record],
        intervals: Intervals | None = None,
        measures: Mapping[str, Measure] = {},
        *,
        people: People | None = None,
        baseline: str | None = None,
        undisturbed: bool = False,
        lengths_s: Mapping[str, float | None] = {},
    ) -> None:
        if baseline is not None and not intervals:
            raise UsageError("--baseline names one of your intervals. Add --intervals FILE.")
        is_baseline = intervals.called(baseline) if intervals and baseline is not None else lambda _: False
        disturbing = _disturbing(measures) if undisturbed else []
        self._people, self._sums = people, list[_Sums]()
        for recording in recordings(records, lengths_s):
            own = intervals.of(recording.source) if intervals else [WHOLE]
            names = people.names_of(recording.source) if people else []
            self._sums.append(_Sums(recording, own, list(filter(is_baseline, own)), measures, disturbing, names))
        if intervals and self._sums:
            _check_intervals(intervals, self._sums)
        if baseline is not None:
            _check_baselines(baseline, self._sums)
        found = {name: None for sums in self._sums for name in sums.found if name not in DIMENSIONS}
        if self._sums and (untold := [column for column in disturbing if column not in found]):
            raise UsageError(
                f"No frame tells {untold[0]}, so its time cannot be left out. Was the run's --fps too low?"
            )
        labels = tuple({label: None for sums in self._sums for label in sums.labels}) or EMOTIONS
        self.measure_columns = list(dict.fromkeys([*measures, *found]))
        self.figures = FigureColumns(labels, {name: measures.get(name) for name in self.measure_columns}, undisturbed)
        self._changes = self.figures.means if baseline is not None else []
        modalities = {name: None for sums in self._sums for name in sums.modalities}
        checks = person_columns(modalities, measures) | VIDEO_COLUMNS
        self._checks = {name: kind for name, kind in checks.items() if name not in self.figures.types}
        own_columns = self.figures.types | {f"{name}_change": float for name in self._changes} | self._checks
        self._lay_out(intervals, own_columns | {"error": str})

    def rows(self) -> Iterator[Cells]:
        """Made as they are asked for, since there are as many as people times intervals."""
        for sums in self._sums:
            recording, everyone = sums.recording, sums.everyone
            shared: Cells = {"source": recording.source, "error": recording.error}
            if recording.error and not (sums.stretches and recording.has_frames):
                yield shared
                continue
            baselines = {who: one.cells(self.figures, recording.is_video) for who, one in sums.baseline.items()}
            for stretch in sums.stretches:
                unseen = shared | self.placing.cells(stretch.interval)
                unseen |= {"frames": stretch.frames, "frames_seen": 0, "frames_read": 0}
                unseen |= {"seen_s": 0.0, "read_s": 0.0} if recording.is_video else {}
                for who, checks in self._checked(stretch, everyone):
                    cells = unseen | checks | (self._identity(sums, who) if who is not None else {})
                    if who is not None and (figures := stretch.people.get(who)):
                        cells |= figures.cells(self.figures, recording.is_video)
                        cells |= self._changed(cells, baselines.get(who, {}))
                    yield cells

    def _lay_out(self, intervals: Intervals | None, own: dict[str, type]) -> None:
        has_names = self._people or any(name for sums in self._sums for _, name in sums.known.values())
        # Where nobody has a name, the intervals may keep that column for theirs.
        gives_way = intervals and "name" in intervals.note_columns and not has_names
        identity: dict[str, type] = {"id": int} if gives_way else {"id": int, "name": str}
        self.placing = Placing(intervals, {*identity, *own})
        taken = {"source", *self.placing.columns, *identity, *own}
        notes = self._people.note_columns if self._people else []
        self._notes = {name: f"person_{name}" if name in taken else name for name in notes}
        self.columns: dict[str, type] = {"source": str, **self.placing.columns, **identity}
        self.columns |= dict.fromkeys(self._notes.values(), str) | own

    def _identity(self, sums: _Sums, who: Who) -> Cells:
        number, name = sums.known.get(who, (None, str(who)))
        notes = self._people.notes_of(sums.recording.source, name) if self._people and self._notes and name else {}
        cells: Cells = {self._notes[column]: text or None for column, text in notes.items()}
        return cells | {"id": number} | ({"name": name} if name else {})

    def _checked(self, stretch: _Stretch, everyone: Sequence[Who]) -> Iterator[tuple[Who | None, Cells]]:
        """Each person, or None if there is nobody, with the cells about quality."""
        quality = stretch.quality
        video = quality.finish() if quality else None
        shared = video_cells(video, video.concerns) if video else {}
        if not everyone:
            yield None, self._kept(shared)
        unseen = self._kept(shared | person_cells(quality.of("", is_judged=False))) if quality else {}
        for who in everyone:
            if video and quality and (who in video.people or isinstance(who, str)):
                person = video.people.get(who) or quality.of(who)
                own = [f"{title_of(who)}: {concern}" for concern in person.concerns]
                yield who, self._kept(person_cells(person) | video_cells(video, video.concerns + own))
            else:
                yield who, unseen

    def _kept(self, checks: Cells) -> Cells:
        """Without those whose column a measure has."""
        return {name: value for name, value in checks.items() if name in self._checks}

    def _changed(self, cells: Cells, baseline: Cells) -> Cells:
        known = [name for name in self._changes if name in cells and name in baseline]
        return {f"{name}_change": round(cells[name] - baseline[name], PLACES) for name in known}


def _disturbing(measures: Mapping[str, Measure]) -> list[str]:
    if columns := [column for column, one in measures.items() if one.disturbs]:
        return columns
    raise UsageError(
        "These results declare no state, such as speech, that disturbs the other readings. Run a modality that tells "
        "one (see `emocore plugins`), and keep the .meta.json file beside the results."
    )


def _check_intervals(intervals: Intervals, every: Sequence[_Sums]) -> None:
    analysed = [sums for sums in every if not sums.recording.error]
    intervals.check_matches([sums.recording for sums in every])
    if empty := [
        (one.recording.source, part.interval) for one in analysed for part in one.stretches if not part.frames
    ]:
        where = f"{empty[0][1].start_s:g} to {empty[0][1].end_s:g} s of {empty[0][0]}"
        logger.warning("%d intervals hold no frame, such as %s. Times are seconds, M:SS or H:MM:SS.", len(empty), where)


def _check_baselines(name: str, every: Sequence[_Sums]) -> None:
    without = [
        (who, sums.recording.source)
        for sums in every
        if sums.stretches and sums.recording.has_frames
        for who in sums.everyone
        if who not in sums.baseline
    ]
    if without:
        logger.warning(
            "%d people are not seen in an interval called %s, such as %s in %s, so their changes are empty. "
            "If someone has several ids, join them with --people.",
            *(len(without), name, title_of(without[0][0]), without[0][1]),
        )
