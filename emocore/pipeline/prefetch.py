"""Filling a model folder, so that later runs need no network and no write access to it."""

from emocore.catalog import DISTRIBUTION, Catalog
from emocore.models.store import ModelStore
from emocore.pipeline.pipeline import Pipeline


def prefetch(store: ModelStore) -> None:
    for name in store.registry.models:
        store.file(name)
    bundled = [entry for entry in Catalog().entries if entry.origin.startswith(DISTRIBUTION)]
    modalities = [entry.name for entry in bundled if entry.kind == "modality"]
    for preset in store.registry.presets:
        for chosen in [None, modalities] if preset == "default" else [None]:
            with Pipeline(chosen, preset=preset, device="cpu", models_dir=store.root, progress=True) as pipeline:
                pipeline.load()
