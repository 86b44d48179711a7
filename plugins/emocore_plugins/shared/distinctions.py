"""Calibrating a reader of the seven emotions, so that it says no more than held-out people bear out."""

import logging
from itertools import combinations

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp
from sklearn.metrics import roc_auc_score

from emocore.labels import EMOTIONS

logger = logging.getLogger(__name__)

_LEAST_PEOPLE = 10
_LEAST_AUROC = 0.65
_DOUBT = 0.02  # the prior's share in every answer, since a picture may be like none in training


def calibration(
    logits: np.ndarray, shares: np.ndarray, weights: np.ndarray, prior: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """From held-out logits (N, 7): what makes `softmax(factor * logits + offsets) @ mixing` their scores."""

    def loss(values: np.ndarray) -> float:
        chances = log_softmax(np.exp(values[0]) * logits + values[1:], 1)
        return np.square(values).sum() / 2 - weights @ (shares * chances).sum(1)

    best = minimize(loss, np.zeros(1 + len(prior))).x
    factor, offsets = float(np.exp(best[0])), best[1:]
    groups = told_apart(factor * logits + offsets, shares, weights)
    logger.info("It tells apart: %s", "; ".join(" or ".join(np.take(EMOTIONS, group)) for group in groups))
    return factor, offsets, mixing_of(groups, prior)


def told_apart(logits: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> list[list[int]]:
    """Groups of emotions, merged until every two can be told apart. An emotion with too few examples is in none."""
    labels = np.where(shares.max(1) >= 0.5, shares.argmax(1), -1)
    groups = [[at] for at in range(shares.shape[1]) if weights[labels == at].sum() >= _LEAST_PEOPLE]

    def auroc(pair: tuple[list[int], list[int]]) -> float:
        rows = np.isin(labels, pair[0] + pair[1])
        odds = logsumexp(logits[rows][:, pair[0]], 1) - logsumexp(logits[rows][:, pair[1]], 1)
        return roc_auc_score(np.isin(labels[rows], pair[0]), odds, sample_weight=weights[rows])

    while len(groups) > 1 and auroc(pair := min(combinations(groups, 2), key=auroc)) < _LEAST_AUROC:
        groups = [*(group for group in groups if group not in pair), pair[0] + pair[1]]
    return groups


def mixing_of(groups: list[list[int]], prior: np.ndarray) -> np.ndarray:
    """(7, 7): the emotions of a group divide its score as the prior does, and one in no group keeps its prior."""
    mixing, known = np.tile(prior, (len(prior), 1)), [at for group in groups for at in group]
    for group in groups:
        mixing[np.ix_(group, known)] = np.isin(known, group) * prior[known] * prior[known].sum() / prior[group].sum()
    return (1 - _DOUBT) * mixing + _DOUBT * prior
