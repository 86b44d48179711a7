"""What the readers of the file formats share."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from emocore.errors import UsageError
from emocore.results.record import Record

KEY_COLUMNS = ("source", "frame", "time_s", "people")


class Stored(NamedTuple):
    """A whole record in a file. Finding it is quick; only `load` parses all of it."""

    source: str
    frame: int | None  # None for a failed input
    time_s: float | None
    end: int  # where the next record starts: in bytes, or for Parquet in rows
    load: Callable[[], Record]


class Row(NamedTuple):
    """A tidy row: the values of `KEY_COLUMNS`, where it ends, and all its cells as the file holds them."""

    source: str
    frame: int | None
    time_s: float | None
    people: int | None
    end: int
    cells: Any


class TornError(Exception):
    """The file ends in the middle of a record, as it does while a run writes it or after one was killed."""


def not_results(path: Path, where: str, cause: object) -> UsageError:
    if isinstance(cause, ValidationError):
        first = cause.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
    return UsageError(f"{path}{where}: not a result as `emocore run` writes it ({cause}). Use its unedited output.")


def gathered(rows: Iterable[Row], load: Callable[[list[Row]], Record]) -> Iterator[Stored]:
    """Join the rows of each frame. A frame may lack some, if the user filtered them; at the very end, it is torn."""

    def stored(group: list[Row]) -> Stored:
        return Stored(group[0].source, group[0].frame, group[0].time_s, group[-1].end, partial(load, group))

    group: list[Row] = []
    for row in rows:
        if group and (row.source, row.frame) != (group[0].source, group[0].frame):
            yield stored(group)
            group = []
        group.append(row)
        if len(group) >= (row.people or 1):
            yield stored(group)
            group = []
    if group:
        raise TornError
