"""Bottom-up: from each face's emotion to the group's label."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from emocore.geometry import areas
from emocore.labels import GROUP_LABELS
from emocore.plugin import Analysis, Evidence
from emocore_plugins.group.tables import NO_VOTE

GroupLabel = Literal["positive", "neutral", "negative"]
Weighting = Literal["plain", "size"]
_MOODS: dict[str, tuple[str, ...]] = {
    "happy": ("positive",),
    "surprise": GROUP_LABELS,  # it can be welcome or not
    **dict.fromkeys(("angry", "disgust", "fear", "sad"), ("negative",)),
    **{label: (label,) for label in GROUP_LABELS},
}


def mood_table(labels: Sequence[str], moods: Mapping[str, str]) -> np.ndarray | None:
    """(labels, 3) shares of each label in the group's labels. None if one is neither built in nor in `moods`."""
    known = _MOODS | {label.lower(): (mood,) for label, mood in moods.items()}
    if not all(label.lower() in known for label in labels):
        return None
    table = np.array([[mood in known[label.lower()] for mood in GROUP_LABELS] for label in labels])
    return table / table.sum(1, keepdims=True)


def read_faces(analysis: Analysis, rows: Sequence[int], modality: str, table: np.ndarray | None) -> np.ndarray:
    """(faces, 4): the three scores and the size of each face that was read in these rows."""
    faces = []
    for row in () if table is None else rows:
        answer, figure = analysis.readings[row][modality], analysis.batch.rows[row].figure
        if isinstance(answer, Evidence) and answer.scores is not None:
            size = np.sqrt(areas(figure.face.box if figure.face else figure.box))
            faces.append([*answer.scores @ table, size])
    return np.reshape(faces, (-1, 4))


def mean_of(faces: np.ndarray, weighting: Weighting) -> np.ndarray | None:
    if not len(faces):
        return None
    return faces[:, :3].mean(0) if weighting == "plain" else faces[:, 3] @ faces[:, :3] / faces[:, 3].sum()


def vote_of(face_scores: np.ndarray | None) -> int:
    return NO_VOTE if face_scores is None else int(face_scores.argmax())
