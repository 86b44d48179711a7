"""Tidy rows as Parquet. Such a file is only valid when complete, so a run journals CSV and converts that."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet

from emocore.media.tables import NEEDS_ESCAPE
from emocore.outputs.stored import KEY_COLUMNS, Row, Stored, gathered, not_results
from emocore.outputs.tidy import Layout
from emocore.results.record import Cells, Record

_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_BLOCK_BYTES = 16 * 2**20  # of CSV, for each row group
_ROWS_AT_ONCE = 2048


def schema_of(columns: Mapping[str, type]) -> pa.Schema:
    return pa.schema([(name, _TYPES[kind]) for name, kind in columns.items()])


def convert(journal: BinaryIO, columns: Mapping[str, type], target: BinaryIO) -> None:
    """Turn CSV with these columns into Parquet, a block at a time."""
    schema = schema_of(columns)
    with pyarrow.parquet.ParquetWriter(target, schema, compression="snappy") as writer:
        for batch in _batches(journal, schema):
            writer.write_batch(pa.record_batch([_unescaped(column) for column in batch.columns], schema=schema))


def write_blocks(blocks: Iterable[list[Cells]], columns: Mapping[str, type], target: BinaryIO) -> None:
    schema = schema_of(columns)
    with pyarrow.parquet.ParquetWriter(target, schema) as writer:
        for rows in blocks:
            writer.write_table(pa.Table.from_pylist(rows, schema))


def _batches(journal: BinaryIO, schema: pa.Schema) -> Iterable[pa.RecordBatch]:
    journal.readline()
    if not journal.read(1):
        return []
    journal.seek(-1, 1)
    return pyarrow.csv.open_csv(
        journal,
        pyarrow.csv.ReadOptions(column_names=schema.names, block_size=_BLOCK_BYTES, use_threads=False),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=schema, null_values=[""], strings_can_be_null=True),
    )


def _unescaped(column: pa.Array) -> pa.Array:
    if column.type != pa.string():
        return column
    return pyarrow.compute.replace_substring_regex(column, f"^'({NEEDS_ESCAPE})", r"\1", max_replacements=1)


@contextmanager
def _opened(path: Path) -> Iterator[pyarrow.parquet.ParquetFile]:
    try:
        with path.open("rb") as file, pyarrow.parquet.ParquetFile(file, pre_buffer=False) as table:
            if not set(KEY_COLUMNS) <= set(table.schema_arrow.names):
                raise not_results(path, "", f"it lacks one of the columns {', '.join(KEY_COLUMNS)}")
            yield table
    except pa.ArrowException as error:
        raise not_results(path, "", error) from None


def header(path: Path) -> list[str]:
    with _opened(path) as table:
        return list(table.schema_arrow.names)


def row_batches(path: Path, rows: int) -> Iterator[Sequence[Cells]]:
    """The first `rows` rows."""
    with _opened(path) as table:
        for batch in table.iter_batches(_ROWS_AT_ONCE):
            yield batch.slice(0, max(rows, 0)).to_pylist()
            rows -= len(batch)


def scan(path: Path, start: int = 0) -> Iterator[Stored]:
    layout = Layout.of_header(header(path))

    def load(group: list[Row]) -> Record:
        try:
            return layout.record([row.cells[row.end] for row in group])
        except ValueError as error:
            raise not_results(path, f", row {group[0].end}", error) from None

    return gathered(_rows(path, start), load)


class _Block:
    """Some rows, which become Python objects only when one of them is asked for, by its number in the file."""

    def __init__(self, batch: pa.RecordBatch, first: int) -> None:
        self._batch, self._first = batch, first
        self._rows: list[Cells] = []

    def __getitem__(self, number: int) -> Cells:
        self._rows = self._rows or self._batch.to_pylist()
        return self._rows[number - self._first]


def _rows(path: Path, start: int) -> Iterator[Row]:
    with _opened(path) as table:
        end = 0
        for batch in table.iter_batches(_ROWS_AT_ONCE):
            block = _Block(batch, end + 1)
            for source, frame, time_s, people in zip(*(batch[name].to_pylist() for name in KEY_COLUMNS), strict=True):
                if (end := end + 1) > start:
                    yield Row(source, frame, time_s, people, end, block)
