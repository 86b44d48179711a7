"""Single frames as the page holds them: JSON text, which takes little memory and is parsed only when looked at."""

import math
from collections.abc import Collection, Sequence
from typing import Any

from pydantic_core import to_json

from emocore.results.record import Person, Result

Timed = list[tuple[float, str]]  # in order of time

_MOST_CATEGORIES = 4
_UNSHOWN: dict[str, Any] = {
    "others": True,
    "modalities": {"__all__": {"details"}},
    "reasons": {"prior": True, "modalities": {"__all__": {"contribution"}}},
}
_MOST_SKETCHED_CHARACTERS = 2_000_000
_UNSEEN_SHIFT = 0.03  # of a box's shorter side


def json_text(value: Any) -> str:
    return to_json(value, inf_nan_mode="null").decode()


def moment(result: Result) -> str:
    frame = result.model_dump(exclude={"people": True, "group": {"tags"}, "scene": {"scores", "sentiments"}})
    return json_text(frame | {"people": [_in_full(person) for person in result.people]})


def glimpse(result: Result, ids: Collection[int]) -> str:
    """With the details of only some people."""
    people = [_in_full(person) if person.id in ids else _in_brief(person) for person in result.people]
    return json_text(result.model_dump(include={"frame", "time_s", "width", "height"}) | {"people": people})


def is_flagged(person: Person) -> bool:
    return bool(person.anomaly and person.anomaly.flagged)


def _in_full(person: Person) -> dict[str, Any]:
    strongest = sorted((person.categories or {}).items(), key=lambda pair: -pair[1])[:_MOST_CATEGORIES]
    return person.model_dump(exclude=_UNSHOWN, exclude_none=True) | {"categories": dict(strongest)}


def _in_brief(person: Person) -> dict[str, Any]:
    return person.model_dump(include={"id", "name", "box", "emotion", "anomaly"}, exclude_none=True)


class Sketches:
    """The boxes of every frame that looks different from the last one kept, so that they can follow a long video."""

    def __init__(self) -> None:
        self.timed: Timed = []
        self._last: Sequence[Person] | None = None
        self._characters = 0
        self._step_s = 0.0

    def add(self, time_s: float, people: Sequence[Person]) -> None:
        if (
            self._last is not None
            and len(people) == len(self._last)
            and all(map(_look_alike, people, self._last, strict=True))
        ):
            return
        text = json_text(
            [[one.id, one.name, one.emotion, int(is_flagged(one)), *map(round, one.box)] for one in people]
        )
        if self._step_s and self.timed[-1][0] // self._step_s == time_s // self._step_s:
            self._characters -= len(self.timed.pop()[1])
        self.timed.append((time_s, text))
        self._last, self._characters = people, self._characters + len(text)
        if self._characters > _MOST_SKETCHED_CHARACTERS:
            self._step_s = max(2 * self._step_s, _coarser_step_s(self.timed))
            self.timed = _last_of_each(self.timed, self._step_s)
            self._characters = sum(len(text) for _, text in self.timed)


def thinned_sketches(timed: Timed) -> Timed:
    """About half of them."""
    return _last_of_each(timed, _coarser_step_s(timed))


def _coarser_step_s(timed: Timed) -> float:
    return 2.0 ** math.ceil(math.log2(max(3 * (timed[-1][0] - timed[0][0]) / len(timed), 1e-3)))


def _last_of_each(timed: Timed, step_s: float) -> Timed:
    """The last, since a sketch may then stand for minutes in which nothing changes."""
    return list({one[0] // step_s: one for one in timed}.values())


def _look_alike(now: Person, then: Person) -> bool:
    if (now.id, now.name, now.emotion, is_flagged(now)) != (then.id, then.name, then.emotion, is_flagged(then)):
        return False
    shift = _UNSEEN_SHIFT * min(then.box[2] - then.box[0], then.box[3] - then.box[1])
    return all(abs(one - other) <= shift for one, other in zip(now.box, then.box, strict=True))
