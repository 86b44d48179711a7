"""Tidy rows as CSV that is safe to open in a spreadsheet, and that reads back exactly."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from emocore.media.tables import escaped, unescaped
from emocore.outputs.stored import KEY_COLUMNS, Row, Stored, TornError, gathered, not_results
from emocore.outputs.tidy import Layout
from emocore.results.record import Cells, Record

_LONGEST_CELL = 2**28  # `more` grows with the crowd
_TRUTH = {"TRUE": True, "FALSE": False}


class TidyCsv:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def head(self) -> str:
        return csv_text([self._layout.columns])

    def text(self, records: Sequence[Record]) -> str:
        return self.lines([cells for record in records for cells in self._layout.rows(record)])

    def lines(self, rows: Sequence[Cells]) -> str:
        return csv_text(map(cells.get, self._layout.columns) for cells in rows)

    def tail(self) -> str:
        return ""


def header(path: Path) -> list[str]:
    with path.open("rb") as file:
        return _header(path, file)


def scan(path: Path, start: int = 0) -> Iterator[Stored]:
    with path.open("rb") as file:
        names = _header(path, file)
        layout = Layout.of_header(names)
        typed = [(at, name, layout.columns[name]) for at, name in enumerate(names) if name in layout.columns]
        numbers = [(at, name) for at, name, kind in typed if kind is float]
        others = [(at, name, kind) for at, name, kind in typed if kind is not float]
        keys = [(names.index(name), name, layout.columns[name]) for name in KEY_COLUMNS]

        def rows() -> Iterator[Row]:
            for line, texts in _rows(path, file, len(names)):
                try:
                    source, frame, time_s, people = (cell_value(texts[at], name, kind) for at, name, kind in keys)
                except ValueError as error:
                    raise not_results(path, f", line {line}", error) from None
                yield Row(source, frame, time_s, people, file.tell(), (line, texts))

        def cells(texts: list[str]) -> Cells:
            try:  # most cells are plain numbers
                found, rest = {name: float(text) for at, name in numbers if (text := texts[at])}, others
            except ValueError:
                found, rest = {}, typed
            return found | {name: cell_value(texts[at], name, kind) for at, name, kind in rest if texts[at]}

        def load(group: list[Row]) -> Record:
            try:
                return layout.record([cells(row.cells[1]) for row in group])
            except ValueError as error:
                raise not_results(path, f", line {group[0].cells[0]}", error) from None

        file.seek(max(start, file.tell()))
        yield from gathered(rows(), load)


def _header(path: Path, file: BinaryIO) -> list[str]:
    line = file.readline(_LONGEST_CELL).decode("utf-8-sig", "replace")
    if not line.endswith("\n") and ",".join(KEY_COLUMNS).startswith(line[: len(",".join(KEY_COLUMNS))]):
        raise TornError
    try:
        names = [unescaped(name) for name in next(csv.reader([line]))]
    except csv.Error:
        names = []
    if not set(KEY_COLUMNS) <= set(names):
        raise not_results(path, ", line 1", f"no JSON, and no header with {','.join(KEY_COLUMNS)} in UTF-8")
    return names


def _rows(path: Path, file: BinaryIO, width: int) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number. The file's position is then at the row's end."""

    def lines() -> Iterator[str]:
        for raw in file:
            if not raw.endswith(b"\n"):
                raise TornError
            yield raw.decode()
        if file.tell() > row_end:  # inside a quoted cell
            raise TornError

    row_end = file.tell()
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    reader = csv.reader(lines(), strict=True)
    try:
        for texts in reader:
            row_end = file.tell()
            if not any(texts):
                continue
            if len(texts) != width:
                raise csv.Error(f"{len(texts)} cells under {width} columns")
            yield reader.line_num + 1, texts
    except (csv.Error, UnicodeDecodeError) as error:
        raise not_results(path, f", line {reader.line_num + 1}", error) from None


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [_WRITERS[type(cell)](cell) if type(cell) in _WRITERS else cell for cell in row] for row in rows
    )
    return text.getvalue()


def cell_value(text: str, column: str, kind: type) -> Any:
    if text in ("", "NA"):
        return None
    try:
        return unescaped(text) if kind is str else _TRUTH[text.upper()] if kind is bool else kind(text)
    except KeyError, ValueError:
        raise ValueError(f"{column} cannot be '{text}'") from None


_WRITERS: Mapping[type, Any] = {str: escaped, bool: lambda truth: str(truth).upper()}
