"""Making a record that an earlier release stored look like one of today."""

from emocore.results.record import Record, Result

_HEAD = ("yaw", "pitch", "roll")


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
