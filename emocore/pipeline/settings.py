"""Everything that configures a pipeline."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from emocore.errors import UsageError, unknown_name

M = TypeVar("M", bound=BaseModel)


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


def validated(model: type[M], values: dict[str, Any], owner: str = "") -> M:
    """Build settings or a component's options, with errors that point at the key."""
    prefix = f"{owner}." if owner else ""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = prefix + ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            raise unknown_name("option", key, [prefix + name for name in model.model_fields]) from None
        raise UsageError(f"{key}: {first['msg']} (got {first['input']!r}).") from None
