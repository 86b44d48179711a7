"""The prompts that tell statues from people, embedded. No picture is used."""

import numpy as np

from emocore.training.recipes import RecipeRun
from emocore_plugins.shared.siglip_cache import TextEmbedder

PROMPTS = {
    "statues": ["a statue", "a stone sculpture", "a bronze statue", "a marble bust", "a shop mannequin", "a doll"],
    "people": [
        "a person", "a man", "a woman", "a child", "a person in black and white", "a person in a costume",
        "a person with a covered face", "the silhouette of a person", "an athlete", "hands",
    ],
}  # fmt: skip


def make(run: RecipeRun) -> None:
    embedder = TextEmbedder(run)
    vectors = {kind: embedder.embed([f"a photo of {one}" for one in some]) for kind, some in PROMPTS.items()}
    run.save("statues", {kind: (embedder.scale * some).astype(np.float32) for kind, some in vectors.items()})
