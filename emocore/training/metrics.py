"""The figures that recipes and benchmarks report."""

from collections.abc import Callable

import numpy as np
from scipy.stats import rankdata


def mean_average_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    """In percent, over the classes that occur in `truth`. scikit-learn's is the same, but too slow for a bootstrap."""
    occurs = truth.any(0)
    shown, scores = truth[:, occurs] > 0, scores[:, occurs]
    precisions = rankdata(np.where(shown, -scores, np.inf), "max", axis=0) / rankdata(-scores, "max", axis=0)
    return 100 * float(precisions.mean(0, where=shown).mean())


def calibration_error(truth: np.ndarray, scores: np.ndarray, bins: int = 15) -> float:
    """Expected calibration error of the top score, over bins of equal width. `truth` holds class indices."""
    confidence = scores.max(1)
    gaps = np.bincount(np.minimum(confidence * bins, bins - 1).astype(int), confidence - (scores.argmax(1) == truth))
    return float(np.abs(gaps).sum() / len(truth))


def bootstrap(figure: Callable[[np.ndarray], float], rows: int, draws: int = 200) -> list[float]:
    """`figure(row_indices)` on resampled rows."""
    rng = np.random.default_rng(0)
    return [figure(rng.integers(rows, size=rows)) for _ in range(draws)]


def bootstrap_interval(figure: Callable[[np.ndarray], float], rows: int, draws: int = 200) -> tuple[float, float]:
    """The 95% interval of `figure(row_indices)`."""
    low, high = np.nanpercentile(bootstrap(figure, rows, draws), (2.5, 97.5))
    return float(low), float(high)
