"""Reading a labelled set: a folder with `labels.csv`, and pictures or strips of square pictures."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from emocore.labels import EMOTIONS

Picture = Callable[[], np.ndarray]  # reads it, as RGB


def read_labels(folder: Path, split: str | None = None) -> pd.DataFrame:
    table = pd.read_csv(folder / "labels.csv")
    return (table[table.split == split] if split else table).reset_index(drop=True)


def pictures_of(folder: Path, table: pd.DataFrame) -> list[Picture]:
    @lru_cache(maxsize=1)
    def opened(file: str) -> np.ndarray:
        return np.asarray(Image.open(folder / file).convert("RGB"))

    def in_strip(file: str, row: int) -> np.ndarray:
        side = opened(file).shape[1]
        return opened(file)[row * side : (row + 1) * side]

    if "row" in table:
        return [partial(in_strip, *place) for place in zip(table.file, table.row, strict=True)]
    return [partial(opened, file) for file in table.file]


def among(*emotions: str) -> np.ndarray:
    """(7,): 1 for those named."""
    return np.isin(EMOTIONS, emotions).astype(np.float64)


def allowed_by(table: pd.DataFrame) -> np.ndarray:
    """(N, 7): the emotions that each row's label leaves open; none for a label such as contempt."""
    if "smile" in table:
        return np.where(table.smile.to_numpy(bool)[:, None], among("happy"), 1 - among("happy"))
    return np.array([NEGATIVE if label == "pain" else among(label) for label in table.label]).reshape(-1, len(EMOTIONS))


NEGATIVE = among("angry", "disgust", "fear", "sad")
