"""Turning arrays into records."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from emocore.core.batch import Batch
from emocore.core.components import Modality, Readings
from emocore.core.evidence import Evidence, Verdict
from emocore.cues import COCO_JOINTS, VISIBLE, Absent, Pose
from emocore.labels import CATEGORIES
from emocore.media.frames import Frame
from emocore.results.record import Box, ModalityResult, Person, Result, Scores, named
from emocore.scores import stands_out


def results_of(
    batch: Batch,
    readings: Sequence[Readings],
    verdicts: Sequence[Verdict],
    modalities: Mapping[str, Modality],
    labels: Sequence[str],
) -> list[Result]:
    def person(index: int, name: str | None) -> Person:
        figure, verdict = batch.rows[index].figure, verdicts[index]
        return Person(
            id=figure.id,
            name=name,
            box=_box(figure.box),
            face_box=_box(figure.face.box) if figure.face else None,
            emotion=verdict.emotion,
            scores=None if verdict.scores is None else named(labels, verdict.scores),
            categories=None if verdict.categories is None else named(CATEGORIES, verdict.categories),
            values=recorded(verdict.values),
            modalities={
                name: _modality_result(name, answer, modalities[name], verdict)
                for name, answer in readings[index].items()
            },
            skeleton=_skeleton(batch.cues["pose"][index]) if "pose" in batch.cues else None,
            **_rounded(verdict.dimensions),
        )

    shots = batch.cues.get("shot", [None] * len(batch.frames))
    return [
        Result(
            source=frame.source,
            frame=frame.index,
            time_s=frame.time_s,
            width=frame.width,
            height=frame.height,
            people=[person(index, name) for index, name in zip(rows, _names(frame, len(rows)), strict=True)],
            damaged=frame.is_damaged or None,
            shot=shot if frame.time_s is not None and isinstance(shot, int) else None,
        )
        for frame, rows, shot in zip(batch.frames, batch.rows_by_frame(), shots, strict=True)
    ]


def _names(frame: Frame, people: int) -> Sequence[str | None]:
    """People come out in the order of the given boxes, unless a provider has ignored those."""
    return frame.names if len(frame.names) == people else [None] * people


def _modality_result(name: str, answer: Evidence | Absent, modality: Modality, verdict: Verdict) -> ModalityResult:
    if isinstance(answer, Absent):
        return ModalityResult(absent=answer.reason)
    return ModalityResult(
        emotion=None if answer.scores is None else _top_label(answer.scores, modality),
        scores=None if answer.scores is None else named(modality.labels, answer.scores),
        weight=round(verdict.weights.get(name, 0.0), 4),
        values=recorded(answer.measured),
        details={**answer.details, **verdict.details.get(name, {})},
        **_rounded(answer.dimensions),
    )


def _top_label(scores: np.ndarray, modality: Modality) -> str | None:
    top = int(scores.argmax())
    return modality.labels[top] if modality.retrained or stands_out(top, scores, modality.prior) else None


def recorded(values: Mapping[str, float]) -> Scores | None:
    return {name: round(float(value), 5) for name, value in values.items()} or None


def _rounded(dimensions: Mapping[str, float]) -> dict[str, Any]:
    return {name: round(float(value), 2) for name, value in dimensions.items()}


def _box(box: np.ndarray) -> Box:
    left, top, right, bottom = (round(side, 1) for side in box.tolist())
    return left, top, right, bottom


def _skeleton(pose: Pose | Absent) -> list[tuple[float, float] | None] | None:
    if isinstance(pose, Absent):
        return None
    points = pose.points[COCO_JOINTS, :2].astype(np.float64).round(1).tolist()
    seen = (pose.visibility[list(COCO_JOINTS)] >= VISIBLE).tolist()
    return [(x, y) if visible else None for (x, y), visible in zip(points, seen, strict=True)]
