"""Records as tidy rows, one per person and frame, and back. Whatever has no column of its own is kept in `more`."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from emocore.core.measures import VALUE, column_of
from emocore.errors import UsageError
from emocore.labels import CATEGORIES, DIMENSIONS, EMOTIONS, GROUP_LABELS
from emocore.results.record import SCHEMA_VERSION, Cells, Failure, Record, Result

if TYPE_CHECKING:
    from emocore.pipeline.assembly import Assembly

_CORNERS = ("x1", "y1", "x2", "y2")
_BOXES = ("box", "face_box")
_WORD_SEPARATOR = ";"


class Column(NamedTuple):
    name: str
    kind: type  # str, int, float, bool, or list for words that share a cell
    default: Any = None  # what the record means by leaving the field out


Tree = Mapping[str, "Column | Tree"]  # in the shape of the record


class _Branch(NamedTuple):
    """The columns at one place in a tree. Reading goes through a list of these, in half the time of a walk."""

    path: tuple[str, ...]
    columns: list[tuple[str, str]]  # keys in the record, and names
    lists: list[str]  # the keys whose cells hold words


def _numbers(prefix: str, keys: Iterable[str]) -> dict[str, Column]:
    return {key: Column(prefix + key, float) for key in keys}


def _plain(prefix: str = "", **kinds: type) -> dict[str, Column]:
    return {key: Column(prefix + key, kind) for key, kind in kinds.items()}


_FRAME_FIRST = _plain(source=str, frame=int, time_s=float, people=int)
_GROUP: Tree = {**_plain("group_", label=str), "scores": _numbers("group_score_", GROUP_LABELS)}
_FRAME_LAST: Tree = {
    "group": _GROUP,
    "scene": _plain("scene_", place=str, attributes=list, pairs=list),
    **_plain(width=int, height=int, dropped=int, damaged=bool, shot=int, error=str),
    "schema": Column("schema", int, SCHEMA_VERSION),
}
_GROUP_IN_FULL: Tree = {
    **_plain("group_", method=str, absent=str),
    "faces": Column("group_faces", int, 0),
    "face_scores": _numbers("group_face_score_", GROUP_LABELS),
    "scene_scores": _numbers("group_scene_score_", GROUP_LABELS),
    **_plain("group_", explanation=str),
}
# The fields that take many columns, and so get them only where an explainer writes them; each with one of its columns.
_WIDE_FIELDS = {"others": "others_window_s", "reasons": "reasons_label", "group": "group_method"}


def _modality(name: str, labels: Sequence[str], measures: Sequence[str]) -> Tree:
    return {
        **_plain(f"{name}_", emotion=str, absent=str),
        "weight": Column(f"{name}_weight", float, 0.0),
        "scores": _numbers(f"{name}_score_", labels),
        **_numbers(f"{name}_", DIMENSIONS),
        "values": {measure: Column(column_of(name, measure), float) for measure in measures},
    }


def _others(labels: Sequence[str]) -> Tree:
    def shares(prefix: str) -> Tree:
        return {**_plain(prefix, people=int, emotion=str), "shares": _numbers(f"{prefix}share_", labels)}

    return {"frame": shares("others_frame_"), "window": shares("others_window_"), **_plain("others_", window_s=float)}


def _reasons(labels: Sequence[str], modalities: Iterable[str]) -> Tree:
    def influence(prefix: str) -> Tree:
        without = _plain(prefix, emotion_without=str, score_without=float)
        return {"contribution": _numbers(f"{prefix}contribution_", labels), **without}

    return {
        **_plain("reasons_", label=str, thin=str),
        "prior": _numbers("reasons_prior_", labels),
        "modalities": {name: influence(f"reasons_{name}_") for name in modalities},
    }


@dataclass(frozen=True)
class Layout:
    """The columns of a run. They follow from what its components declare, never from what is in the pictures."""

    labels: tuple[str, ...]
    modalities: Mapping[str, tuple[str, ...]]  # each one's labels
    values: tuple[str, ...] = ()  # the names of a person's own
    measures: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the names of each modality's
    written: frozenset[str] = frozenset()  # the fields that explainers fill in

    @classmethod
    def of(cls, assembly: Assembly) -> Layout:
        return cls(
            assembly.labels,
            {name: modality.labels for name, modality in assembly.modalities.items()},
            tuple(one.name for one in assembly.person_measures),
            {name: tuple(one.name for one in modality.measures) for name, modality in assembly.modalities.items()},
            frozenset(name for explainer in assembly.explainers.values() for name in explainer.writes),
        )

    @classmethod
    def of_header(cls, names: Sequence[str]) -> Layout:
        def after(prefix: str) -> tuple[str, ...]:
            return tuple(name.removeprefix(prefix) for name in names if name.startswith(prefix))

        stems = [name.removesuffix("_absent") for name in names if name.endswith("_absent")]
        modalities = {stem: after(f"{stem}_score_") for stem in stems if f"{stem}_weight" in names}
        written = frozenset(name for name, column in _WIDE_FIELDS.items() if column in names)
        plain = cls(after("score_"), modalities, after(VALUE), {}, written)
        measures: dict[str, tuple[str, ...]] = dict.fromkeys(modalities, ())
        for name in names:
            # The longest fits, since one modality's name may begin another's.
            owner = max((stem for stem in modalities if name.startswith(f"{stem}_")), key=len, default=None)
            if owner and name not in plain.columns:
                measures[owner] += (name.removeprefix(f"{owner}_").removeprefix(VALUE),)
        return replace(plain, measures=measures)

    @classmethod
    def of_records(cls, records: Iterable[Record]) -> Layout:
        labels: dict[str, float] = {}
        values: dict[str, float] = {}
        modalities: dict[str, dict[str, float]] = {}
        measures: dict[str, dict[str, float]] = {}
        written: set[str] = set()
        for result in (record for record in records if isinstance(record, Result)):
            for part in (result, *result.people):
                written.update(name for name in _WIDE_FIELDS if vars(part).get(name))
            for person in result.people:
                labels.update(person.scores or {})
                values.update(person.values or {})
                for name, reading in person.modalities.items():
                    modalities.setdefault(name, {}).update(reading.scores or {})
                    measures.setdefault(name, {}).update(reading.values or {})
        own_labels, own_measures = ({name: tuple(keys) for name, keys in one.items()} for one in (modalities, measures))
        return cls(tuple(labels) or EMOTIONS, own_labels, tuple(values), own_measures, frozenset(written))

    @cached_property
    def columns(self) -> dict[str, type]:
        """Each column's name and the type of its cells."""
        trees = (_FRAME_FIRST, self._person, self._frame_last)
        found = [column for tree in trees for column in _leaves(tree)]
        name, times = Counter(column.name for column in found).most_common(1)[0]
        if times > 1:
            raise UsageError(f"Two outputs would share the column {name}. Rename the measure, or write JSON Lines.")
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
        of_frame, of_person = self._branches
        frame = _put(of_frame, rows[0], rests[0].get("frame", {}))
        if "error" in frame:
            return Failure.model_validate(frame)
        people = [_put(of_person, cells, rest.get("person", {})) for cells, rest in zip(rows, rests, strict=True)]
        for person in people:
            person.update({key: list(person[key].values()) for key in _BOXES if key in person})
            if found := person.get("modalities"):  # those with something in `more` must not jump the queue
                person["modalities"] = {name: found[name] for name in (*self.modalities, *found) if name in found}
        return Result.model_validate({"time_s": None, **frame, "people": list(filter(None, people))})

    @cached_property
    def _branches(self) -> tuple[list[_Branch], list[_Branch]]:
        return list(_branches(self._frame)), list(_branches(self._person))

    @cached_property
    def _frame(self) -> Tree:
        return {**_FRAME_FIRST, **self._frame_last}

    @cached_property
    def _frame_last(self) -> Tree:
        return {**_FRAME_LAST, "group": {**_GROUP, **_GROUP_IN_FULL}} if "group" in self.written else _FRAME_LAST

    @cached_property
    def _person(self) -> Tree:
        return {
            **_plain(id=int, name=str, emotion=str),
            "scores": _numbers("score_", self.labels),
            "values": _numbers(VALUE, self.values),
            **_numbers("", DIMENSIONS),
            "box": _numbers("", _CORNERS),
            "face_box": _numbers("face_", _CORNERS),
            "modalities": {
                name: _modality(name, labels, self.measures.get(name, ())) for name, labels in self.modalities.items()
            },
            "categories": _numbers("category_", CATEGORIES),
            "anomaly": _plain("anomaly_", flagged=bool, score=float),
            **_plain(explanation=str),
            "others": _others(self.labels) if "others" in self.written else {},
            "reasons": _reasons(self.labels, self.modalities) if "reasons" in self.written else {},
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
            if type(value) is float is node.kind:  # most cells, so they take the short way
                cells[node.name] = value
                part.pop(key, None)
            elif value is None:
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


def _branches(tree: Tree, path: tuple[str, ...] = ()) -> Iterator[_Branch]:
    leaves = {key: node for key, node in tree.items() if isinstance(node, Column)}
    lists = [key for key, column in leaves.items() if column.kind is list]
    if leaves:
        yield _Branch(path, [(key, column.name) for key, column in leaves.items()], lists)
    for key, node in tree.items():
        if not isinstance(node, Column):
            yield from _branches(node, (*path, key))


def _put(branches: Sequence[_Branch], cells: Cells, part: dict[str, Any]) -> dict[str, Any]:
    """Move cells back into `part`."""
    for path, columns, lists in branches:
        if found := {key: cell for key, name in columns if (cell := cells.get(name)) is not None}:
            for key in lists:
                if key in found:
                    found[key] = found[key].split(_WORD_SEPARATOR)
            inner = part
            for key in path:
                inner[key] = inner.get(key) or {}
                inner = inner[key]
            inner.update(found)
    return part
