"""EMOTIC's labels, from a table with `categories` (joined by `;`), `valence`, `arousal` and `dominance`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from emocore.labels import CATEGORIES, DIMENSIONS, emotion_shares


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
