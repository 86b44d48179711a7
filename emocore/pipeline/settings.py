"""Everything that configures a pipeline: from keywords, a YAML file or `PLUGIN.KEY=VALUE` assignments."""

import os
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from emocore.errors import UsageError, unknown_name
from emocore.files import expanded
from emocore.media.tables import read_text
from emocore.pipeline.typed_yaml import parsed

_SHORT = reprlib.Repr()
_SHORT.maxlevel, _SHORT.maxstring, _SHORT.maxother = 2, 200, 200


class Settings(BaseModel):
    """What is left unset comes from the preset."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    preset: str = "default"
    modalities: list[str] | None = Field(default=None, min_length=1)
    fusion: str | None = None
    explainers: list[str] | None = None
    model: Path | None = None  # a folder that `emocore train` wrote
    providers: list[str] = []  # these replace the default providers of their cues
    options: dict[str, dict[str, Any]] = {}  # by component name
    face_crops: bool = False
    fps: float | None = Field(default=None, gt=0)
    smoothing_s: float = Field(default=0.25, ge=0)
    device: str = "auto"
    threads: int | None = Field(default=None, ge=1)
    batch_size: int | None = Field(default=None, ge=1)
    models_dir: Path | None = None

    @field_validator("modalities", "explainers", "providers", mode="before")
    @classmethod
    def _names(cls, value: Any) -> Any:
        names = value.split(",") if isinstance(value, str) else value
        if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
            return list(dict.fromkeys(name.strip() for name in names if name.strip()))
        return value

    @field_validator("model", "models_dir")
    @classmethod
    def _folder(cls, folder: Path | None) -> Path | None:
        if folder and "\0" in str(expanded(folder)):
            raise UsageError("a path cannot hold \\0. Put a Windows path in single quotes.")
        return folder


def validated[M: BaseModel](model: type[M], values: dict[str, Any], owner: str = "") -> M:
    """Build settings or a component's options, with errors that point at the key."""
    prefix = f"{owner}." if owner else ""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = prefix + ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            raise unknown_name("option", key, [prefix + name for name in model.model_fields]) from None
        if isinstance(own := first.get("ctx", {}).get("error"), UsageError):
            raise UsageError(f"{key}: {own}") from None
        raise UsageError(f"{key}: {first['msg']} (got {_SHORT.repr(first['input'])}).") from None


def read_config(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Keyword arguments for `Pipeline`. Folders in the file are relative to the file."""
    path = Path(path)
    values = parsed(read_text(path).expandtabs(4).replace("\N{NO-BREAK SPACE}", " "), str(path)) or {}
    if not isinstance(values, dict):
        raise UsageError(f"{path} should hold `key: value` lines, such as `modalities: [face, posture]`.")
    try:
        settings = validated(Settings, {key: value for key, value in values.items() if value is not None})
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    given = settings.model_dump(exclude_unset=True)
    return {key: path.parent / value.expanduser() if isinstance(value, Path) else value for key, value in given.items()}


def assignment(text: str) -> dict[str, Any]:
    """`face.threshold=0.6` as settings."""
    key, equals, typed = text.partition("=")
    if not equals or "." not in key:
        raise UsageError(f"--set takes PLUGIN.KEY=VALUE, such as face.threshold=0.6, not '{text}'.")
    value = parsed(typed, f"--set {key}")
    for part in reversed(["options", *key.strip().split(".")]):
        value = {part: value}
    return value


def merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win, key by key, at any depth."""
    joined: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both_nest = isinstance(value, Mapping) and isinstance(joined.get(key), Mapping)
            joined[key] = merged(joined[key], value) if both_nest else value
    return joined
