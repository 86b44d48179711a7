"""The table that `--boxes` takes."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from emocore.errors import UsageError
from emocore.media.by_file import FILE_ALIASES, ByFile
from emocore.media.inputs import Input
from emocore.media.tables import TableRow, read_table

CORNERS = ("x1", "y1", "x2", "y2")
NAME_ALIASES = {"name": ("person", "participant", "subject")}
logger = logging.getLogger(__name__)


def box_in(row: TableRow) -> tuple[float, float, float, float]:
    left, top, right, bottom = map(row.number, CORNERS)
    for corner in CORNERS[2:]:
        if re.fullmatch(r"[1-9]\.\d{3}", text := row.cells[corner]):
            raise row.error(f"{corner} '{text}' looks like thousands. Write it with no separator.")
    if right <= left or bottom <= top:
        raise row.error("x2 and y2 must exceed x1 and y1. They are the far corner, not a width and a height.")
    return left, top, right, bottom


def with_boxes(inputs: Sequence[Input], table: Path) -> list[Input]:
    """Give each input the boxes listed under the longest ending of its path, in the table's order."""
    listed: ByFile[tuple[Sequence[float], str | None]] = ByFile()
    for row in read_table(table, ("file", *CORNERS), FILE_ALIASES | NAME_ALIASES):
        listed.add(row, (box_in(row), row.words("name") or None))
    found = [next(iter(listed.of(str(entry.path)).values()), []) for entry in inputs]
    unlisted = [entry.source for entry, people in zip(inputs, found, strict=True) if not people]
    if listed.unmatched and len(unlisted) == len(inputs):
        example = listed.unmatched[0]
        raise UsageError(f"{table} names none of the inputs: it has '{example}', and they begin with '{unlisted[0]}'.")
    if unlisted:
        logger.warning("%s has no row for %d inputs, such as %s; they get no people", table, len(unlisted), unlisted[0])
    return [
        replace(entry, boxes=np.reshape([box for box, _ in people], (-1, 4)), names=[name for _, name in people])
        for entry, people in zip(inputs, found, strict=True)
    ]
