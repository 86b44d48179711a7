"""The user's table of people, which names them after the run. Tracks with one name are one person."""

import logging
import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from emocore.errors import UsageError
from emocore.media.boxes import CORNERS, NAME_ALIASES, box_in
from emocore.media.by_file import FILE_ALIASES, ByFile
from emocore.media.tables import TableRow, read_table, spelling_key
from emocore.results.record import Box, Person, Record, Result

Who = int | str  # a person's name, or the id of someone who has none
logger = logging.getLogger(__name__)
_ALIASES: dict[str, Sequence[str]] = {**FILE_ALIASES, **NAME_ALIASES, "id": ("ids", "track", "track_id", "track id")}
_ALIASES |= dict.fromkeys(("seat", *CORNERS), ())
_WANTED = "file, name, and either id or x1, y1, x2, y2"
_EMPTY = ("", "na", "n/a", "nan", "-")  # as R, pandas and people leave a cell
_ID = re.compile(r"#?0*([1-9]\d{0,8})")


def title_of(who: Who) -> str:
    return who if isinstance(who, str) else f"id {who}"


def people_in(result: Result) -> dict[Who, Person]:
    """By name, or by id. A name that two share in one frame, as `--boxes` allows, tells neither apart."""
    names = [person.name for person in result.people if person.name]
    shared = {name for name, count in Counter(names).items() if count > 1} if len(set(names)) < len(names) else ()
    return {one.name if one.name and one.name not in shared else one.id: one for one in result.people}


@dataclass(frozen=True)
class Entry:
    """One id or seat, and its name."""

    row: TableRow
    name: str
    id: int | None = None
    seat: Box | None = None


