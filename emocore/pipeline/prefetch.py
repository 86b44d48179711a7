"""Filling a model folder, so that later runs need no network and no write access to it."""

from emocore.catalog import Catalog
from emocore.models.store import ModelStore
from emocore.pipeline.pipeline import Pipeline


def prefetch(store: ModelStore) -> None:
    for name in store.registry.models:
        store.file(name)
    catalog = Catalog()
    usable = [entry.name for entry in catalog.entries if entry.kind == "modality" and not catalog.problem_of(entry)]
    for settings in [{"modalities": usable}, *({"preset": preset} for preset in store.registry.presets)]:
        with Pipeline(device="cpu", models_dir=store.root, progress=True, **settings) as pipeline:  # type: ignore[arg-type]
            pipeline.load()
