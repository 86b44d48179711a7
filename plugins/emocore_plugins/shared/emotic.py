"""The recipes' EMOTIC: its tables, labels, photos and folds.

A table has `categories` (joined by `;`), `valence`, `arousal` and `dominance`.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.model_selection import PredefinedSplit
from tqdm import tqdm

from emocore.labels import CATEGORIES, DIMENSIONS, emotion_shares
from emocore.plugin import (
    Batch,
    Figure,
    Frame,
    LabelledRows,
    LabelSpace,
    Row,
    Scale,
)
from emocore.training.recipes import RecipeRun
from emocore_plugins.shared.siglip_cache import CachingResources

EMBEDDING_CUES = {"context": "background_embedding", "body": "body_embedding"}  # by the modality that reads each
_FOLDS = 5


@dataclass(frozen=True)
class EmoticLabels:
    categories: np.ndarray  # (N, 26), 0 or 1
    emotions: np.ndarray  # (N, 7) shares
    dimensions: np.ndarray  # (N, 3); NaN where unrated

    @classmethod
    def of(cls, table: pd.DataFrame) -> EmoticLabels:
        named = [set(cell.split(";")) for cell in table.categories.fillna("")]
        return cls(
            np.array([[category in names for category in CATEGORIES] for names in named], np.float32),
            np.array([emotion_shares(names) for names in named], np.float32),
            table[list(DIMENSIONS)].to_numpy(np.float32),
        )

    @property
    def targets(self) -> np.ndarray:
        """(N, 29): the categories, then the dimensions."""
        return np.hstack([self.categories, self.dimensions]).astype(np.float64)

    def __getitem__(self, rows: np.ndarray) -> EmoticLabels:
        return EmoticLabels(self.categories[rows], self.emotions[rows], self.dimensions[rows])


def people_file(data: Path) -> Path:
    """The table of the people whose photos are at hand. It is also a manifest."""
    return data / "emotic" / "people.csv"


def read_people(data: Path, split: str | None = None) -> pd.DataFrame:
    """Those people, or one split of them, with the people of a photo next to each other."""
    people = pd.read_csv(people_file(data))
    return (people[people.split == split] if split else people).sort_values("file", kind="stable", ignore_index=True)


def read_skeletons(data: Path) -> pd.DataFrame:
    """All the people for whom COCO gives keypoints."""
    return pd.read_csv(data / "emotic" / "skeletons.csv.gz")


def frames_of(data: Path, people: pd.DataFrame) -> Iterator[Frame]:
    """Each photo with its people's boxes, in the table's order."""
    for file, shown in tqdm(people.groupby("file"), "Photos", disable=None, leave=False):
        image = np.asarray(Image.open(data / "emotic" / str(file)).convert("RGB"))
        yield Frame(image, str(file), boxes=shown[["x1", "y1", "x2", "y2"]].to_numpy(np.float64))


class CachedEmbeddings:
    def __init__(self, run: RecipeRun, cues: Iterable[str] = EMBEDDING_CUES.values()) -> None:
        resources = CachingResources(run)
        self._providers = [run.provider(cue, resources) for cue in cues]

    def cues(self, frame: Frame) -> dict[str, Sequence[Any]]:
        """Its cues for each of a photo's given boxes."""
        boxes = np.zeros((0, 4)) if frame.boxes is None else frame.boxes
        batch = Batch([frame], [Row(frame, 0, Figure(number, box)) for number, box in enumerate(boxes)], {"shot": [0]})
        return {cue: values for one in self._providers for cue, values in one.provide(batch, one.new_memory()).items()}


def labelled_rows(people: pd.DataFrame) -> LabelledRows:
    """The categories and dimensions."""
    scales = {name: Scale.of(people[name].dropna().to_numpy(np.float64)) for name in DIMENSIONS}
    space = LabelSpace(classes=CATEGORIES, multiple=True, ratings=scales)
    return LabelledRows(space, EmoticLabels.of(people).targets, np.ones(len(people)), fold_numbers(people.file))


def folds(photos: np.ndarray, salt: str = "") -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A photo's fold follows from its name, so it is the same for every modality, whoever is absent."""
    return PredefinedSplit([fold_of(f"{salt}{name}") for name in photos]).split()


def fold_numbers(photos: Iterable[str]) -> np.ndarray:
    """From 0, with no number left out."""
    return np.unique([fold_of(name) for name in photos], return_inverse=True)[1]


def fold_of(name: str) -> int:
    return hashlib.sha256(name.encode()).digest()[0] % _FOLDS
