"""`--boxes`: people given in a table."""

import logging
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from emocore.errors import UsageError
from emocore.media.inputs import Input
from emocore.media.tables import read_table

logger = logging.getLogger(__name__)
_CORNERS = ("x1", "y1", "x2", "y2")


def with_boxes(inputs: Sequence[Input], table: Path) -> list[Input]:
    """Give each input the boxes listed under the longest ending of its path, in the table's order."""
    listed: dict[tuple[str, ...], list[list[float]]] = {}
    for row in read_table(table, ("file", *_CORNERS)):
        left, top, right, bottom = box = [row.number(name) for name in _CORNERS]
        if not row.cells["file"]:
            raise row.error("the file is missing.")
        if right <= left or bottom <= top:
            raise row.error("x2 and y2 must exceed x1 and y1. They are the far corner, not a width and a height.")
        listed.setdefault(path_parts(row.cells["file"]), []).append(box)
    found = [_listed_for(entry, listed) for entry in inputs]
    unlisted = [entry.source for entry, boxes in zip(inputs, found, strict=True) if not boxes]
    if listed and len(unlisted) == len(inputs):
        example = "/".join(next(iter(listed)))
        raise UsageError(f"{table} names none of the inputs: it has '{example}', and they begin with '{unlisted[0]}'.")
    if unlisted:
        logger.warning("%s has no row for %d inputs, such as %s; they get no people", table, len(unlisted), unlisted[0])
    return [replace(entry, boxes=np.reshape(boxes, (-1, 4))) for entry, boxes in zip(inputs, found, strict=True)]


def path_parts(path: str) -> tuple[str, ...]:
    return PurePosixPath(unicodedata.normalize("NFKC", path).replace("\\", "/")).parts


def _listed_for(entry: Input, listed: dict[tuple[str, ...], list[list[float]]]) -> list[list[float]]:
    parts = path_parts(str(entry.path.absolute()))
    return next((listed[parts[start:]] for start in range(len(parts)) if parts[start:] in listed), [])
