"""The user's table of time intervals, such as the phases of a session."""

import logging
import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from emocore.analysis.recordings import Recording
from emocore.errors import UsageError, unknown_name
from emocore.media.by_file import FILE_ALIASES, ByFile
from emocore.media.tables import TableRow, read_table, spelling_key
from emocore.results.record import Cells

logger = logging.getLogger(__name__)
_ALIASES = FILE_ALIASES | {"start": ("start_s", "onset"), "end": ("end_s", "offset")}
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")


@dataclass(frozen=True)
class Interval:
    """From `start_s` up to, but not including, `end_s`."""

    start_s: float
    end_s: float
    notes: Mapping[str, str]  # the row's other cells


WHOLE = Interval(0, math.inf, {})


class Intervals:
    def __init__(self, path: Path) -> None:
        self.path = path
        rows = read_table(path, ("start", "end"), _ALIASES)
        if not rows:
            raise UsageError(f"{path} has no intervals below its header.")
        self.note_columns = [name for name in rows[0].cells if name and name not in _ALIASES]
        self._rows = rows
        self._files: ByFile[Interval] = ByFile()
        for row in rows:
            start_s, end_s = _seconds(row, "start"), _seconds(row, "end")
            if not 0 <= start_s < end_s:
                raise row.error("end must come after start, and neither can be negative.")
            self._files.add(row, Interval(start_s, end_s, {name: row.words(name) for name in self.note_columns}))

    def of(self, source: str) -> list[Interval]:
        return [interval for listed in self._files.of(source).values() for interval in listed]

    def called(self, name: str) -> Callable[[Interval], bool]:
        """Tells those that have `name`, in any capitals, in the first of the user's own columns that holds it."""
        for column in self.note_columns:
            if any(spelling_key(row.words(column)) == spelling_key(name) != "" for row in self._rows):
                return lambda interval: spelling_key(interval.notes[column]) == spelling_key(name)
        if not self.note_columns:
            raise UsageError(f"The intervals of {self.path} have no names. Add a column for them, such as `phase`.")
        raise unknown_name("interval", name, {row.cells[self.note_columns[0]] for row in self._rows} - {""})

    def check_matches(self, recordings: Sequence[Recording]) -> None:
        """Once `of` has been asked about them all."""
        self._files.check_matches(self.path, recordings[0].source)
        if unlisted := [one.source for one in recordings if not one.error and not self.of(one.source)]:
            counted = f"{len(unlisted)} files, such as {unlisted[0]}"
            logger.warning("%s has no interval for %s; they get no row.", self.path, counted)
        if not self._files.names_files and len(recordings) > 1:
            logger.warning("%s has no `file` column, so its intervals apply to every file.", self.path)


class Placing:
    """The columns that say which interval a row is about. One of the user's that is `taken` gets a prefix."""

    def __init__(self, intervals: Intervals | None, taken: Collection[str]) -> None:
        taken = {"source", "start_s", "end_s", *taken}
        notes = intervals.note_columns if intervals else []
        self._notes = {name: f"interval_{name}" if name in taken else name for name in notes}
        self.note_columns = list(self._notes.values())
        self.columns: dict[str, type] = dict.fromkeys(self.note_columns, str)
        self.columns |= {"start_s": float, "end_s": float} if intervals else {}

    def cells(self, interval: Interval) -> Cells:
        notes: Cells = {self._notes[name]: text or None for name, text in interval.notes.items()}
        return notes | {"start_s": interval.start_s, "end_s": interval.end_s} if self.columns else {}


def _seconds(row: TableRow, column: str) -> float:
    text = row.cells[column]
    if ":" not in text:
        return row.number(column)
    if not (clock := _CLOCK.fullmatch(text)):
        raise row.error(f"{column} should be seconds, M:SS or H:MM:SS, not '{text}'.")
    return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
