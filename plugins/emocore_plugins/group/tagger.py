"""From a scene embedding to the tags that the network observes."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tagger:
    tags: tuple[str, ...]
    vectors: np.ndarray  # (T, 768) embeddings of the tags' prompts
    leanings: np.ndarray  # (T,) the label that each tag is guessed to go with, before any photo is counted
    per_photo: int  # how many tags a photo gets
    embedder: str  # digest of the weights that made `vectors`

    def seen(self, embeddings: np.ndarray) -> np.ndarray:
        """(..., T) booleans: the tags that match each picture best."""
        ranks = np.argsort(np.argsort(-embeddings @ self.vectors.T, kind="stable"))
        return ranks < self.per_photo