class People:
    """A table with `file`, `name`, and in each row either an `id` or a seat, `x1,y1,x2,y2`.

    Raises:
        UsageError: The table cannot be read, or a row is wrong.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        rows = read_table(self.path, ("name",), _ALIASES, _WANTED)
        if not rows:
            raise UsageError(f"{path} has no people below its header.")
        columns = rows[0].cells.keys()
        if not ("id" in columns or "seat" in columns or columns >= set(CORNERS)):
            raise UsageError(f"{path} needs the columns {_WANTED}.")
        self.note_columns = [name for name in columns if name and name not in _ALIASES]
        self._files: ByFile[Entry] = ByFile()
        self._first_source: dict[str, str] = {}  # of each file that the table names people of by id
        spelt: dict[str, str] = {}
        for row in rows:
            name = row.words("name")
            if name and row.cells["name"] != "NA":
                for entry in _entries(row, spelt.setdefault(spelling_key(name), name)):
                    self._files.add(row, entry)
        if not spelt:
            raise UsageError(f"{path} has no names. Fill in its column `name`.")

    def names_of(self, source: str) -> list[str]:
        """Those whom the table expects in a file, in its order."""
        return list(dict.fromkeys(entry.name for entry in self.entries_of(source)))

    def notes_of(self, source: str, name: str) -> dict[str, str]:
        """The other cells of a person's rows."""
        rows = [entry.row for entry in self.entries_of(source) if entry.name == name]
        notes: dict[str, dict[str, str]] = {column: {} for column in self.note_columns}
        for row, (column, texts) in product(rows, notes.items()):
            texts.setdefault(spelling_key(row.words(column)), row.words(column))
        return {column: "; ".join(filter(None, texts.values())) for column, texts in notes.items()}

    def named(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records, with `name` set on each person whom the table takes. Ids stay as they are.

        Raises:
            UsageError: The table contradicts itself, or is about other files.
        """
        files: dict[str, _Namer] = {}
        for record in records:
            if record.source not in files:
                files[record.source] = _Namer(self.entries_of(record.source))
            yield files[record.source].named(record) if isinstance(record, Result) else record
        if files:
            self._report(files)

    def entries_of(self, source: str) -> list[Entry]:
        """The ids and seats of a file, in the table's order. The rows that give most of its path are the ones."""
        listed = self._files.of(source)
        depth = max((file.count("/") for file in listed), default=0)
        # What is the whole path of an earlier file is not the ending of this one's.
        others = [
            file
            for file in listed
            if (first := self._first_source.get(file)) and source != first and Path(first) == Path(file)
        ]
        listed = {file: entries for file, entries in listed.items() if file.count("/") == depth and file not in others}
        for file, entries in listed.items():
            by_id = next((entry for entry in entries if entry.id), None)
            if by_id and (first := self._first_source.setdefault(file, source)) != source:
                step = "Give more of its path." if file else "Add a column `file`."
                raise by_id.row.error(f"an id holds within one file, but this fits both {first} and {source}. {step}")
        return sorted((entry for entries in listed.values() for entry in entries), key=lambda entry: entry.row.line)

    def _report(self, files: Mapping[str, _Namer]) -> None:
        self._files.check_matches(self.path, next(iter(files)))
        for source, namer in files.items():
            for entry in namer.unused:
                cause = f"there is no id {entry.id}" if entry.id else "nobody's box is centred in this seat"
                logger.warning("%s, line %d: %s in %s.", self.path, entry.row.line, cause, source)
            for name, frames in namer.doubled.items():
                logger.warning(
                    "%s: two tracks named %s are both in %d frames of %s, where only one of them counts. "
                    "If they are two people, give them two names.",
                    *(self.path, name, frames, source),
                )


class _Namer:
    """Names the people of one file, frame by frame. An id overrules a seat."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._by_id: dict[int, str] = {}
        self._seats = [(entry.seat, entry.name) for entry in entries if entry.seat]
        seated: dict[Box, str] = {}
        for entry in entries:
            given = self._by_id.setdefault(entry.id, entry.name) if entry.id else entry.name
            given = seated.setdefault(entry.seat, entry.name) if entry.seat else given
            if given != entry.name:
                what = f"id {entry.id}" if entry.id else "this seat"
                raise entry.row.error(f"{what} is named both {given} and {entry.name}. Keep one of the rows.")
        self._holders: dict[str, int] = {}  # the track that last had each name
        self._used: set[int | Box] = set()
        self._has_frames = False
        self.doubled: Counter[str] = Counter()  # frames in which two tracks had one name

    @property
    def unused(self) -> list[Entry]:
        return [entry for entry in self._entries if self._has_frames and (entry.id or entry.seat) not in self._used]

    def named(self, result: Result) -> Result:
        self._has_frames = True
        names, doubles = self._names_by_id(result.people)
        names |= self._names_by_seat([one for one in result.people if one.id not in self._by_id], set(names.values()))
        if not names:
            return result
        self._holders |= {name: number for number, name in names.items()}
        people = [
            person.model_copy(update={"name": names[person.id]}) if person.id in names else person
            for person in result.people
            if person.id not in doubles
        ]
        return result.model_copy(update={"people": people})

    def _names_by_id(self, people: Sequence[Person]) -> tuple[dict[int, str], set[int]]:
        """And the tracks that show someone a second time, whose time must not count twice."""
        listed = [person for person in people if person.id in self._by_id]
        self._used.update(person.id for person in listed)
        holders: dict[str, int] = {}
        for person in sorted(
            listed, key=lambda one: (not one.scores, self._holders.get(self._by_id[one.id]) != one.id)
        ):
            holders.setdefault(self._by_id[person.id], person.id)
        doubles = {person.id for person in listed} - set(holders.values())
        self.doubled.update({self._by_id[number] for number in doubles})
        return {number: name for name, number in holders.items()}, doubles

    def _names_by_seat(self, people: Sequence[Person], taken: set[str]) -> dict[int, str]:
        """Whoever had the seat keeps it while another passes through. Otherwise it takes the nearest to its middle."""
        claims = [
            (self._holders.get(name) != person.id, off_centre, person.id, name, seat)
            for seat, name in self._seats
            for person in people
            if (off_centre := _off_centre(person.box, seat)) is not None
        ]
        names: dict[int, str] = {}
        for *_, number, name, seat in sorted(claims):
            if number not in names and name not in taken:
                names[number] = name
                taken.add(name)
                self._used.add(seat)
        return names


def _off_centre(box: Box, seat: Box) -> float | None:
    """How far the box's centre is from the seat's, in seats; None if it is outside."""
    across = ((box[0] + box[2]) / 2 - seat[0]) / (seat[2] - seat[0])
    down = ((box[1] + box[3]) / 2 - seat[1]) / (seat[3] - seat[1])
    return math.hypot(across - 0.5, down - 0.5) if 0 <= across < 1 and 0 <= down < 1 else None


def _entries(row: TableRow, name: str) -> list[Entry]:
    filled = {column for column in ("id", "seat", *CORNERS) if row.cells.get(column, "").lower() not in _EMPTY}
    if not filled:
        raise row.error(f"{name} needs an id, or a seat as x1, y1, x2, y2.")
    if "id" not in filled:
        return [Entry(row, name, seat=_seat(row, filled))]
    if len(filled) > 1:
        raise row.error(f"{name} has both an id and a seat. Keep one, or give each a row.")
    # A column with empty cells comes back from pandas or a spreadsheet as 1.0 or 1,00.
    typed = re.split(r"[\s,;+&/]+", re.sub(r"^(\d+)[.,]0+$", r"\1", row.cells["id"]))
    found = [_ID.fullmatch(text) for text in typed if text not in ("", "and")]
    if not (found and all(found)):
        raise row.error(f"id should be a number from the results, such as 2 or 2 5 6, not '{row.cells['id']}'.")
    return [Entry(row, name, id=int(match[1])) for match in found if match]


def _seat(row: TableRow, filled: set[str]) -> Box:
    corners = re.findall(r"[^\s,;()\[\]]+", row.cells["seat"]) if filled == {"seat"} else []
    if len(corners) == len(CORNERS):
        row = TableRow(row.path, row.line, dict(zip(CORNERS, corners, strict=True)))
    elif not filled >= set(CORNERS):
        raise row.error("a seat needs four numbers: x1, y1, x2, y2.")
    seat = box_in(row)
    if max(seat) <= 1:
        raise row.error("the seat looks like fractions of the picture. Give it in pixels.")
    return seat
