"""Single frames, cut down to what the viewer shows."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import to_json

from emocore.results.record import Person, Result

_MOST_CATEGORIES = 4
_UNSHOWN: dict[str, Any] = {
    "others": True,
    "modalities": {"__all__": {"details"}},
    "reasons": {"prior": True, "modalities": {"__all__": {"contribution"}}},
}


def json_text(value: Any) -> str:
    return to_json(value, inf_nan_mode="null").decode()


def moment(result: Result, people: Sequence[Person] | None = None) -> str:
    """As JSON text, which takes little memory here and is parsed in the browser only when it is looked at."""
    frame = result.model_dump(exclude={"people": True, "group": {"tags"}, "scene": {"scores", "sentiments"}})
    return json_text(frame | {"people": [_shown(person) for person in (result.people if people is None else people)]})


def _shown(person: Person) -> dict[str, Any]:
    strongest = sorted((person.categories or {}).items(), key=lambda pair: -pair[1])[:_MOST_CATEGORIES]
    return person.model_dump(exclude=_UNSHOWN, exclude_none=True) | {"categories": strongest}
