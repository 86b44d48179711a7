"""Making what an earlier release stored look like that of today."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from emocore.core.measures import Measure
from emocore.results.record import Record, Result

_HEAD = ("yaw", "pitch", "roll")
_TURNS = {"yaw": "How far the head is turned to the picture's right.", "pitch": "How far the head is raised."}


def upgraded(record: Record) -> Record:
    """0.2.0 held the head's pose once: in JSON as `details`, and in tables in the columns that are now `values`."""
    for person in record.people if isinstance(record, Result) else ():
        if not (face := person.modalities.get("face")):
            continue
        if face.values is None and isinstance(head := face.details.get("head"), dict):
            face.values = {name: head[name] for name in _HEAD if isinstance(head.get(name), float)} or None
        elif face.values and "head" not in face.details and face.values.keys() == set(_HEAD):
            face.details["head"] = dict(face.values)
    return record


def upgraded_measures(declared: Mapping[str, Measure], modalities: Sequence[str]) -> dict[str, Measure]:
    """Earlier runs did not declare from what angle a face is read badly, and 0.2.0 declared no measures at all."""
    measures = dict(declared)
    for name, meaning in _TURNS.items() if "face" in modalities else ():
        turn = measures.get(column := f"face_{name}") or Measure(name, meaning, unit="degrees", smoothed=False)
        if column in declared or not declared:
            measures[column] = replace(turn, reliable=turn.reliable or (-45, 45))
    return measures
