"""The user's table of time intervals, such as the phases of a session."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from emocore.errors import UsageError
from emocore.media.by_file import FILE_ALIASES, ByFile
from emocore.media.tables import TableRow, read_table

_ALIASES = FILE_ALIASES | {"start": ("start_s", "onset"), "end": ("end_s", "offset")}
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
        rows = read_table(path, ("start", "end"), _ALIASES)
        if not rows:
            raise UsageError(f"{path} has no intervals below its header.")
        self.note_columns = [name for name in rows[0].cells if name and name not in _ALIASES]
        self.files: ByFile[Interval] = ByFile()
        for row in rows:
            start_s, end_s = _seconds(row, "start"), _seconds(row, "end")
            if not 0 <= start_s < end_s:
                raise row.error("end must come after start, and neither can be negative.")
            self.files.add(row, Interval(start_s, end_s, {name: row.cells[name] for name in self.note_columns}))

    def of(self, source: str) -> list[Interval]:
        return [interval for listed in self.files.of(source).values() for interval in listed]


def _seconds(row: TableRow, column: str) -> float:
    text = row.cells[column]
    if ":" not in text:
        return row.number(column)
    if not (clock := _CLOCK.fullmatch(text)):
        raise row.error(f"{column} should be seconds, M:SS or H:MM:SS, not '{text}'.")
    return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
