"""EMOTIC's people, with the keypoints that COCO gives for them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from emocore.training.emotic import EmoticLabels
from emocore_plugins.posture.skeleton import UNSEEN


@dataclass(frozen=True)
class People:
    keypoints: np.ndarray  # (N, 17): all that COCO places inside the picture
    hidden: np.ndarray  # (N, 17): placed, but behind something
    labels: EmoticLabels

    @classmethod
    def of(cls, table: pd.DataFrame) -> "People":
        x, y, state = (table.filter(regex=f"_{column}$").to_numpy() for column in "xyv")
        inside = (state > 0) & (x <= table[["width"]].to_numpy()) & (y <= table[["height"]].to_numpy())
        return cls(np.where(inside, x + 1j * y, UNSEEN), state == 1, EmoticLabels.of(table))

    @property
    def visible(self) -> np.ndarray:
        return np.where(self.hidden, UNSEEN, self.keypoints)

    def __getitem__(self, rows: np.ndarray) -> "People":
        return People(self.keypoints[rows], self.hidden[rows], self.labels[rows])

    def __len__(self) -> int:
        return len(self.keypoints)
