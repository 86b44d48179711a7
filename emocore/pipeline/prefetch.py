"""Filling a model folder, so that later runs need no network and no write access to it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from emocore.core.catalog import Catalog
from emocore.models.store import ModelStore
from emocore.pipeline.pipeline import Pipeline


def with_architectures(modalities: Sequence[str], catalog: Catalog) -> list[dict[str, Any]]:
    """Settings for these modalities together, and for each of their other architectures."""
    return [{"modalities": modalities}] + [
        {"modalities": name, "options": {name: {"architecture": architecture}}}
        for name in modalities
        for architecture in catalog.load(name, "modality").architectures
    ]


def prefetch_all(store: ModelStore) -> None:
    for name in store.registry.models:
        store.file(name, part=True)
    catalog = Catalog()
    usable = [entry.name for entry in catalog.entries if entry.kind == "modality" and not catalog.problem_of(entry)]
    prefetch(store, [*with_architectures(usable, catalog), *({"preset": name} for name in store.registry.presets)])


def prefetch(store: ModelStore, choices: Iterable[Mapping[str, Any]]) -> None:
    """For the pipelines with these settings, and no more."""
    for settings in choices:
        with Pipeline(**{**settings, "device": "cpu", "models_dir": store.root}, progress=True) as pipeline:
            pipeline.resources.load_networks(lazy_too=True)
