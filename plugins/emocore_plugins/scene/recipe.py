"""The embedded vocabulary. The pictures of oasis/ level its terms, and no label is used."""

from importlib.resources import files
from typing import Any

import numpy as np
import yaml

from emocore.training.recipes import RecipeRun
from emocore_plugins.scene.explainer import Terms, Vocabulary
from emocore_plugins.shared.siglip_cache import TextEmbedder, embed_files

_LEVELLED = ("places", "attributes", "pairs")
_LEVELLING = 0.5


def read_written() -> dict[str, Any]:
    return yaml.safe_load((files(__package__) / "vocabulary.yaml").read_text("utf-8"))


def sentiments_of(written: dict[str, Any]) -> dict[str, float]:
    return {
        f"{adjective} {noun}": round(max(-1, min(1, entry["sentiment"] + written["nouns"].get(noun, 0))), 2)
        for adjective, entry in written["pairs"].items()
        for noun in entry["nouns"]
    }


def prompts_of(written: dict[str, Any]) -> dict[str, dict[str, str]]:
    """For each kind, each term's prompt."""
    return {
        "blanks": {prompt: prompt for prompt in written["blanks"]},
        "close_ups": {prompt: prompt for prompt in written["close_ups"]},
        "places": {place: f"a photo taken at the {place}" for some in written["places"].values() for place in some},
        "attributes": {name: f"a photo of {words}" for name, words in written["attributes"].items()},
        "pairs": {pair: f"a photo of the {pair}" for pair in sentiments_of(written)},
    }


def make_vocabulary(embedder: TextEmbedder, pictures: np.ndarray) -> Vocabulary:
    """`pictures` are embeddings of varied photos. They show which terms match everything, and those are handicapped."""
    written, terms = read_written(), {}
    for kind, prompts in prompts_of(written).items():
        vectors = embedder.embed(list(prompts.values()))
        usual = embedder.scale * vectors @ pictures.mean(0)
        handicaps = (kind in _LEVELLED) * _LEVELLING * (usual - usual.mean())
        terms[kind] = Terms(list(prompts), vectors, (embedder.bias - handicaps).astype(np.float32))
    indoor = np.isin(terms["places"].names, written["places"]["indoor"])
    return Vocabulary(terms, embedder.scale, indoor, np.array(list(sentiments_of(written).values()), np.float64))


def make(run: RecipeRun) -> None:
    files = sorted(path for path in (run.data / "oasis" / "images").iterdir() if path.suffix == ".webp")
    make_vocabulary(TextEmbedder(run), embed_files(run, files)).save(run.path("scene-vocabulary"))
