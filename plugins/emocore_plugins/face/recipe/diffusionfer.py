"""DiffusionFER: synthetic faces with an emotion, a valence and an arousal."""

from pathlib import Path

import numpy as np
import pandas as pd

from emocore.labels import EMOTIONS

DIMENSIONS = ["valence", "arousal"]


def read_ratings(data: Path, split: str) -> pd.DataFrame:
    """With whole paths, and ratings moved from -1..1 to 1..10."""
    folder = data / "diffusionfer"
    table = pd.read_csv(folder / "labels.csv").query("split == @split")
    table[DIMENSIONS] = 5.5 + 4.5 * table[DIMENSIONS]
    return table.assign(file=[folder / file for file in table.file])


def emotion_places(data: Path) -> np.ndarray:
    """(7, 2): the mean valence and arousal of each emotion's training faces."""
    return read_ratings(data, "train").groupby("label")[DIMENSIONS].mean().loc[list(EMOTIONS)].to_numpy()
