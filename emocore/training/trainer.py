"""`emocore train`, from Python."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from emocore.core.catalog import DISTRIBUTION
from emocore.core.components import Fusion
from emocore.datasets.cache import Cache
from emocore.datasets.examples import Dataset
from emocore.datasets.layouts import read_dataset
from emocore.errors import UsageError
from emocore.extras import require_torch
from emocore.files import expanded
from emocore.hooks import Announcement
from emocore.pipeline.contracts import blamed_on
from emocore.pipeline.pipeline import Pipeline
from emocore.pipeline.settings import validated
from emocore.trained.folder import (
    FUSION,
    Description,
    Model,
    Origin,
    Weights,
    check_destination,
    code_digest,
    write_model,
)
from emocore.trained.heads import TrainableFusion
from emocore.training.card import Training, card_of
from emocore.training.heads import HeadFit
from emocore.training.network_fit import NetworkFit
from emocore.training.preparing import Prepared, prepare


def train(
    data: Dataset | str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    modalities: Sequence[str] | str = "face",
    fusion: str | None = None,
    network: Mapping[str, Any] | bool = False,
    seed: int = 0,
    overwrite: bool = False,
    cache: str | os.PathLike[str] | bool = True,
    progress: bool = False,
    plugins: Iterable[Announcement] = (),
    **settings: Any,
) -> Model:
    """Fit a calibrated head on each modality's frozen features, and a learned `fusion` over them if one is named.

    With `network`, one modality's whole network is trained instead; a mapping changes its design.
    `data` is what `read_dataset` reads or returns, `cache` a folder or False, and `settings` are `Pipeline`'s.
    Running it again after a stop continues from the cache.
    """
    folder = expanded(Path(output))
    check_destination(folder, overwrite)
    if settings.get("model"):
        raise UsageError("Training starts from the modalities' own features. Leave out `model`.")
    dataset = data.tidied() if isinstance(data, Dataset) else read_dataset(data)
    store = None if cache is False else Cache(None if cache is True else cache)
    with ExitStack() as stack:
        chosen: dict[str, Any] = settings | {"explainers": []}
        pipeline = stack.enter_context(Pipeline(modalities, plugins=plugins, progress=progress, **chosen))
        joiner = _fusion(pipeline, fusion)
        if isinstance(joiner, TrainableFusion) and joiner.trains_in_torch:
            require_torch(f"Training the fusion '{fusion or pipeline.assembly.fusion_name}'")
        scratch = store or Cache(stack.enter_context(TemporaryDirectory()))
        fit: HeadFit | NetworkFit
        if network is False:
            prepared = prepare(dataset, pipeline, store, seed, progress)
            fit = HeadFit(prepared, pipeline)
            fit.join(joiner, fusion or pipeline.assembly.fusion_name, seed, scratch)
        else:
            fit = NetworkFit(pipeline, {} if network is True else network, joiner)
            prepared = prepare(dataset, pipeline, store, seed, progress, inputs=True)
            fit.run(prepared, seed, scratch)
        training = fit.training(seed)
        description = _description(pipeline, prepared, fusion if FUSION in fit.arrays else None, joiner, training)
        made = fit.files if isinstance(fit, NetworkFit) else {}
        description = _with_weights(description, made)
        card = card_of(description, training, made, pipeline.resources.store.registry)
        check_destination(folder, overwrite)
        seen = [content.digest for content in prepared.train.contents]
        write_model(folder, description, fit.arrays, _bundled(pipeline, description, made), seen, card)
    return Model.load(folder)


def _fusion(pipeline: Pipeline, name: str | None) -> Fusion:
    if name in (None, pipeline.assembly.fusion_name):
        return pipeline.assembly.fusion
    kind = pipeline.catalog.load(str(name), "fusion")
    if not issubclass(kind, TrainableFusion):
        raise UsageError(f"The fusion '{name}' has nothing to train. Name it when you run the model.")
    with blamed_on(str(name)):
        return kind(
            validated(kind.Options, pipeline.settings.options.get(str(name), {}), str(name)), pipeline.resources
        )


def _description(
    pipeline: Pipeline, prepared: Prepared, fusion_name: str | None, fusion: Fusion, training: Training
) -> Description:
    modalities, providers = pipeline.assembly.modalities, pipeline.assembly.providers
    # A modality's defaults are stored too, since a later release may change them.
    options = {name: one.options.model_dump(mode="json") for name, one in modalities.items()}
    others: Mapping[str, Any] = {**providers, fusion_name or pipeline.assembly.fusion_name: fusion}
    options |= {name: one.options.model_dump(mode="json", exclude_unset=True) for name, one in others.items()}
    foreign = [name for name in modalities if not pipeline.catalog.entry(name).origin.startswith(f"{DISTRIBUTION} ")]
    origins = {name: Origin.of(one) for name, one in {**providers, **modalities}.items()}
    return Description(
        emocore=version(DISTRIBUTION),
        space=prepared.space,
        modalities=list(modalities),
        fusion=fusion_name,
        providers=pipeline.settings.providers,
        options={name: values for name, values in options.items() if values},
        origins=origins | ({fusion_name: Origin(revision=fusion.revision, weights={})} if fusion_name else {}),
        code={name: code_digest(modalities[name]) for name in foreign},
        training=training.model_dump(mode="json"),
    )


def _with_weights(description: Description, made: Mapping[str, Weights]) -> Description:
    """The one modality that was trained stands on the weights that were just made."""
    if not made:
        return description
    (name,), digests = description.modalities, {name: weights.digest for name, weights in made.items()}
    origin = description.origins[name].model_copy(update={"weights": description.origins[name].weights | digests})
    return description.model_copy(update={"origins": description.origins | {name: origin}})


def _bundled(pipeline: Pipeline, description: Description, made: Mapping[str, Weights]) -> dict[str, Weights]:
    """The weights behind the features that a later release may replace."""
    store = pipeline.resources.store
    names = {name for origin in description.origins.values() for name in origin.weights} & store.registry.models.keys()
    paths = {name: store.file(name) for name in sorted(names) if store.registry.model(name).source.bundled}
    return {name: Weights(path.name, path.read_bytes()) for name, path in paths.items()} | dict(made)
