"""What was answered for each example, as rows of a table."""

import math
from collections.abc import Sequence

import numpy as np

from emocore.datasets.examples import Example
from emocore.evaluation.metrics import Outcomes
from emocore.media.boxes import CORNERS
from emocore.media.inputs import Input
from emocore.results.record import Cells
from emocore.trained.space import LabelSpace

_LEAST_CHANCE = 0.5


def predictions_of(
    examples: Sequence[Example], outcomes: Outcomes, absences: Sequence[str | None], folded: Outcomes | None
) -> list[Cells]:
    """Every row has the same columns. `folded` are the cross-validated outcomes, if there are any."""
    space, places = outcomes.space, [_place(example) for example in examples]
    used = dict.fromkeys(name for place in places for name, cell in place.items() if cell is not None)
    rows = []
    for at, (truth, predicted) in enumerate(zip(outcomes.truth, outcomes.predicted, strict=True)):
        row = {name: places[at].get(name) for name in used}
        own: Cells = {}
        if space.classes:
            label, answer = _labels(truth, space), _labels(predicted, space)
            is_scored = label is not None and answer is not None
            own |= {"label": label, "predicted": answer, "correct": label == answer if is_scored else None}
            own |= {"cross_validated": _labels(folded.predicted[at], space)} if folded else {}
            own |= {f"score_{name}": _number(score) for name, score in zip(space.classes, predicted, strict=False)}
        for column, name in enumerate(space.ratings, len(space.classes)):
            own |= {f"true_{name}": _number(truth[column]), f"predicted_{name}": _number(predicted[column])}
            own |= {f"cross_validated_{name}": _number(folded.predicted[at, column])} if folded else {}
        own["absent"] = absences[at]
        rows.append({f"given_{name}" if name in own else name: cell for name, cell in row.items()} | own)
    return rows


def _place(example: Example) -> Cells:
    """What tells the example, and the user's other columns."""
    is_clip = example.start_s > 0 or math.isfinite(example.end_s)
    place: Cells = {"file": Input.named(example.file).source, **dict(zip(CORNERS, example.box or (), strict=False))}
    place |= {"start_s": example.start_s, "end_s": _number(example.end_s)} if is_clip else {}
    place |= {"subject": example.subject, "split": example.split}
    return place | {name: text or None for name, text in example.attributes.items() if name not in place}


def _labels(targets: np.ndarray, space: LabelSpace) -> str | None:
    chances = targets[space.class_columns]
    if np.isnan(chances).any():
        return None
    chosen = np.flatnonzero(chances >= _LEAST_CHANCE) if space.multiple else [chances.argmax()]
    return ";".join(space.classes[at] for at in chosen)


def _number(value: float) -> float | None:
    return round(float(value), 5) if math.isfinite(value) else None
