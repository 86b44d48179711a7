"""The recipes' EMOTIC: its tables, labels, photos and folds.

A table has `categories` (joined by `;`), `valence`, `arousal` and `dominance`.
"""

import hashlib
from collections.abc import Iterator, Sequence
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
    def of(cls, table: pd.DataFrame) -> "EmoticLabels":
        named = [set(cell.split(";")) for cell in table.categories.fillna("")]
        return cls(
            np.array([[category in names for category in CATEGORIES] for names in named], np.float32),
            np.array([emotion_shares(names) for names in named], np.float32),
            table[list(DIMENSIONS)].to_numpy(np.float32),
        )

    def __getitem__(self, rows: np.ndarray) -> "EmoticLabels":
        return EmoticLabels(self.categories[rows], self.emotions[rows], self.dimensions[rows])


def read_people(data: Path, split: str) -> pd.DataFrame:
    """One split of `emotic/people.csv`, with the people of a photo next to each other."""
    people = pd.read_csv(data / "emotic" / "people.csv")
    return people[people.split == split].sort_values("file", kind="stable", ignore_index=True)


def frames_of(data: Path, people: pd.DataFrame) -> Iterator[Frame]:
    """Each photo with its people's boxes, in the table's order."""
    for file, shown in tqdm(people.groupby("file"), "Photos", disable=None, leave=False):
        image = np.asarray(Image.open(data / "emotic" / str(file)).convert("RGB"))
        yield Frame(image, str(file), boxes=shown[["x1", "y1", "x2", "y2"]].to_numpy(np.float64))


class CachedEmbeddings:
    def __init__(self, run: RecipeRun) -> None:
        resources = CachingResources(run)
        self._providers = [run.provider(cue, resources) for cue in EMBEDDING_CUES.values()]

    def cues(self, frame: Frame) -> dict[str, Sequence[Any]]:
        """`background_embedding` and `body_embedding` for each of a photo's given boxes."""
        boxes = np.zeros((0, 4)) if frame.boxes is None else frame.boxes
        batch = Batch([frame], [Row(frame, 0, Figure(number, box)) for number, box in enumerate(boxes)], {"shot": [0]})
        return {cue: values for one in self._providers for cue, values in one.provide(batch, one.new_memory()).items()}


def targets_of(people: pd.DataFrame) -> np.ndarray:
    labels = EmoticLabels.of(people)
    return np.hstack([labels.categories, labels.dimensions]).astype(np.float64)


def labelled_rows(people: pd.DataFrame) -> LabelledRows:
    """The seven emotions are left out: EMOTIC's photos have too few examples of most to learn them from."""
    scales = {name: Scale.of(people[name].dropna().to_numpy(np.float64)) for name in DIMENSIONS}
    numbers = np.empty(len(people), int)
    for fold, (_, rows) in enumerate(folds(people.file.to_numpy())):
        numbers[rows] = fold
    space = LabelSpace(classes=CATEGORIES, multiple=True, ratings=scales)
    return LabelledRows(space, targets_of(people), np.ones(len(people)), numbers)


def folds(photos: np.ndarray, salt: str = "") -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A photo's fold follows from its name, so it is the same for every modality, whoever is absent."""
    return PredefinedSplit([hashlib.sha256(f"{salt}{name}".encode()).digest()[0] % _FOLDS for name in photos]).split()
