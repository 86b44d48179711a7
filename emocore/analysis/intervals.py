"""The user's table of time intervals, such as the phases of a session."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from emocore.errors import UsageError
from emocore.media.tables import TableRow, path_parts, read_table

_BOUNDS = (("start", "end"), ("start_s", "end_s"), ("onset", "offset"))
_FILE_COLUMNS = ("file", "source", "video", "recording", "filename", "file name", "file_name", "path")
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")


@dataclass(frozen=True)
class Interval:
    """From `start_s` up to, but not including, `end_s`."""

    start_s: float
    end_s: float
    notes: Mapping[str, str]  # the row's other cells


class Intervals:
    def __init__(self, path: Path) -> None:
        self.path = path
        rows, (start, end) = _read(path)
        file = next((name for name in _FILE_COLUMNS if name in rows[0].cells), None)
        self.names_files = file is not None
        self.note_columns = [name for name in rows[0].cells if name not in ("", start, end, file)]
        self._by_file: dict[tuple[str, ...], list[Interval]] = {}
        self._matched: set[tuple[str, ...]] = set()
        for row in rows:
            start_s, end_s = _seconds(row, start), _seconds(row, end)
            if not 0 <= start_s < end_s:
                raise row.error(f"{end} must come after {start}, and neither can be negative.")
            if file and not row.cells[file]:
                raise row.error(f"the {file} is missing. Fill it in on every row.")
            notes = {name: row.cells[name] for name in self.note_columns}
            self._by_file.setdefault(_key(row.cells[file]) if file else (), []).append(Interval(start_s, end_s, notes))

    def of(self, source: str) -> list[Interval]:
        """Those listed under any ending of the source's path, with or without its suffix, or under its full path."""
        parts = _key(source)
        names = {(*parts[at:-1], name) for at in range(len(parts)) for name in (parts[-1], Path(parts[-1]).stem)}
        names.add(_key(str(Path(source).absolute())))
        listed = [key for key in self._by_file if key in names or not key]
        self._matched.update(listed)
        return [interval for key in listed for interval in self._by_file[key]]

    @property
    def unmatched(self) -> list[str]:
        """The files that `of` has not been asked about."""
        return ["/".join(key) for key in self._by_file if key and key not in self._matched]

    @property
    def any_matched(self) -> bool:
        return bool(self._matched)


def _read(path: Path) -> tuple[list[TableRow], tuple[str, str]]:
    refusals = []
    for bounds in _BOUNDS:
        try:
            rows = read_table(path, bounds)
        except UsageError as error:
            refusals.append(error)
            continue
        if not rows:
            raise UsageError(f"{path} has no intervals below its header.")
        return rows, bounds
    raise next((error for error in refusals if "needs a header" not in str(error)), refusals[0])


def _key(path: str) -> tuple[str, ...]:
    return path_parts(" ".join(path.split()))  # a non-breaking space looks like any other


def _seconds(row: TableRow, column: str) -> float:
    text = row.cells[column]
    if ":" not in text:
        return row.number(column)
    if not (clock := _CLOCK.fullmatch(text)):
        raise row.error(f"{column} should be seconds, M:SS or H:MM:SS, not '{text}'.")
    return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
