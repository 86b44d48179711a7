"""The group network, from events/ and the bundled face weights.

News photos alone would teach it that sport and plain portraits are negative, so it also sees ordinary scenes from
emotic/ and oasis/.
"""

from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from emocore.labels import GROUP_LABELS
from emocore.training.recipes import RecipeRun
from emocore_plugins.group.explainer import vote_of
from emocore_plugins.group.fitting import Photos, fit
from emocore_plugins.group.folders import faces_by_frame
from emocore_plugins.group.model import Tagger
from emocore_plugins.shared.emotic import read_people
from emocore_plugins.shared.siglip_cache import TextEmbedder, embed_files

_ORDINARY_PHOTOS = 150  # of EMOTIC
_NEUTRAL, _POSITIVE = 5, 7  # the least valence of each, from 1 to 10
LEAST_MATCH = 0.11  # chosen on the `dev` photos of benchmarks/scene_labels.csv


def written_tags() -> dict[str, str]:
    """Each tag's prompt is "a photo of" these words; the value is the label that it leans to."""
    lists = yaml.safe_load((files(__package__) / "tags.yaml").read_text("utf-8"))
    return {words: label for label, tags in lists.items() for words in tags}


def tag_name(words: str) -> str:
    return words.removeprefix("a ").removeprefix("an ")


def make_tagger(embedder: TextEmbedder) -> Tagger:
    """How many tags a photo gets, and how softly, is left for the fit to choose."""
    written = written_tags()
    vectors = embedder.embed([f"a photo of {words}" for words in written])
    leanings = np.array([GROUP_LABELS.index(label) for label in written.values()])
    stored = vectors.astype(np.float16).astype(np.float32)
    return Tagger(tuple(map(tag_name, written)), stored, leanings, 1, embedder.digest, least_match=LEAST_MATCH)


def read_faces_of(run: RecipeRun, files: list[Path]) -> list[np.ndarray]:
    with run.caching_pipeline("face") as pipeline:
        return [faces_by_frame(pipeline.inspect(file))[0] for file in files]


def read_events(data: Path) -> pd.DataFrame:
    table = pd.read_csv(data / "events" / "labels.csv")
    return table.assign(file=[data / "events" / file for file in table.file])


def photos_of(run: RecipeRun, events: pd.DataFrame, faces: list[np.ndarray]) -> Photos:
    labels = np.array([GROUP_LABELS.index(label) for label in events.label])
    return Photos(embed_files(run, events.file), np.array([*map(vote_of, faces)]), labels, np.arange(len(events)))


def ordinary_scenes(run: RecipeRun) -> Photos:
    """They teach only the tags: their faces are not read."""
    valences = read_people(run.data, "train").groupby("file").valence.mean()
    valences = valences[valences >= _NEUTRAL].iloc[:_ORDINARY_PHOTOS]
    oasis = pd.read_csv(run.data / "oasis" / "ratings.csv").query("category == 'Person' and label == 'neutral'")
    paths = [*(run.data / "emotic" / file for file in valences.index), *(run.data / "oasis" / oasis.file)]
    names = [*np.where(valences >= _POSITIVE, "positive", "neutral"), *oasis.label]
    labels, groups = np.array([*map(GROUP_LABELS.index, names)]), -1 - np.arange(len(paths))
    return Photos(embed_files(run, paths), np.zeros((len(paths), 3)), labels, groups)


def make(run: RecipeRun) -> None:
    events = read_events(run.data)
    photos = photos_of(run, events, read_faces_of(run, events.file.tolist()))
    fit(make_tagger(TextEmbedder(run)), photos + ordinary_scenes(run)).save(run.path("group-network"))
