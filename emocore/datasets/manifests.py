"""A table with a row for each labelled person, as CSV or JSON Lines."""

import json
import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from emocore.datasets.examples import Dataset, Example, plain, split_named
from emocore.errors import UsageError, unknown_name
from emocore.labels import DIMENSIONS
from emocore.media.tables import TableRow, read_table, read_text

_LABEL_COLUMNS = ("label", "labels", "categories", "class", "emotion")
_LIST_COLUMNS = ("labels", "categories")  # a comma separates labels only here
_CORNERS = ("x1", "y1", "x2", "y2")
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}

LIST_SEPARATOR = ";"
FILE_COLUMNS = ("file", "path", "filename", "image", "video")


def read_manifest(path: Path, labels: str | None, ratings: Sequence[str] | None) -> Dataset:
    rows = read_rows(path)
    if not rows:
        raise UsageError(f"{path} has no rows. Give a row for each labelled person.")
    label_column, rating_columns = _chosen(path, {name for row in rows for name in row.cells}, labels, ratings)
    examples = [_example(row, label_column, rating_columns) for row in rows]
    multiple = any(len(example.labels or ()) > 1 for example in examples)
    if not multiple:
        _refuse_numbers(rows, examples, label_column)
        examples = [replace(example, labels=example.labels or None) for example in examples]
    if len({example.split is None for example in examples}) > 1:
        row = next(row for row, example in zip(rows, examples, strict=True) if example.split is None)
        raise row.error("the split is missing. Give every row a split, or none.")
    return Dataset(examples, multiple, path.name)


def _chosen(
    path: Path, columns: Collection[str], labels: str | None, ratings: Sequence[str] | None
) -> tuple[str | None, list[str]]:
    label, rated = labels and labels.strip().lower(), [name.strip().lower() for name in ratings or ()]
    for name in filter(None, [label, *rated]):
        if name not in columns:
            raise unknown_name("column", name, columns)
    if not label and not rated:
        label = next((name for name in _LABEL_COLUMNS if name in columns), None)
        rated = [name for name in DIMENSIONS if name in columns]
    if not label and not rated:
        raise UsageError(
            f"{path} has no column called label. Name one with --labels, or with --ratings if it holds numbers. "
            f"It has: {', '.join(sorted(columns))}."
        )
    return label, rated


def _example(row: TableRow, label_column: str | None, rating_columns: Sequence[str]) -> Example:
    start_s, end_s = _time(row, "start", 0.0), _time(row, "end", math.inf)
    if not 0 <= start_s < end_s:
        raise row.error("a clip must start at 0 s or later, and end after its start.")
    split = _first(row, "split")
    if split and not split_named(split):
        raise row.error(f"the split should be train, val or test, not '{split}'.")
    return Example(
        file=_file(row),
        labels=_labels(row, label_column) if label_column else None,
        ratings={name: row.number(name) for name in rating_columns if _first(row, name)},
        box=box_of(row),
        start_s=start_s,
        end_s=end_s,
        subject=plain(_first(row, "subject", "person", "participant", "actor")).casefold() or None,
        split=split_named(split),
        attributes=row.cells,
    )


def _first(row: TableRow, *columns: str) -> str:
    return next((cell for name in columns if (cell := row.cells.get(name, "")).lower() not in _MISSING), "")


def _file(row: TableRow) -> Path:
    name = _first(row, *FILE_COLUMNS)
    if not name or "\0" in name:
        raise row.error("the file is missing.")
    spellings = [row.path.parent / unicodedata.normalize(form, name.replace("\\", "/")) for form in ("NFC", "NFD")]
    return next(filter(Path.exists, spellings), spellings[0])


def _labels(row: TableRow, column: str) -> tuple[str, ...] | None:
    cell = row.cells.get(column, "")
    if column not in row.cells or (cell and not _first(row, column)):
        return None
    if column in _LIST_COLUMNS:
        parts = [part.strip("'\" ") for part in re.split(r"[;|,]", cell.strip("[]"))]
    else:
        parts = re.split(r"[;|]", cell)
    return tuple(part for part in parts if part.strip())


def box_of(row: TableRow, column: str = "box") -> tuple[float, ...] | None:
    if joined := _first(row, column).strip("[]() "):
        parts = re.split(r"\s*;\s*" if ";" in joined else r"[,\s]+", joined)
        if len(parts) != len(_CORNERS):
            raise row.error(f"the box should be four numbers, x1, y1, x2, y2, not '{joined}'.")
        row = replace(row, cells=dict(zip(_CORNERS, parts, strict=True)))
    elif not _first(row, *_CORNERS):
        return None
    row = replace(row, cells=dict.fromkeys(_CORNERS, "") | row.cells)
    left, top, right, bottom = box = tuple(row.number(name) for name in _CORNERS)
    if right <= left or bottom <= top:
        raise row.error("x2 and y2 must exceed x1 and y1. They are the far corner, not a width and a height.")
    return box


def _time(row: TableRow, column: str, default: float) -> float:
    """Seconds, or [hours:]minutes:seconds."""
    cell = _first(row, column, f"{column}_s", f"{column}_time")
    parts = [replace(row, cells={column: part}).number(column) for part in cell.split(":")] if cell else [default]
    return sum(part * 60**power for power, part in enumerate(reversed(parts)))


def _refuse_numbers(rows: Sequence[TableRow], examples: Sequence[Example], column: str | None) -> None:
    for row, example in zip(rows, examples, strict=True):
        if example.labels and re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", example.labels[0]):
            raise row.error(f"the label {example.labels[0]} looks like a rating. If so, add --ratings {column}.")


def first_line(path: Path) -> str:
    """In lower case; enough to tell the layouts apart."""
    try:
        with path.open("rb") as file:
            return file.readline(1000).decode("ascii", "ignore").replace("\0", "").lower()
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from error


def read_rows(path: Path) -> list[TableRow]:
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        lines = enumerate(read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1)
        return [_json_row(path, number, line) for number, line in lines if line.strip("\ufeff\x1a \t")]
    errors = []
    for column in FILE_COLUMNS:
        try:
            return read_table(path, [column])
        except UsageError as error:
            if "needs a header line" not in str(error):
                raise
            errors.append(error)
    raise errors[0]


def _json_row(path: Path, line: int, text: str) -> TableRow:
    try:
        record = json.loads(text.strip("\ufeff"))
    except ValueError, RecursionError:
        record = None
    if not isinstance(record, dict):
        raise UsageError(f'{path}, line {line}: each line should be one JSON object, such as {{"file": "a.jpg", ...}}.')
    return TableRow(path, line, {key.strip().lower(): _cell(value) for key, value in record.items()})


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return LIST_SEPARATOR.join(map(_cell, value))
    return "" if value is None else str(value).strip()
