"""Joining the 26 categories and the three dimensions: a weighted mean of logits and of ratings."""

from collections.abc import Mapping, Sequence

import numpy as np

from emocore.labels import CATEGORIES, DIMENSIONS, EMOTION_OF_CATEGORY, EMOTIONS
from emocore.plugin import Evidence, Modality, Readings

CATEGORY_COLUMNS = slice(0, len(CATEGORIES))
DIMENSION_COLUMNS = slice(len(CATEGORIES), len(CATEGORIES) + len(DIMENSIONS))
COLUMNS = DIMENSION_COLUMNS.stop
VALENCE = DIMENSION_COLUMNS.start
_CATEGORIES_OF = np.array([[EMOTION_OF_CATEGORY.get(name) == one for name in CATEGORIES] for one in EMOTIONS], float)
_FLOOR = 1e-4
_DOUBTFUL, _CLEAR = 0.5, 0.85  # scores of an emotion


def tabulated(people: Sequence[Readings], names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Values (N, M, 29), NaN where a modality has none, and reliabilities (N, M)."""
    values, reliabilities = np.full((len(people), len(names), COLUMNS), np.nan), np.zeros((len(people), len(names)))
    for row, readings in enumerate(people):
        for column, name in enumerate(names):
            if isinstance(answer := readings.get(name), Evidence):
                reliabilities[row, column] = answer.reliability
                values[row, column, DIMENSION_COLUMNS] = [answer.dimensions.get(one, np.nan) for one in DIMENSIONS]
                if answer.categories is not None:
                    values[row, column, CATEGORY_COLUMNS] = answer.categories
    chances = np.minimum(np.maximum(values[..., CATEGORY_COLUMNS], _FLOOR), 1 - _FLOOR)
    values[..., CATEGORY_COLUMNS] = np.log(chances / (1 - chances))
    return values, reliabilities


def mean_of(values: np.ndarray, weights: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(N, K) from values and weights (N, M, K); NaN where nothing counts.

    `offsets` (M, K) bring the modalities to one scale. A value that stands alone is handed on as it is.
    """
    counts = (weights > 0) & ~np.isnan(values)
    weights = weights * counts
    aligned = np.where(counts, values + offsets * (counts.sum(1, keepdims=True) > 1), 0)
    return (weights * aligned).sum(1) / np.where(counts.any(1), weights.sum(1), np.nan)


def leanings(people: Sequence[Readings], name: str, modality: Modality) -> np.ndarray:
    """(N, 26): for each category, how far the score of the emotion that it maps to lies above the modality's prior."""
    surplus = np.zeros((len(people), len(EMOTIONS)))
    if modality.labels == EMOTIONS and modality.prior is not None:
        for row, readings in enumerate(people):
            if isinstance(answer := readings.get(name), Evidence) and answer.scores is not None:
                surplus[row] = answer.reliability * (answer.scores - modality.prior)
    return surplus @ _CATEGORIES_OF


def clarities(people: Sequence[Readings], leaders: Mapping[str, Modality], names: Sequence[str]) -> np.ndarray:
    """(N, M) from 0 to 1: how plainly a leader that gives a valence shows an emotion other than neutral."""
    clear = np.zeros((len(people), len(names)))
    for name, modality in leaders.items():
        for row, readings in enumerate(people):
            answer = readings.get(name)
            if isinstance(answer, Evidence) and answer.scores is not None and "valence" in answer.dimensions:
                scored = zip(modality.labels, answer.scores.tolist(), strict=True)
                top = max((score for label, score in scored if label != "neutral"), default=0.0)
                share = min(max((top - _DOUBTFUL) / (_CLEAR - _DOUBTFUL), 0), 1)
                clear[row, names.index(name)] = answer.reliability * share
    return clear


def led_valence(mean: np.ndarray, valences: np.ndarray, clear: np.ndarray, most_share: float) -> np.ndarray:
    """Draws the mean (N,) towards the valences (N, M) of clear leaders.

    The fitted weights come from photos with small faces, and would let the surroundings drown a plain expression.
    """
    gaps = np.where(clear > 0, valences - mean[:, None], 0)
    return mean + most_share * (clear * gaps).sum(1) / np.maximum(clear.sum(1), 1)
