"""FER-2013's `fer2013.csv`, and FER+'s `fer2013new.csv` beside it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from emocore.errors import UsageError
from emocore.labels import EMOTIONS
from emocore.media.tables import TableRow, read_table
from emocore.training.examples import Dataset, Example, split_named

_SIDE = 48
_EMOTION_OF_VOTE = dict(
    zip(("anger", "disgust", "fear", "happiness", "sadness", "surprise", "neutral"), EMOTIONS, strict=True)
)
_VOTES = (*_EMOTION_OF_VOTE, "contempt", "unknown", "nf")


def read_original(path: Path) -> Dataset:
    return Dataset([_example(row) for row in read_table(path, ("emotion", "pixels", "usage"))], name=path.name)


def read_plus(path: Path) -> Dataset:
    """The faces on which more than half of the votes agree on one of the seven emotions."""
    original = path.with_name("fer2013.csv")
    if not original.exists():
        raise UsageError(f"{path} holds only FER+'s votes. Put FER-2013's fer2013.csv beside it.")
    faces, rows = read_original(original).examples, read_table(path, _VOTES)
    if len(rows) != len(faces):
        raise UsageError(f"{path} has {len(rows)} rows and {original} has {len(faces)}. They must match row by row.")
    examples = []
    for face, row in zip(faces, rows, strict=True):
        votes = {name: row.number(name) for name in _VOTES}
        top = max(_EMOTION_OF_VOTE, key=votes.__getitem__)
        if votes[top] > sum(votes.values()) / 2:
            examples.append(replace(face, labels=(_EMOTION_OF_VOTE[top],)))
    return Dataset(examples, name=path.name)


def _example(row: TableRow) -> Example:
    try:
        pixels = np.array(row.cells["pixels"].split(), np.uint8).reshape(_SIDE, _SIDE)
    except (ValueError, OverflowError):
        raise row.error(f"pixels should be {_SIDE * _SIDE} numbers from 0 to 255.") from None
    if row.number("emotion") not in range(len(EMOTIONS)):
        raise row.error(f"emotion should be from 0 to 6, not {row.cells['emotion']}.")
    if not (split := split_named(row.cells["usage"])):
        raise row.error(f"Usage should be Training, PublicTest or PrivateTest, not '{row.cells['usage']}'.")
    label = EMOTIONS[int(row.number("emotion"))]
    return Example(Path(f"{row.path}, line {row.line}"), (label,), split=split, face=pixels)
