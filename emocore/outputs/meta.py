"""FILE.meta.json: what made a result."""

import platform
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from emocore.core.catalog import DISTRIBUTION
from emocore.core.measures import Measure
from emocore.media.facts import Media
from emocore.outputs.upgrade import upgraded_measures
from emocore.results.record import SCHEMA_VERSION, Part

if TYPE_CHECKING:
    from emocore.pipeline.pipeline import Pipeline

_LIBRARIES = ("numpy", "av", "pillow", "opencv-python-headless", "onnxruntime", "ai-edge-litert", "torch")
_ONLY_SPEED = {"device", "threads", "batch_size", "models_dir"}
_RESOLVED = {"preset", "options"}  # they reach the record as the components and options that they chose


class Meta(Part):
    schema_version: int = Field(default=SCHEMA_VERSION, alias="schema")
    versions: dict[str, str] = Field(description="Of emocore, the packages of its plugins, Python and the libraries.")
    device: str
    settings: dict[str, Any]
    options: dict[str, dict[str, Any]] = Field(description="Every option of every component, defaults included.")
    models: dict[str, str] = Field(description="SHA-256 of each model's weights.")
    measures: dict[str, Measure] = Field(default={}, description="What the components declare, by column.")
    inputs: dict[str, int | None] = Field(description="Each input's size in bytes.")
    media: dict[str, Media] = Field(default={}, description="Each file's fingerprint, and a video's length.")
    started: list[str] = Field(description="When the run began, and each time that it was resumed.")
    finished_bytes: int | None = Field(default=None, description="The file's size, once every input is done.")

    @classmethod
    def of(cls, pipeline: Pipeline, inputs: dict[str, int | None], **settings: Any) -> Meta:
        assembly = pipeline.assembly
        versions = {"emocore": version(DISTRIBUTION), "python": platform.python_version()}
        for name in assembly.components:
            package, _, release = pipeline.catalog.entry(name).origin.partition(" ")
            versions |= {} if package == DISTRIBUTION else {package: release}
        for library in _LIBRARIES:
            with suppress(PackageNotFoundError):  # another distribution may supply it
                versions[library] = version(library)
        chosen = {
            "modalities": list(assembly.modalities),
            "fusion": assembly.fusion_name,
            "explainers": list(assembly.explainers),
            "providers": sorted(assembly.providers),
            "labels": list(assembly.labels),
        }
        return cls(
            versions=versions,
            device=pipeline.resources.device,
            settings=pipeline.settings.model_dump(mode="json", exclude=_ONLY_SPEED | _RESOLVED) | chosen | settings,
            options={name: part.options.model_dump(mode="json") for name, part in assembly.components.items()},
            models=dict(pipeline.resources.digests),
            measures=assembly.measures,
            inputs=inputs,
            started=[datetime.now(UTC).isoformat(timespec="seconds")],
        )

    def changes_since(self, earlier: Meta) -> list[str]:
        """Whatever would make the two runs' records differ, in words."""
        changes = _changes(earlier.settings, self.settings, "")
        for name in self.options.keys() & earlier.options.keys():
            changes += _changes(earlier.options[name], self.options[name], f"{name}.")
        if not changes and sorted(self.models.values()) != sorted(earlier.models.values()):
            names = sorted({name for name, _ in self.models.items() ^ earlier.models.items()})
            changes.append(f"the weights of {', '.join(names)} are not the same")
        return changes


def _changes(before: dict[str, Any], now: dict[str, Any], prefix: str) -> list[str]:
    def words(value: Any) -> str:
        return ",".join(map(str, value)) or "none" if isinstance(value, list) else "unset" if value is None else value

    keys = [key for key in now if key in before and before[key] != now[key]]
    return [f"{prefix}{key} was {words(before[key])} and is now {words(now[key])}" for key in keys]


def meta_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.meta.json")


def read_meta(output: Path) -> Meta | None:
    """None if the output has no usable record of its making, which no reader requires."""
    try:
        return Meta.model_validate_json(meta_path(output).read_bytes())
    except OSError, ValueError:
        return None


def recorded_media(*outputs: Path) -> dict[str, Media]:
    """By source, as far as the outputs' meta files tell."""
    return {source: one for meta in map(read_meta, outputs) if meta for source, one in meta.media.items()}


def declared_measures(*outputs: Path) -> dict[str, Measure]:
    """By column, as far as the outputs' meta files tell."""
    metas = filter(None, map(read_meta, outputs))
    declared = (upgraded_measures(meta.measures, meta.settings.get("modalities", [])) for meta in metas)
    return {column: one for measures in declared for column, one in measures.items()}
