"""The numbers that a component declares, and the columns that hold them."""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from emocore.labels import DIMENSIONS
from emocore.results.record import Person

VALUE = "value_"
ON = 0.5  # a state or an event is on from this value up
_MODALITY_FIELDS = {"emotion", "absent", "weight", *DIMENSIONS}


@dataclass(frozen=True)
class Measure:
    """A number that a component reports for each person. Give it a unit, a range or both.

    Args:
        name: Its key in `values`.
        meaning: One line for the reader of the results.
        unit: Such as "degrees".
        range: The lowest and the highest value. One outside it fails the input.
        smoothed: Whether a modality's values are averaged over `smoothing_s` in video, as its scores are.
            Turn it off for counts, events such as a blink, and angles that wrap round.
        kind: What summaries make of it. A "level" is an amount. A "state", such as speech, is on or off, and its share
            of the time is given. An "event", such as a blink, is briefly on, and its onsets are counted.
            Both run from 0 to 1 and are on from 0.5 up. An event is never smoothed.
        disturbs: Whether a state, while it is on, disturbs the person's other readings, so that summaries may leave
            that time out.
        reliable: The values between which the person's other readings can be trusted. The quality report gives the
            share of the time outside them.
    """

    name: str
    meaning: str
    _: KW_ONLY
    unit: str = ""
    range: tuple[float, float] | None = None
    smoothed: bool = True
    kind: Literal["level", "state", "event"] = "level"
    disturbs: bool = False
    reliable: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if not (self.name and self.meaning and (self.unit or self.range)):
            raise ValueError(f"the measure '{self.name}' needs a name, a meaning, and a unit or a range")
        for what, ends in (("range", self.range), ("reliable range", self.reliable)):
            if ends and not (len(ends) == 2 and -math.inf < ends[0] <= ends[1] < math.inf):
                raise ValueError(f"the {what} of the measure '{self.name}' must be two finite numbers, the lower first")
        if self.kind not in ("level", "state", "event"):
            raise ValueError(f"the kind of the measure '{self.name}' must be level, state or event")
        if self.kind != "level" and tuple(self.range or ()) != (0, 1):
            raise ValueError(f"the {self.kind} '{self.name}' must have the range (0, 1)")
        if self.disturbs and self.kind != "state":
            raise ValueError(f"the measure '{self.name}' disturbs others, so its kind must be state")
        if self.kind == "event":
            object.__setattr__(self, "smoothed", False)


def column_of(modality: str | None, name: str) -> str:
    """MODALITY_NAME, or value_NAME for one of the person's own values."""
    if modality is None:
        return VALUE + name
    # Users name their ratings, and one called "weight" must not land in the column of the modality's vote.
    is_taken = name in _MODALITY_FIELDS or name.startswith(("score_", VALUE))
    return f"{modality}_{VALUE * is_taken}{name}"


def values_of(person: Person) -> Iterator[tuple[str | None, str, float]]:
    """Each value of a person, with the modality that measured it, if one did, and its name."""
    for name, value in (person.values or {}).items():
        yield None, name, value
    for modality, reading in person.modalities.items():
        for name, value in (reading.values or {}).items():
            yield modality, name, value
