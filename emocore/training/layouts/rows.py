"""CSV and JSON Lines as rows of text."""

import json
from pathlib import Path
from typing import Any

from emocore.errors import UsageError
from emocore.media.tables import TableRow, read_table, read_text

LIST_SEPARATOR = ";"
FILE_COLUMNS = ("file", "path", "filename", "image", "video")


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
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise UsageError(f'{path}, line {line}: each line should be one JSON object, such as {{"file": "a.jpg", ...}}.')
    return TableRow(path, line, {key.strip().lower(): _cell(value) for key, value in record.items()})


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return LIST_SEPARATOR.join(map(_cell, value))
    return "" if value is None else str(value).strip()
