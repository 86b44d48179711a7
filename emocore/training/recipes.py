"""`emocore train --recipe`: making bundled weights again, from the data that they were made of.

A recipe imports all that it needs of training from here, or, if it needs torch, from `architecture`.
"""

from __future__ import annotations  # so that `inspect.signature` works without the imports that are only for types

import os
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import BaseModel
from safetensors.numpy import save_file

from emocore.core.catalog import DISTRIBUTION, Catalog
from emocore.core.components import Provider
from emocore.datasets.cache import Cache, fingerprint
from emocore.datasets.examples import TEST, Example
from emocore.datasets.layouts import read_dataset
from emocore.datasets.splits import contents_of, groups_of
from emocore.errors import UsageError, unknown_name
from emocore.extras import naming_the_extra
from emocore.files import expanded
from emocore.models.store import ModelStore
from emocore.pipeline.pipeline import Pipeline
from emocore.pipeline.settings import validated
from emocore.runtime.device import torch_name
from emocore.runtime.resources import Resources
from emocore.trained.calibration import CALIBRATING, matrix_scaling, network_scaling, temperature
from emocore.trained.folder import Description, Model, Weights, check_destination, code_digest, write_model
from emocore.trained.network import NetworkFile, NetworkModality
from emocore.trained.space import LabelledRows, LabelSpace
from emocore.training.card import recipe_card
from emocore.training.features import with_cached_cues
from emocore.training.network_fit import NetworkFit
from emocore.training.preparing import Prepared, prepare
from emocore.training.ranges import write_ranges

if TYPE_CHECKING:
    from emocore.training.network_trainer import NetworkTrainer

__all__ = [
    "CALIBRATING", "SEED", "TEST", "Cache", "Example", "NetworkFile", "RecipeRun", "code_digest", "contents_of",
    "designed", "fingerprint", "groups_of", "matrix_scaling", "network_scaling", "temperature", "write_ranges",
]  # fmt: skip

SEED = 0


@dataclass(frozen=True)
class RecipeRun:
    """What a recipe works with. A package lists its weights' recipes in `RECIPES`, each as "module:function"."""

    data: Path
    cache: Cache
    bundled: Resources  # on the bundled weights
    folder: Path = Path()
    design: Mapping[str, Any] = field(default_factory=dict)
    made: dict[str, Path] = field(default_factory=dict)

    @property
    def device(self) -> str:
        return torch_name(self.bundled.device)

    def resources(self) -> Resources:
        """With the weights made so far in place of the bundled ones."""
        resources = copy(self.bundled)
        resources.store, resources.digests = self.bundled.store.preferring(dict(self.made)), {}
        return resources

    def pipeline(self, modalities: Sequence[str] | str, **settings: Any) -> Pipeline:
        """Without explainers, and on the bundled weights."""
        settings |= {
            "device": self.bundled.device,
            "threads": self.bundled.threads,
            "models_dir": self.bundled.store.root,
        }
        return Pipeline(modalities, explainers=[], **settings)

    def caching_pipeline(self, modalities: Sequence[str] | str, **settings: Any) -> Pipeline:
        """The same, with the cues of each photo that it inspects kept in the cache."""
        pipeline = self.pipeline(modalities, **settings)
        pipeline.assembly = with_cached_cues(pipeline.assembly, self.cache)
        return pipeline

    def provider(self, name: str, resources: Resources) -> Provider:
        """An installed provider with its default options, outside any pipeline."""
        kind = Catalog().load(name, "provider")
        return kind(kind.Options(), resources)

    def design_as[M: BaseModel](self, kind: type[M]) -> M:
        return validated(kind, dict(self.design), "design")

    def path(self, name: str) -> Path:
        """Where to write the weights of that name in the registry."""
        return self.made.setdefault(name, self.folder / next(iter(self.bundled.store.registry.model(name).files)))

    def save(self, name: str, arrays: Mapping[str, np.ndarray]) -> None:
        save_file({key: np.ascontiguousarray(values) for key, values in arrays.items()}, self.path(name))

    def trainer(
        self, modality: type[NetworkModality], inputs: list[np.ndarray], labelled: LabelledRows
    ) -> NetworkTrainer:
        """For inputs that come from a table or a simulation."""
        from emocore.training.network_trainer import NetworkBuilder, NetworkTrainer  # it imports torch

        return NetworkTrainer(NetworkBuilder(modality, self.design, self.bundled), inputs, labelled, SEED, self.cache)

    def trainer_on(self, manifest: Path, name: str, **options: Any) -> tuple[NetworkTrainer, Prepared]:
        """As `emocore train --network` would take the manifest."""
        with self.pipeline(name, options={name: options}) as pipeline:
            fit = NetworkFit(pipeline, self.design, pipeline.assembly.fusion)
            prepared = prepare(read_dataset(manifest), pipeline, self.cache, SEED, progress=True, inputs=True)
            return fit.trainer(prepared, SEED, self.cache), prepared

    def finish(self, name: str, trainer: NetworkTrainer) -> None:
        self.path(name).write_bytes(trainer.run()[0].serialised())


Recipe = Callable[[RecipeRun], None]


def designed(recipe: Recipe) -> Recipe:
    """Marks a recipe that reads the run's `design`. The others refuse one."""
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
    store, folder = ModelStore(models_dir, progress=True), expanded(Path(output))
    with naming_the_extra(f"The recipe '{name}'"):
        recipe = recipe_named(name, store)
    if design and not getattr(recipe, "takes_design", False):
        raise UsageError(f"The recipe '{name}' has no design to change. Leave out --design.")
    check_destination(folder, overwrite)
    with TemporaryDirectory() as scratch:
        kept = Cache(Path(scratch, "cache") if cache is False else None if cache is True else cache)
        run = RecipeRun(Path(data), kept, Resources(store, device, threads), Path(scratch), design or {})
        try:
            with naming_the_extra(f"The recipe '{name}'"):
                recipe(run)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise UsageError(f"The recipe '{name}' needs {error.filename or error}; see docs/models.md.") from error
        finally:
            run.bundled.close()
        made = {name: Weights(path.name, path.read_bytes()) for name, path in run.made.items()}
    description = Description(emocore=version(DISTRIBUTION), space=LabelSpace(), modalities=[], origins={})
    check_destination(folder, overwrite)
    write_model(folder, description, {}, made, [], recipe_card(name, description, made, store.registry))
    return Model.load(folder)


def recipe_named(name: str, store: ModelStore) -> Recipe:
    bundled = {name: entry.source.bundled for name, entry in store.registry.models.items() if entry.source.bundled}
    if name not in bundled:
        raise unknown_name("recipe", name, bundled)
    package = bundled[name].partition("/")[0]
    return pkgutil.resolve_name(f"{package}.{pkgutil.resolve_name(f'{package}:RECIPES')[name]}")
