"""Records as tidy rows, one per person and frame, and back. Whatever has no column of its own is kept in `more`."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from emocore.labels import CATEGORIES, DIMENSIONS, EMOTIONS, GROUP_LABELS
from emocore.results.record import SCHEMA_VERSION, Cells, Failure, Record, Result

_CORNERS = ("x1", "y1", "x2", "y2")
_BOXES = ("box", "face_box")
_WORD_SEPARATOR = ";"


class Column(NamedTuple):
    name: str
    kind: type  # str, int, float, bool, or list for words that share a cell
    default: Any = None  # what the record means by leaving the field out


Tree = Mapping[str, "Column | Tree"]  # in the shape of the record


def _numbers(prefix: str, keys: Iterable[str]) -> dict[str, Column]:
    return {key: Column(prefix + key, float) for key in keys}


def _plain(prefix: str = "", **kinds: type) -> dict[str, Column]:
    return {key: Column(prefix + key, kind) for key, kind in kinds.items()}


_FRAME_FIRST = _plain(source=str, frame=int, time_s=float, people=int)
_FRAME_LAST: Tree = {
    "group": {**_plain("group_", label=str), "scores": _numbers("group_score_", GROUP_LABELS)},
    "scene": _plain("scene_", place=str, attributes=list, pairs=list),
    **_plain(width=int, height=int, dropped=int, error=str),
    "schema": Column("schema", int, SCHEMA_VERSION),
}
_DETAILS: Mapping[str, Tree] = {"face": {"head": _numbers("face_", ("yaw", "pitch", "roll"))}}


def _modality(name: str, labels: Sequence[str]) -> Tree:
    return {
        **_plain(f"{name}_", emotion=str, absent=str),
        "weight": Column(f"{name}_weight", float, 0.0),
        "scores": _numbers(f"{name}_score_", labels),
        **_numbers(f"{name}_", DIMENSIONS),
        "details": _DETAILS.get(name, {}),
    }


@dataclass(frozen=True)
class Layout:
    """The columns of a run. They follow from its labels and modalities, never from what is in the pictures."""

    labels: tuple[str, ...]
    modalities: Mapping[str, tuple[str, ...]]  # each one's labels
    values: tuple[str, ...] = ()  # a trained model's ratings and tags

    @classmethod
    def of_header(cls, names: Sequence[str]) -> "Layout":
        def after(prefix: str) -> tuple[str, ...]:
            return tuple(name.removeprefix(prefix) for name in names if name.startswith(prefix))

        stems = [name.removesuffix("_absent") for name in names if name.endswith("_absent")]
        modalities = {stem: after(f"{stem}_score_") for stem in stems if f"{stem}_weight" in names}
        return cls(after("score_"), modalities, after("value_"))

    @classmethod
    def of_records(cls, records: Iterable[Record]) -> "Layout":
        labels: dict[str, float] = {}
        values: dict[str, float] = {}
        modalities: dict[str, dict[str, float]] = {}
        for person in (person for record in records if isinstance(record, Result) for person in record.people):
            labels.update(person.scores or {})
            values.update(person.values or {})
            for name, reading in person.modalities.items():
                modalities.setdefault(name, {}).update(reading.scores or {})
        own_labels = {name: tuple(scores) for name, scores in modalities.items()}
        return cls(tuple(labels) or EMOTIONS, own_labels, tuple(values))

    @cached_property
    def columns(self) -> dict[str, type]:
        """Each column's name and the type of its cells."""
        found = [column for tree in (_FRAME_FIRST, self._person, _FRAME_LAST) for column in _leaves(tree)]
        return {column.name: str if column.kind is list else column.kind for column in found} | {"more": str}

    def rows(self, record: Record) -> Iterator[Cells]:
        """One row per person; one without a person for an empty frame or a failed input."""
        frame = record.model_dump(mode="json", exclude_defaults=True)
        people = frame.get("people")
        frame["people"] = None if people is None else len(people)
        shared = _take(self._frame, frame)
        for person in people or [{}]:
            person.update({key: dict(zip(_CORNERS, person[key], strict=True)) for key in _BOXES if key in person})
            cells = shared | _take(self._person, person)
            if rest := {key: part for key, part in (("frame", frame), ("person", person)) if part}:
                cells["more"] = json.dumps(rest, ensure_ascii=False, separators=(",", ":"))
            yield cells

    def record(self, rows: Sequence[Cells]) -> Record:
        """The inverse of `rows`."""
        rests = [json.loads(cells.get("more") or "{}") for cells in rows]
        frame = _put(self._frame, rows[0], rests[0].get("frame", {}))
        if "error" in frame:
            return Failure.model_validate(frame)
        people = [_put(self._person, cells, rest.get("person", {})) for cells, rest in zip(rows, rests, strict=True)]
        for person in people:
            person.update({key: list(person[key].values()) for key in _BOXES if key in person})
        return Result.model_validate({"time_s": None, **frame, "people": list(filter(None, people))})

    @cached_property
    def _frame(self) -> Tree:
        return {**_FRAME_FIRST, **_FRAME_LAST}

    @cached_property
    def _person(self) -> Tree:
        return {
            **_plain(id=int, emotion=str),
            "scores": _numbers("score_", self.labels),
            "values": _numbers("value_", self.values),
            **_numbers("", DIMENSIONS),
            "box": _numbers("", _CORNERS),
            "face_box": _numbers("face_", _CORNERS),
            "modalities": {name: _modality(name, labels) for name, labels in self.modalities.items()},
            "categories": _numbers("category_", CATEGORIES),
            "anomaly": _plain("anomaly_", flagged=bool, score=float),
            **_plain(explanation=str),
        }


def _leaves(tree: Tree) -> Iterator[Column]:
    for node in tree.values():
        yield from [node] if isinstance(node, Column) else _leaves(node)


def _take(tree: Tree, part: dict[str, Any]) -> Cells:
    """Move what has a column out of `part`."""
    cells: Cells = {}
    for key, node in tree.items():
        if isinstance(node, Column):
            value = part.get(key, node.default)
            if value is None:
                part.pop(key, None)
            elif (cell := _cell(node.kind, value)) is not None:
                cells[node.name] = cell
                part.pop(key, None)
        elif isinstance(inner := part.get(key), dict) and (found := _take(node, inner)):
            cells.update(found)
            if not inner:
                del part[key]
    return cells


def _cell(kind: type, value: Any) -> Any:
    """None for a value that would not come back from such a column as it went in."""
    if kind is list and isinstance(value, list):
        joined = _WORD_SEPARATOR.join(map(str, value))
        return joined if joined and joined.split(_WORD_SEPARATOR) == value else None
    return value if type(value) is kind and value != "" else None


def _put(tree: Tree, cells: Cells, part: dict[str, Any]) -> dict[str, Any]:
    """Move cells back into `part`."""
    for key, node in tree.items():
        if not isinstance(node, Column):
            if inner := _put(node, cells, part.get(key) or {}):
                part[key] = inner
        elif (cell := cells.get(node.name)) is not None:
            part[key] = cell.split(_WORD_SEPARATOR) if node.kind is list else cell
    return part
