"""The embedded vocabulary. The pictures of oasis/ and events/ level its terms, and no label is used."""

from importlib.resources import files
from typing import Any

import numpy as np
import yaml

from emocore.training.recipes import RecipeRun
from emocore_plugins.scene.explainer import Terms, Vocabulary
from emocore_plugins.shared.siglip_cache import TextEmbedder, embed_files

# The share that a term loses of its usual advantage over the others of its kind.
_LEVELLING = {"places": 0.5, "attributes": 1.0, "pairs": 0.5}

# Chosen on the `dev` photos of benchmarks/scene_labels.csv. All but the first are logits.
_PLACE_SHARE, _PLACE = 0.8, -5.5
_ATTRIBUTE, _ACTIVITY, _DOUBTFUL = 9.5, 12.0, 14.0
_PAIR, _GUESSED_PAIR = -2.75, 0.0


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


def place_names_of(written: dict[str, Any]) -> list[str]:
    names = {place: name for name, places in written.get("broader", {}).items() for place in places}
    names |= dict.fromkeys(written.get("unnamed", ()), "")
    return [names.get(place, place) for place in prompts_of(written)["places"]]


def halfway_of(written: dict[str, Any], kind: str, term: str) -> float:
    if kind == "pairs":
        return _GUESSED_PAIR if set(term.split()) & set(written.get("guesswork", ())) else _PAIR
    if kind != "attributes":
        return _PLACE
    if term in written.get("doubtful", ()):
        return _DOUBTFUL
    return _ACTIVITY if term in written.get("activities", ()) else _ATTRIBUTE


def make_vocabulary(embedder: TextEmbedder, usual_picture: np.ndarray) -> Vocabulary:
    """`usual_picture` is the mean embedding of varied photos. Terms that match it well are handicapped."""
    written, terms = read_written(), {}
    for kind, prompts in prompts_of(written).items():
        vectors, bias = embedder.embed(list(prompts.values())), embedder.bias
        if kind == "attributes":  # a detail is never a picture's caption, so it is measured against the other details
            vectors, bias = vectors - vectors.mean(0), 0.0
        usual = embedder.scale * vectors @ usual_picture
        offsets = bias - _LEVELLING.get(kind, 0) * (usual - usual.mean())
        halfways = np.array([halfway_of(written, kind, term) for term in prompts], np.float32)
        terms[kind] = Terms(list(prompts), vectors, offsets.astype(np.float32), halfways)
    indoor = np.isin(terms["places"].names, written["places"]["indoor"])
    sentiments = np.array(list(sentiments_of(written).values()), np.float64)
    return Vocabulary(terms, embedder.scale, indoor, sentiments, place_names_of(written), _PLACE_SHARE)


def make(run: RecipeRun) -> None:
    folders = [run.data / name / "images" for name in ("oasis", "events")]
    means = [
        embed_files(run, sorted(one for one in folder.iterdir() if one.suffix == ".webp")).mean(0) for folder in folders
    ]
    make_vocabulary(TextEmbedder(run), np.mean(means, 0)).save(run.path("scene-vocabulary"))
