"""Running the pipeline on each example, and picking out the labelled person."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from emocore.core.components import Analysis, Readings
from emocore.core.evidence import Evidence, Verdict
from emocore.datasets.examples import Example
from emocore.errors import InputError
from emocore.geometry import ious
from emocore.media.frames import Frame, checked_boxes, read_frames, tick
from emocore.media.inputs import Input
from emocore.pipeline.assembly import Assembly
from emocore.pipeline.session import Session
from emocore.pipeline.settings import Settings

logger = logging.getLogger(__name__)

_MOMENT_EVERY_S = 0.25
_MOST_MOMENTS = 16
_LEAST_OVERLAP = 0.02  # a face alone covers little of its person's box

_MOST_NAMED = 5


@dataclass(frozen=True)
class Moment:
    """The labelled person in one frame."""

    readings: Readings
    verdict: Verdict
    has_face: bool = False  # with a mesh


@dataclass(frozen=True)
class Observation:
    moments: Sequence[Moment] = ()  # one for a photo, several for a clip, none if nobody was found
    group_scores: Sequence[dict[str, float]] = ()  # of the frames' group, where an explainer gives it
    problem: str | None = None  # why the example could not be analysed at all


class Observer:
    def __init__(self, assembly: Assembly, settings: Settings) -> None:
        self._assembly, self._settings = assembly, settings
        self.frames = 0  # analysed so far

    def observe(self, examples: Sequence[Example]) -> list[Observation]:
        """The examples are all of one file, which is decoded once."""
        file, face = examples[0].file, examples[0].face
        try:
            if face is not None:
                return self._photo(Frame(np.dstack([face] * 3), str(file), is_face_crop=True), examples)
            with closing(read_frames(Input.named(file), self._settings.fps)) as frames:
                first = next(frames)
                if first.time_s is None:
                    return self._photo(first, examples)
                return self._clips(chain([first], frames), examples)
        except InputError as error:
            return [Observation(problem=str(error))] * len(examples)

    def _photo(self, frame: Frame, examples: Sequence[Example]) -> list[Observation]:
        boxes = list(dict.fromkeys(example.box for example in examples if example.box))
        found: dict[tuple[float, ...] | None, Observation] = {}
        if boxes:  # together, as `--boxes` gives them
            analysis = self._analysed(self._session(), checked_boxes(replace(frame, boxes=np.array(boxes))))
            found |= {box: _observation(analysis, [row]) for row, box in enumerate(boxes)}
        if not all(example.box for example in examples):
            analysis = self._analysed(self._session(), frame)
            ranked = np.argsort([-row.prominence for row in analysis.batch.rows], kind="stable")
            found[None] = _observation(analysis, ranked[:1].tolist())
        return [found[example.box] for example in examples]

    def _clips(self, frames: Iterator[Frame], examples: Sequence[Example]) -> list[Observation]:
        """Each stretch is a stream of its own, so no track or window reaches into it from outside."""
        stretches = {(example.start_s, example.end_s): _Stretch() for example in examples}
        sessions: dict[tuple[float, float], Session] = {}
        last_s = max(end_s for _, end_s in stretches)
        for frame in frames:
            time_s = frame.time_s or 0.0
            if time_s >= last_s:
                break
            current = [span for span in stretches if span[0] <= time_s < span[1]]
            sessions = {span: sessions.get(span) or self._session() for span in current}
            for span, session in sessions.items():
                stretches[span].add(self._analysed(session, frame), time_s)
        return [stretches[example.start_s, example.end_s].of(example) for example in examples]

    def _session(self) -> Session:
        return Session(self._assembly, self._settings)

    def _analysed(self, session: Session, frame: Frame) -> Analysis:
        self.frames += 1
        return session.analyse([frame])


class _Stretch:
    """The tracks in a stretch of video."""

    def __init__(self) -> None:
        self._moments: dict[int, dict[float, Moment]] = defaultdict(dict)
        self._prominence: dict[int, float] = defaultdict(float)
        self._first_boxes: dict[int, np.ndarray] = {}
        self._groups: dict[float, Sequence[dict[str, float]]] = {}

    def add(self, analysis: Analysis, time_s: float) -> None:
        cell = tick(time_s, _MOMENT_EVERY_S)
        self._groups[cell] = _group_scores(analysis)
        for at, row in enumerate(analysis.batch.rows):
            track, moment = row.figure.id, _moment(analysis, at)
            self._first_boxes.setdefault(track, row.figure.box)
            self._prominence[track] += row.prominence
            earlier = self._moments[track].get(cell)
            if earlier is None or _present(moment.readings) >= _present(earlier.readings):
                self._moments[track][cell] = moment

    def of(self, example: Example) -> Observation:
        if not self._groups:
            return Observation(
                problem=f"{example.file}: no frame lies in the clip that starts at {example.start_s:g} s."
            )
        claims = self._prominence
        if example.box:
            overlaps = {one: ious(np.array([example.box]), box[None]).item() for one, box in self._first_boxes.items()}
            claims = {track: overlap for track, overlap in overlaps.items() if overlap >= _LEAST_OVERLAP}
        moments = list(self._moments[max(claims, key=claims.__getitem__)].values()) if claims else []
        moments = [moment for moment in moments if _present(moment.readings)] or moments
        thinned = moments[:: -(math.ceil(len(moments) / _MOST_MOMENTS) or 1)][::-1]
        return Observation(thinned, list(chain(*self._groups.values())))


def _observation(analysis: Analysis, rows: Sequence[int]) -> Observation:
    return Observation([_moment(analysis, row) for row in rows], _group_scores(analysis))


def _moment(analysis: Analysis, row: int) -> Moment:
    face = analysis.batch.rows[row].figure.face
    return Moment(analysis.readings[row], analysis.verdicts[row], face is not None and face.mesh is not None)


def _group_scores(analysis: Analysis) -> list[dict[str, float]]:
    return [result.group.scores for result in analysis.results if result.group and result.group.scores]


def _present(readings: Readings) -> int:
    return sum(isinstance(answer, Evidence) for answer in readings.values())


def by_file(examples: Sequence[Example]) -> list[list[int]]:
    """The examples' indices, file by file."""
    rows = defaultdict(list)
    for row, example in enumerate(examples):
        rows[example.file].append(row)
    return list(rows.values())


def absence(observation: Observation, modalities: Sequence[str]) -> str:
    """Why none of these modalities has what is wanted."""
    if not observation.moments:
        return "unreadable file" if observation.problem else "nobody found"
    answer = observation.moments[-1].readings[modalities[0]]
    return "no answer of this kind" if isinstance(answer, Evidence) else answer.reason


def report_problems(observations: Sequence[Observation]) -> None:
    problems = list(dict.fromkeys(seen.problem for seen in observations if seen.problem))
    for problem in problems[:_MOST_NAMED]:
        logger.warning("Left out %s", problem)
    if problems[_MOST_NAMED:]:
        logger.warning("Left out %d more files that cannot be analysed", len(problems[_MOST_NAMED:]))
