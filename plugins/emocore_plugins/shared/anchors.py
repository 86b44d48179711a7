"""One scale for valence and arousal: where an emotion shows plainly, they lie near that emotion's usual ratings."""

from collections.abc import Mapping

import numpy as np

from emocore.labels import EMOTIONS

RATINGS = ["valence", "arousal"]
LEAD = 0.75
_DOUBTFUL, _CLEAR = 0.5, 0.85  # scores
_KINDS = np.array(
    [np.isin(EMOTIONS, kind) for kind in ("happy", ("angry", "disgust", "fear", "sad", "surprise"))], float
)


def clarity(score: float) -> float:
    """From 0 to 1."""
    return min(max((score - _DOUBTFUL) / (_CLEAR - _DOUBTFUL), 0), 1)


def plainness(scores: np.ndarray) -> float:
    """From 0 to 1: how clearly the seven scores show joy, or else some upset, even if they cannot tell which."""
    return clarity(float((_KINDS @ scores).max()))


def drawn_to(dimensions: Mapping[str, float], target: np.ndarray, share: float) -> dict[str, float]:
    """Valence and arousal, moved that share of the way to `target` (2,)."""
    aims = dict(zip(RATINGS, target.tolist(), strict=True))
    return {name: value + share * (aims.get(name, value) - value) for name, value in dimensions.items()}


def anchored(dimensions: Mapping[str, float], scores: np.ndarray, places: np.ndarray | None) -> Mapping[str, float]:
    """`places` (7, 2) are the emotions' usual ratings. Weights from before 0.3.0 have none."""
    return dimensions if places is None else drawn_to(dimensions, scores @ places, LEAD * plainness(scores))
