"""Tables as people type them or save them from a spreadsheet, and the one that `--boxes` takes."""

import csv
import io
import logging
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np

from emocore.errors import UsageError
from emocore.media.inputs import Input

_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 20
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]

logger = logging.getLogger(__name__)
_CORNERS = ("x1", "y1", "x2", "y2")


def read_text(path: Path) -> str:
    import charset_normalizer

    try:
        matches = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1.0)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from error
    # The library ranks by how wordlike a text is, but multi-byte UTF-8 is never valid by chance.
    best = max(matches, key=lambda one: one.encoding == "utf_8" and one.multi_byte_usage > 0, default=None)
    if best is None:
        raise UsageError(f"{path} is not a text file. Save it as CSV or plain text, in UTF-8.")
    return unicodedata.normalize("NFC", str(best))


@dataclass(frozen=True)
class TableRow:
    path: Path
    line: int
    cells: dict[str, str]  # by lower-case column name

    def error(self, cause: str) -> UsageError:
        return UsageError(f"{self.path}, line {self.line}: {cause}")

    def number(self, column: str) -> float:
        """A number with a decimal point or a decimal comma."""
        text = self.cells[column].replace("\N{MINUS SIGN}", "-")
        if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
            raise self.error(f"{column} '{text}' may be a decimal or thousands. Write it with a point or no separator.")
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{column} should be a number, not '{text}'.")
        return value


def read_table(path: Path, columns: Sequence[str]) -> list[TableRow]:
    """The rows below the first line that names all of `columns`."""
    text = read_text(path)
    for delimiter in _DELIMITERS:
        lines = _lines(path, text, delimiter)
        for _, (line, cells) in zip(range(_MOST_TITLE_ROWS), lines, strict=False):
            header = [cell.lower() for cell in cells]
            if set(columns) <= set(header):
                if twice := [name for name in columns if header.count(name) > 1]:
                    raise UsageError(f"{path}, line {line}: there are two columns called '{twice[0]}'. Remove one.")
                return [_row(path, number, header, row) for number, row in lines if row != cells]
    raise UsageError(f"{path} needs a header line with the columns {', '.join(columns)}.")


def _lines(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip().strip("\ufeff\x1a") for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise UsageError(f"{path}, line {reader.line_num}: {error}. Check its quotes.") from error


def _row(path: Path, line: int, header: list[str], cells: list[str]) -> TableRow:
    row = TableRow(path, line, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)))
    if any(cells[len(header) :]):
        raise row.error(f"{len(cells)} cells under {len(header)} columns. Quote the cells that hold a separator.")
    return row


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
