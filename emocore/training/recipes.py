"""`emocore train --recipe`: making bundled weights again, from the data that they were made of."""

import os
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from emocore.catalog import DISTRIBUTION
from emocore.errors import UsageError, unknown_name
from emocore.models.store import ModelStore
from emocore.pipeline.pipeline import Pipeline
from emocore.pipeline.settings import M, validated
from emocore.runtime.device import torch_name
from emocore.runtime.resources import Resources
from emocore.training.cache import Cache
from emocore.training.card import recipe_card
from emocore.training.course import Blueprint, Course
from emocore.training.fusing import Lesson
from emocore.training.layouts import read_dataset
from emocore.training.network_fit import NetworkFit
from emocore.training.network_modality import NetworkModality
from emocore.training.preparing import Prepared, prepare
from emocore.training.space import LabelSpace
from emocore.training.stored import Description, Model, Weights, check_destination, write_model

SEED = 0


@dataclass(frozen=True)
class Workshop:
    """What a recipe works with. A package that bundles weights lists its recipes in `recipe.RECIPES`."""

    data: Path
    cache: Cache
    lent: Resources
    folder: Path = Path()
    design: Mapping[str, Any] = field(default_factory=dict)
    made: dict[str, Path] = field(default_factory=dict)

    @property
    def device(self) -> str:
        return torch_name(self.lent.device)

    def resources(self) -> Resources:
        """With the weights made so far in place of the bundled ones."""
        resources = copy(self.lent)
        resources.store, resources.digests = self.lent.store.preferring(dict(self.made)), {}
        return resources

    def pipeline(self, modalities: Sequence[str] | str, **settings: Any) -> Pipeline:
        """Without explainers, and on the bundled weights."""
        settings |= {"device": self.lent.device, "threads": self.lent.threads, "models_dir": self.lent.store.root}
        return Pipeline(modalities, explainers=[], **settings)

    def design_as(self, kind: type[M]) -> M:
        return validated(kind, dict(self.design), "design")

    def path(self, name: str) -> Path:
        """Where to write the weights of that name in the registry."""
        return self.made.setdefault(name, self.folder / next(iter(self.lent.store.registry.model(name).files)))

    def save(self, name: str, arrays: Mapping[str, np.ndarray]) -> None:
        save_file({key: np.ascontiguousarray(values) for key, values in arrays.items()}, self.path(name))

    def course(self, modality: type[NetworkModality], inputs: list[np.ndarray], lesson: Lesson) -> Course:
        """For inputs that come from a table or a simulation."""
        return Course(Blueprint(modality, self.design, self.lent), inputs, lesson, SEED, self.cache)

    def course_on(self, manifest: Path, name: str, **options: Any) -> tuple[Course, Prepared]:
        """As `emocore train --network` would take the manifest."""
        with self.pipeline(name, options={name: options}) as pipeline:
            fit = NetworkFit(pipeline, self.design, pipeline.assembly.fusion)
            prepared = prepare(read_dataset(manifest), pipeline, self.cache, SEED, progress=True, inputs=True)
            return fit.course(prepared, SEED, self.cache), prepared

    def finish(self, name: str, course: Course) -> None:
        self.path(name).write_bytes(course.run()[0].serialised())


Recipe = Callable[[Workshop], None]


def designed(recipe: Recipe) -> Recipe:
    """Marks a recipe that reads the workshop's `design`. The others refuse one."""
    vars(recipe)["takes_design"] = True
    return recipe


def reproduce(
    name: str,
    data: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    design: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    cache: str | os.PathLike[str] | bool = True,
    device: str = "auto",
    threads: int | None = None,
    models_dir: Path | None = None,
) -> Model:
    """A model folder in which the new weights stand in for the bundled ones."""
    store, folder = ModelStore(models_dir, progress=True), Path(output).expanduser()
    recipe = recipe_named(name, store)
    if design and not getattr(recipe, "takes_design", False):
        raise UsageError(f"The recipe '{name}' has no design to change. Leave out --design.")
    check_destination(folder, overwrite)
    with TemporaryDirectory() as scratch:
        kept = Cache(Path(scratch, "cache") if cache is False else None if cache is True else cache)
        workshop = Workshop(Path(data), kept, Resources(store, device, threads), Path(scratch), design or {})
        try:
            recipe(workshop)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise UsageError(f"The recipe '{name}' needs {error.filename or error}; see docs/models.md.") from error
        finally:
            workshop.lent.close()
        made = {name: Weights(path.name, path.read_bytes()) for name, path in workshop.made.items()}
    description = Description(emocore=version(DISTRIBUTION), space=LabelSpace(), modalities=[], origins={})
    check_destination(folder, overwrite)
    write_model(folder, description, {}, made, [], recipe_card(name, description, made, store.registry))
    return Model.load(folder)


def recipe_named(name: str, store: ModelStore) -> Recipe:
    bundled = {name: entry.source.bundled for name, entry in store.registry.models.items() if entry.source.bundled}
    if name not in bundled:
        raise unknown_name("recipe", name, bundled)
    package = f"{bundled[name].partition('/')[0]}.recipe"
    return pkgutil.resolve_name(f"{package}.{pkgutil.resolve_name(f'{package}:RECIPES')[name]}")
