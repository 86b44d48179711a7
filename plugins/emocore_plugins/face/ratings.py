"""Valence and arousal: each emotion's usual place, moved by how strongly the face shows it."""

from collections.abc import Mapping

import numpy as np

from emocore.labels import EMOTIONS
from emocore_plugins.shared.anchors import RATINGS
from emocore_plugins.shared.head import frontal

_NEUTRAL = EMOTIONS.index("neutral")
_INNER_LIPS, _MOUTH_CORNERS = [13, 14], [61, 291]


def strength_signs(scores: np.ndarray, mesh: np.ndarray | None) -> np.ndarray:
    """How open and how wide the mouth is (NaN without a mesh), and the log-odds against neutral."""
    odds = np.log((1 + 1e-4 - scores[_NEUTRAL]) / (scores[_NEUTRAL] + 1e-4))
    if mesh is None:
        return np.array([np.nan, np.nan, odds])
    points = frontal(mesh)[:, :2]
    opening, width = (np.linalg.norm(points[one] - points[other]) for one, other in (_INNER_LIPS, _MOUTH_CORNERS))
    return np.array([np.sqrt(opening), width, odds])


def ratings_of(scores: np.ndarray, mesh: np.ndarray | None, fitted: Mapping[str, np.ndarray]) -> dict[str, float]:
    """`fitted` has each emotion's `dimensions` (7, 2) and perhaps its `usual_signs` (7, 3) and `slopes` (7, 3, 2)."""
    places = fitted["dimensions"]
    if "slopes" in fitted:
        surplus = np.nan_to_num(strength_signs(scores, mesh) - fitted["usual_signs"])
        places = places + np.einsum("es,esr->er", surplus, fitted["slopes"])
    return dict(zip(RATINGS, (scores @ places).clip(1, 10).tolist(), strict=True))
