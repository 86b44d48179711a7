"""What a request may choose, and plain words for what is wrong with one."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.datastructures import QueryParams

from emocore.errors import UsageError, unknown_name

HOW_TO_UPLOAD = "Send one photo or video as the field `file` of a multipart form: curl -F file=@photo.jpg"


class Choices(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    modalities: list[str] = Field(
        default=[], description="Some of the served modalities, repeated or joined by commas."
    )
    fps: float | None = Field(default=None, gt=0, description="Analyse at most this many frames a second.")
    pictures: bool = Field(default=False, description="Add visual evidence to each person. It is slow.")


class LiveChoices(Choices):
    source: str = Field(default="live", min_length=1, max_length=200, description="What the records call the stream.")


def chosen[C: Choices](kind: type[C], query: QueryParams) -> C:
    for name in query:
        if name != "modalities" and len(set(query.getlist(name))) > 1:
            raise UsageError(f"The query parameter `{name}` is given more than once. Keep one.")
    try:
        return kind.model_validate({**query, "modalities": query.getlist("modalities")})
    except ValidationError as error:
        problems = [{**one, "loc": ("query", *one["loc"])} for one in error.errors()]
        raise UsageError(in_words(problems, kind)) from None


def in_words(problems: Iterable[Mapping[str, Any]], kind: type[Choices] = Choices) -> str:
    """Pydantic's errors, without the values that it saw: those are Python's objects, not what the client sent."""
    sentences, is_about_form = [], False
    for problem in problems:
        place, name = problem["loc"][0], str(problem["loc"][-1])
        is_unknown, is_about_form = problem["type"] == "extra_forbidden", is_about_form or place == "body"
        if place != "body":
            wrong = f"The query parameter `{name}` is wrong: {problem['msg'].replace('Input', 'it', 1)}."
            sentences.append(str(unknown_name("query parameter", name, kind.model_fields)) if is_unknown else wrong)
        elif is_unknown:
            is_choice = name in kind.model_fields
            sentences.append(f"`{name}` belongs in the URL's query." if is_choice else f"There is no field `{name}`.")
        else:
            sentences.append("No file was sent.")
    return " ".join([*dict.fromkeys(sentences), *[HOW_TO_UPLOAD] * is_about_form])
