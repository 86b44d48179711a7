"""Tables for people to read. A run's is written as results come, so its widths are settled beforehand."""

import re
import sys
from collections.abc import Mapping, Sequence
from textwrap import wrap

from rich.cells import cell_len

from emocore.core.measures import column_of, values_of
from emocore.media.inputs import Input
from emocore.outputs.tidy import Layout
from emocore.results.record import Failure, Person, Record, Result

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_GAP = "  "
_SPARED_FIRST = ("box", "arousal", "valence", "cues", "score")  # as the terminal narrows
_LONGEST_SOURCE, _LONGEST_NAME = 40, 24
_LEAST_APART_S = 0.5  # between two rows about one person
_NOBODY = "(nobody)"
_UNCLEAR = "(unclear)"


def printable(text: str) -> str:
    """A file's name must not be able to move the cursor."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def clock(time_s: float) -> str:
    minutes, seconds = divmod(round(time_s, 2), 60)
    return (
        f"{minutes:.0f}:{seconds:05.2f}"
        if minutes < 60
        else f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:05.2f}"
    )


def padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def note(text: str | None, width: int) -> str:
    lines = wrap(printable(" ".join((text or "").split())), max(width - 4, 10), break_on_hyphens=False)
    return "".join(f"    {line}\n" for line in lines)


class Table:
    """A row per person in a photo. In video, a row whenever someone appears or their emotion changes."""

    def __init__(self, inputs: Sequence[Input], layout: Layout, width: int | None) -> None:
        sources, labels, modalities = [entry.source for entry in inputs], layout.labels, list(layout.modalities)
        self._width = width or sys.maxsize
        label = max(map(cell_len, (*labels, _UNCLEAR)))
        longest = max(cell_len(printable(source)) for source in (*sources, "source"))
        cues = sum(len(name) + label + 3 for name in modalities[:2]) - 2
        widths = {"source": longest, "time": 8, "id": 3, "emotion": label, "score": 5, "valence": 7, "arousal": 7}
        self._widths = widths | {"box": 19, "cues": cues}
        if named := [cell_len(printable(name)) for entry in inputs for name in entry.names if name]:
            self._widths["id"] = min(max(named), _LONGEST_NAME) + 3
        if all(entry.looks_like_photo for entry in inputs):
            del self._widths["time"]
        if len(modalities) < 2:
            del self._widths["cues"]
        if longest > min(_LONGEST_SOURCE, self._width // 3):
            del self._widths["source"]  # it becomes a heading
        for name in _SPARED_FIRST:
            if sum(self._widths.values()) + len(_GAP) * (len(self._widths) - 1) > self._width:
                self._widths.pop(name, None)
        self._source: str | None = None
        self._shown: dict[int | None, tuple[float, str]] = {}  # by id: when, and as what
        self._frames, self._last_frame = 0, -1

    def head(self) -> str:
        return self._row({name: name for name in self._widths})

    def text(self, records: Sequence[Record]) -> str:
        return "".join(self._record(record) for record in records)

    def tail(self) -> str:
        frames, self._frames, self._last_frame, self._shown = self._frames, 0, -1, {}
        return self._note(f"{frames:,} frames, shown where something changes; -o FILE.csv has them all") * (frames > 1)

    def _record(self, record: Record) -> str:
        text = ""
        if record.source != self._source or isinstance(record, Failure) or record.frame <= self._last_frame:
            text = self.tail()
            if record.source != self._source and "source" not in self._widths:
                text += f"{printable(record.source)}\n"
        self._source = record.source
        if isinstance(record, Failure):
            cause = record.error.removeprefix(f"{record.source}: ")
            return text + self._row({"source": record.source, "emotion": "error"}) + self._note(cause)
        self._frames, self._last_frame = self._frames + 1, record.frame
        return text + (self._photo(record) if record.time_s is None else self._moment(record, record.time_s))

    def _photo(self, result: Result) -> str:
        rows = [self._person(result, person) + self._note(person.explanation) for person in result.people]
        text = "".join(rows) or self._person(result, None)
        if result.group and result.group.label and len(result.people) > 1:
            text += self._note(f"group: {result.group.label}")
        if result.scene and (words := list(filter(None, [result.scene.place, *result.scene.attributes[:3]]))):
            text += self._note(f"scene: {', '.join(words)}")
        return text

    def _moment(self, result: Result, time_s: float) -> str:
        text = ""
        present: dict[int | None, Person | None] = {person.id: person for person in result.people} or {None: None}
        for key, person in present.items():
            shown_s, shown_as = self._shown.get(key, (-_LEAST_APART_S, ""))
            if shown_as != _state(person) and time_s - shown_s >= _LEAST_APART_S:
                self._shown[key] = (time_s, _state(person))
                text += self._person(result, person)
        for key in self._shown.keys() - present.keys():
            if time_s - self._shown[key][0] >= _LEAST_APART_S:
                del self._shown[key]
        return text

    def _person(self, result: Result, person: Person | None) -> str:
        cells = {"source": result.source, "emotion": _state(person)}
        cells["time"] = "" if result.time_s is None else clock(result.time_s)
        if person:
            votes = sorted(person.modalities.items(), key=lambda vote: -vote[1].weight)
            cells |= {
                "id": f"{person.id} {person.name}" if person.name else str(person.id),
                "score": decimal((person.scores or {}).get(person.emotion or ""), 2),
                "valence": decimal(person.valence, 1),
                "arousal": decimal(person.arousal, 1),
                "box": ",".join(f"{side:.0f}" for side in person.box),
                "cues": ", ".join([f"{name} {vote.emotion}" for name, vote in votes if vote.emotion][:2]),
            }
        notes = [_values(person), _absences(person) if result.time_s is None else ""] if person else []
        return self._row(cells) + "".join(map(self._note, notes))

    def _row(self, cells: Mapping[str, str]) -> str:
        texts = (padded(printable(cells.get(name, "")), width) for name, width in self._widths.items())
        return f"{_GAP.join(texts).rstrip()}\n"

    def _note(self, text: str | None) -> str:
        return note(text, self._width)


def _state(person: Person | None) -> str:
    return _NOBODY if person is None else person.emotion or _UNCLEAR


def _values(person: Person) -> str:
    """The person's own, and those of the modalities that have nothing else to show."""
    return ", ".join(
        f"{column_of(modality, name) if modality else name} {value:.2f}"
        for modality, name, value in values_of(person)
        if not (modality and (person.modalities[modality].scores or name in (person.values or {})))
    )


def _absences(person: Person) -> str:
    """Why there is no emotion, where no explanation says so."""
    if person.emotion or person.explanation:
        return ""
    return "; ".join(f"{name}: {reading.absent}" for name, reading in person.modalities.items() if reading.absent)


def decimal(value: float | None, places: int) -> str:
    return "" if value is None else f"{value:.{places}f}"
