"""The output formats, and which one a run gets."""

import shutil
import sys
from pathlib import Path

from emocore.errors import UsageError

FORMATS = ("table", "jsonl", "csv", "parquet")
_BY_SUFFIX = {
    ".txt": "table",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".parquet": "parquet",
    ".pq": "parquet",
}


def is_device(path: Path) -> bool:
    """A terminal, pipe or /dev/null: it holds nothing that could be lost or resumed."""
    try:
        return path.as_posix().startswith(("/dev/fd/", "/dev/std")) or path.is_char_device() or path.is_fifo()
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def terminal_width() -> int | None:
    """None unless stdout is a terminal."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def choose_format(named: str | None, path: Path | None, to_terminal: bool) -> str:
    if path is None and named == "parquet" and to_terminal:
        raise UsageError("Parquet cannot be shown in a terminal. Add -o FILE.parquet.")
    if named:
        return named
    if path is None:
        return "table" if to_terminal else "jsonl"
    if path.suffix.lower() not in _BY_SUFFIX and not is_device(path):
        raise UsageError(f"{path} names no format. End it in .jsonl, .csv, .parquet or .txt, or add --format.")
    return _BY_SUFFIX.get(path.suffix.lower(), "jsonl")
