"""Which emotions posture can speak of, and how loudly."""

import logging

import numpy as np
from scipy.stats import mannwhitneyu
from sklearn.linear_model import LogisticRegression

from emocore.labels import EMOTIONS
from emocore.scores import softmax

logger = logging.getLogger(__name__)

_LEAST_EXAMPLES = 50
_SIGNIFICANCE = 0.01


def validated(logits: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """For each emotion, whether enough of these people show it, and they score higher on it than the others do."""
    passed = []
    for emotion, scores, shown in zip(EMOTIONS, softmax(logits).T, shares.T > 0, strict=True):
        test = mannwhitneyu(scores[shown], scores[~shown], alternative="greater")
        passed.append(shown.sum() >= _LEAST_EXAMPLES and test.pvalue < _SIGNIFICANCE)
        area = test.statistic / (shown.sum() * (~shown).sum())
        logger.info("%s: %d examples, AUC %.2f, passed: %s", emotion, shown.sum(), area, passed[-1])
    return np.array(passed)


def scaling(logits: np.ndarray, shares: np.ndarray) -> dict[str, np.ndarray]:
    """A softmax regression from held-out logits to the shares of the same emotions."""
    people, emotions = np.nonzero(shares)
    centring = np.eye(logits.shape[1]) - 1 / logits.shape[1]  # only the differences between logits were trained
    fitted = LogisticRegression(C=0.1, max_iter=1000).fit(logits[people] @ centring, emotions, shares[people, emotions])
    return {"scaling": centring @ fitted.coef_.T, "offsets": fitted.intercept_}
