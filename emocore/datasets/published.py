"""Published label files: FER-2013's, FER+'s, EMOTIC's `Annotations.mat` and the CSV files commonly made from it."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from emocore.datasets.examples import SPLITS, Dataset, Example, split_named
from emocore.errors import UsageError
from emocore.labels import DIMENSIONS, EMOTIONS
from emocore.media.tables import TableRow, read_table

_SIDE = 48
_EMOTION_OF_VOTE = dict(
    zip(("anger", "disgust", "fear", "happiness", "sadness", "surprise", "neutral"), EMOTIONS, strict=True)
)
_VOTES = (*_EMOTION_OF_VOTE, "contempt", "unknown", "nf")

logger = logging.getLogger(__name__)


def read_fer(path: Path) -> Dataset:
    return Dataset([_fer_example(row) for row in read_table(path, ("emotion", "pixels", "usage"))], name=path.name)


def read_fer_plus(path: Path) -> Dataset:
    """The faces on which more than half of the votes agree on one of the seven emotions."""
    original = path.with_name("fer2013.csv")
    if not original.exists():
        raise UsageError(f"{path} holds only FER+'s votes. Put FER-2013's fer2013.csv beside it.")
    faces, rows = read_fer(original).examples, read_table(path, _VOTES)
    if len(rows) != len(faces):
        raise UsageError(f"{path} has {len(rows)} rows and {original} has {len(faces)}. They must match row by row.")
    examples = []
    for face, row in zip(faces, rows, strict=True):
        votes = {name: row.number(name) for name in _VOTES}
        top = max(_EMOTION_OF_VOTE, key=votes.__getitem__)
        if votes[top] > sum(votes.values()) / 2:
            examples.append(replace(face, labels=(_EMOTION_OF_VOTE[top],)))
    return Dataset(examples, name=path.name)


def _fer_example(row: TableRow) -> Example:
    try:
        pixels = np.array(row.cells["pixels"].split(), np.uint8).reshape(_SIDE, _SIDE)
    except ValueError, OverflowError:
        raise row.error(f"pixels should be {_SIDE * _SIDE} numbers from 0 to 255.") from None
    if row.number("emotion") not in range(len(EMOTIONS)):
        raise row.error(f"emotion should be from 0 to 6, not {row.cells['emotion']}.")
    if not (split := split_named(row.cells["usage"])):
        raise row.error(f"Usage should be Training, PublicTest or PrivateTest, not '{row.cells['usage']}'.")
    label = EMOTIONS[int(row.number("emotion"))]
    return Example(Path(f"{row.path}, line {row.line}"), (label,), split=split, face=pixels)


def read_emotic_mat(path: Path) -> Dataset:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        struct = loadmat(path, simplify_cells=True)
        examples = [
            _from_struct(path, split, entry, person)
            for split in SPLITS
            for entry in _listed(struct.get(split, []))
            for person in _listed(entry["person"])
        ]
    except (MatReadError, OSError, ValueError, KeyError, IndexError, TypeError, NotImplementedError) as error:
        raise UsageError(f"{path} is not laid out as EMOTIC's Annotations.mat ({error!r}).") from error
    return _dataset(path, examples)


def read_emotic_csv(path: Path) -> Dataset:
    rows = read_table(path, ("folder", "filename", "bbox", "categorical_labels", "continuous_labels"))
    return _dataset(path, [_from_row(row) for row in rows])


def _from_struct(path: Path, split: str, entry: Mapping[str, Any], person: Mapping[str, Any]) -> Example:
    # Training people have one annotator; the others have several, and these combined labels.
    combined = "combined_categories" in person
    categories = person["combined_categories" if combined else "annotations_categories"]
    ratings = person["combined_continuous" if combined else "annotations_continuous"]
    return Example(
        _photo(path, entry["folder"], entry["filename"]),
        tuple(str(name) for name in _listed(categories["categories"] if isinstance(categories, dict) else categories)),
        _rated(next(iter(_listed(ratings[name])), np.nan) for name in DIMENSIONS),
        tuple(map(float, person["body_bbox"])),
        split=split,
        attributes={key: str(person[key]) for key in ("gender", "age") if key in person},
    )


def _from_row(row: TableRow) -> Example:
    def items(column: str) -> list[str]:
        return re.findall(r"[\w./-]+", row.cells[column])

    try:
        box, ratings = tuple(map(float, items("bbox"))), _rated(items("continuous_labels"))
    except ValueError:
        raise row.error("BBox and Continuous_Labels should be lists of four and three numbers.") from None
    return Example(
        _photo(row.path, row.cells["folder"], row.cells["filename"]),
        tuple(items("categorical_labels")),
        ratings,
        box,
        split=split_named(row.path.stem),
        attributes={key: row.cells[key] for key in ("gender", "age") if key in row.cells},
    )


def _dataset(path: Path, examples: Sequence[Example]) -> Dataset:
    """Boxes may reach outside the photo, which does no harm. A few have no area."""
    boxed = [one for one in examples if one.box and len(one.box) == 4 and np.less(one.box[:2], one.box[2:]).all()]
    if not boxed:
        raise UsageError(f"{path} lists nobody with a box. Is it EMOTIC's?")
    if len(boxed) < len(examples):
        logger.warning("%d people in %s have an empty box and are left out", len(examples) - len(boxed), path)
    return Dataset(boxed, multiple=True, name=path.name)


def _photo(table: Path, folder: str, name: str) -> Path:
    """The photos' folders are beside the table or its folder, with or without an `emotic` folder around them."""
    roots = [above / inner for above in table.absolute().parents[:2] for inner in ("", "emotic")]
    return next((root for root in roots if (root / folder).is_dir()), table.parent) / folder / name


def _rated(values: Iterable[Any]) -> dict[str, float]:
    return {name: value for name, value in zip(DIMENSIONS, map(float, values), strict=True) if np.isfinite(value)}


def _listed(value: Any) -> list[Any]:
    """MATLAB stores a list of one as the bare item."""
    return list(value) if isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim) else [value]
