"""Filling a model folder, so that later runs need no network and no write access to it."""

from typing import Any

from emocore.catalog import Catalog
from emocore.models.store import ModelStore
from emocore.pipeline.pipeline import Pipeline


def prefetch(store: ModelStore) -> None:
    for name in store.registry.models:
        store.file(name)
    catalog = Catalog()
    usable = [entry.name for entry in catalog.entries if entry.kind == "modality" and not catalog.problem_of(entry)]
    choices: list[dict[str, Any]] = [{"modalities": usable}, *({"preset": preset} for preset in store.registry.presets)]
    choices += [
        {"modalities": name, "options": {name: {"architecture": architecture}}}
        for name in usable
        for architecture in catalog.load(name).architectures
    ]
    for settings in choices:
        with Pipeline(device="cpu", models_dir=store.root, progress=True, **settings) as pipeline:
            pipeline.load()
