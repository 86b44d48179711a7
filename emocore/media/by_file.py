"""The rows of a user's table, by the file that each is about."""

import logging
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from emocore.errors import UsageError
from emocore.media.tables import TableRow, spelling_key

logger = logging.getLogger(__name__)
Parts = tuple[str, ...]
FILE_ALIASES = {"file": ("source", "video", "recording", "filename", "file name", "file_name", "path")}


class ByFile[T]:
    """A file may be listed under any ending of its path, with or without its suffix.

    Where none fits, it may be listed in other capitals, or under its full path on another machine. In a table with no
    column `file`, every row is about every file.
    """

    def __init__(self) -> None:
        self._listed: dict[Parts, list[T]] = {}
        self._loosely: dict[Parts, set[Parts]] = {}
        self._matched: set[Parts] = set()

    def add(self, row: TableRow, item: T) -> None:
        if "file" in row.cells and not _parts(row.words("file")):
            raise row.error("the file is missing. Fill it in on every row.")
        self.add_file(row.words("file"), item)

    def add_file(self, file: str, item: T) -> None:
        key = _parts(file)
        self._listed.setdefault(key, []).append(item)
        is_full = bool(key) and key[0].endswith(("/", ":"))
        for start in range(len(key)) if is_full else [0]:
            self._loosely.setdefault(_folded(key[start:]), set()).add(key)

    def of(self, source: str) -> dict[str, list[T]]:
        """By the name under which they are listed, the longest first."""
        typed, full = _parts(source), _parts(str(Path(source).absolute()))
        names = [*_endings(full), ()]
        keys = [name for name in dict.fromkeys(names) if name in self._listed]
        if not keys:
            # Another machine's path has to end in all that was typed, or two folders' `1.mp4` would be one.
            alike = {
                key
                for name in names
                for key in self._loosely.get(_folded(name), ())
                if (len(key) == len(name) or len(name) >= len(typed)) and not _are_two_files(_shown(key), source)
            }
            keys = list(alike) if len(alike) == 1 else []
        self._matched.update(keys)
        return {_shown(key): self._listed[key] for key in keys}

    @property
    def names_files(self) -> bool:
        return () not in self._listed

    @property
    def unmatched(self) -> list[str]:
        """The files that `of` has not been asked about."""
        return [_shown(key) for key in self._listed if key and key not in self._matched]

    def check_matches(self, table: Path, source: str) -> None:
        """Once `of` has been asked about every result. `source` is one of them."""
        unmatched = self.unmatched
        if not self._matched:
            raise UsageError(f"{table} names no analysed file: it has '{unmatched[0]}', the results '{source}'.")
        if unmatched:
            logger.warning("%s names %d files that have no results, such as %s.", table, len(unmatched), unmatched[0])


def _parts(path: str) -> Parts:
    # Windows puts quotes round a path that is copied.
    return PurePosixPath(" ".join(unicodedata.normalize("NFKC", path).split()).strip('"').replace("\\", "/")).parts


def _endings(parts: Parts) -> Iterator[Parts]:
    for start in range(len(parts)):
        yield parts[start:]
        yield *parts[start:-1], PurePosixPath(parts[-1]).stem


def _are_two_files(one: str, other: str) -> bool:
    try:
        return not Path(one).samefile(other)
    except OSError, ValueError:
        return False


def _folded(parts: Parts) -> Parts:
    return tuple(spelling_key(part) for part in parts)


def _shown(parts: Parts) -> str:
    return str(PurePosixPath(*parts)) if parts else ""
