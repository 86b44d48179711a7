"""Loading what `emocore run` wrote, in any of its file formats."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from emocore.errors import UsageError
from emocore.outputs import json_lines, tidy_csv
from emocore.outputs.stored import Stored, TornError
from emocore.outputs.upgrade import upgraded
from emocore.results.record import Record

logger = logging.getLogger(__name__)


def read_records(path: str | os.PathLike[str]) -> Iterator[Record]:
    """The records of a JSON Lines, CSV or Parquet file, one at a time. Those of an unfinished run open too.

    Args:
        path: What `emocore run -o` wrote. Its content tells the format, whatever the suffix.

    Raises:
        UsageError: The file cannot be read, or holds something else.
    """
    try:
        for stored in scan(holder_of(Path(path))):
            yield upgraded(stored.load())
    except TornError:
        logger.warning("%s ends in an incomplete record, which is left out. Was its run interrupted?", path)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror or error}.") from error


def journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.journal")


def holder_of(path: Path) -> Path:
    """The file that has the records of `path`: the journal, while a Parquet file is still to be made from it."""
    return journal_of(path) if path.name and not path.exists() and journal_of(path).exists() else path


def format_of(path: Path) -> str:
    """By content, since --format may have overruled the suffix."""
    with path.open("rb") as file:
        opening = file.read(256)
    if opening.startswith(b"PAR1"):
        return "parquet"
    return "jsonl" if opening.lstrip(b"\xef\xbb\xbf \t\r\n\0")[:1] in (b"{", b"") else "csv"


def header_of(path: Path) -> list[str]:
    """The columns of a CSV or Parquet file."""
    if format_of(path) == "parquet":
        from emocore.outputs import parquet

        return parquet.header(path)
    return tidy_csv.header(path)


def scan(path: Path, start: int = 0) -> Iterator[Stored]:
    """The whole records from `start`, which is an earlier one's `end`. Raises `TornError` if more follows them."""
    found = format_of(path)
    if found == "parquet":
        from emocore.outputs import parquet  # Arrow is slow to import

        return parquet.scan(path, start)
    return json_lines.scan(path, start) if found == "jsonl" else tidy_csv.scan(path, start)
