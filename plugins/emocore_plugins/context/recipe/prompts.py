"""The directions in SigLIP's space that text alone gives."""

from pathlib import Path

import numpy as np
import yaml

from emocore.labels import CATEGORIES, DIMENSIONS
from emocore_plugins.context.siglip_text import TextEmbedder


def prompt_directions(modality: str, embedder: TextEmbedder) -> np.ndarray:
    """(768, 29): each category against the mean of all, then each dimension's high end against its low end."""
    prompts = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())[modality]
    embedder.embed([prompt for group in prompts.values() for prompt in group])  # loads the text model once for all
    means = {name: embedder.embed(group).mean(0) for name, group in prompts.items()}
    categories = np.array([means[name] for name in CATEGORIES])
    dimensions = [means[f"high {name}"] - means[f"low {name}"] for name in DIMENSIONS]
    return np.vstack([categories - categories.mean(0), dimensions]).T.astype(np.float64)
