"""Scene embeddings of picture files, kept on disk."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from emocore.plugin import Resources
from emocore_plugins.context.siglip import SPEC, PictureEmbedder


def embed_files(data: Path, files: Iterable[str], resources: Resources, cache: Path) -> np.ndarray:
    """(N, 768) for files named by their paths below `data`."""
    embedder = PictureEmbedder(resources)
    folder = cache / f"scenes-{resources.digests['siglip'][:8]}-{SPEC.revision}"

    def embedded(file: str) -> np.ndarray:
        path = folder / f"{file}.npy"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, embedder.embed([np.asarray(Image.open(data / file).convert("RGB"))])[0])
        return np.load(path)

    return np.stack([embedded(file) for file in tqdm(list(files), "Scenes", disable=None, leave=False)])
