"""The group network, from oasis/ and the bundled face weights.

OASIS's labels are what viewers felt, which only stands in for a group's mood.
"""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from emocore.labels import GROUP_LABELS
from emocore.training.recipes import RecipeRun
from emocore_plugins.group.explainer import mean_of, vote_of
from emocore_plugins.group.fitting import Photos, fit
from emocore_plugins.group.folders import faces_by_frame
from emocore_plugins.group.model import Tagger
from emocore_plugins.shared.siglip_cache import TextEmbedder, embed_files

TAGS_PER_PHOTO = 8  # of 8, 16, 32 and 64, it had the lowest held-out loss outside the Person photos


def written_tags() -> dict[str, str]:
    """Each tag's prompt is "a photo of" these words; the value is the label that it leans to."""
    lists = yaml.safe_load((files(__package__) / "tags.yaml").read_text("utf-8"))
    return {words: label for label, tags in lists.items() for words in tags}


def tag_name(words: str) -> str:
    return words.removeprefix("a ").removeprefix("an ")


def make_tagger(embedder: TextEmbedder) -> Tagger:
    written = written_tags()
    vectors = embedder.embed([f"a photo of {words}" for words in written])
    leanings = np.array([GROUP_LABELS.index(label) for label in written.values()])
    stored = vectors.astype(np.float16).astype(np.float32)
    return Tagger(tuple(map(tag_name, written)), stored, leanings, TAGS_PER_PHOTO, embedder.digest)


def read_faces_of(run: RecipeRun, files: list[Path]) -> list[np.ndarray]:
    with run.caching_pipeline("face") as pipeline:
        return [faces_by_frame(pipeline.inspect(file))[0] for file in files]


@dataclass(frozen=True)
class Oasis:
    table: pd.DataFrame
    embeddings: np.ndarray
    faces: list[np.ndarray]  # none outside the Person photos

    @classmethod
    def read(cls, run: RecipeRun) -> "Oasis":
        data = run.data
        table = pd.read_csv(data / "oasis" / "ratings.csv")
        table["file"] = "oasis/" + table.file
        people = table.file[table.category == "Person"].tolist()
        faces = dict(zip(people, read_faces_of(run, [data / file for file in people]), strict=True))
        embeddings = embed_files(run, [data / file for file in table.file])
        return cls(table, embeddings, [faces.get(file, np.zeros((0, 4))) for file in table.file])

    def photos(self, tagger: Tagger) -> Photos:
        votes = np.array([vote_of(mean_of(faces, "plain")) for faces in self.faces])
        labels = np.array([GROUP_LABELS.index(label) for label in self.table.label])
        return Photos(tagger.seen(self.embeddings), votes, labels, pd.factorize(self.table.topic)[0])


def make(run: RecipeRun) -> None:
    tagger = make_tagger(TextEmbedder(run))
    fit(tagger, Oasis.read(run).photos(tagger)).save(run.path("group-network"))
