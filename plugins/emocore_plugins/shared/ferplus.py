"""FER-2013 faces with their FER+ votes, read from 48-pixel-wide strips and `labels.csv`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

# In the order of the seven basic emotions.
_VOTE_COLUMNS = [
    f"votes_{name}" for name in ("anger", "disgust", "fear", "happiness", "sadness", "surprise", "neutral")
]


@dataclass(frozen=True)
class FerSplit:
    faces: np.ndarray  # (N, 48, 48) uint8
    table: pd.DataFrame

    @property
    def votes(self) -> np.ndarray:
        """(N, 7) vote counts."""
        return np.asarray(self.table[_VOTE_COLUMNS], np.float32)

    @property
    def has_top_vote(self) -> np.ndarray:
        """Rows that copy no training face and whose top vote is one of the seven."""
        others = self.table[["votes_contempt", "votes_unknown", "votes_NF"]].to_numpy().max(1)
        return np.asarray((self.votes.max(1) > others) & (self.table.copy_of_train == 0))


def read_split(folder: Path, split: str) -> FerSplit:
    strips = [np.asarray(Image.open(path).convert("L")) for path in sorted(folder.glob(f"{split}_*"))]
    table = pd.read_csv(folder / "labels.csv").query("split == @split").reset_index(drop=True)
    return FerSplit(np.concatenate(strips).reshape(-1, 48, 48), table)
