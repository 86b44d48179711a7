"""Turning a network's raw outputs into chances and ratings, without changing the order of any class's scores."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from emocore.scores import sigmoid, softmax
from emocore.trained.space import LabelledRows, LabelSpace

_ROUNDS = 30
_FEW_EXAMPLES = 8  # of a label among the held-out rows; its slope is then halved

UNSEEN = -1  # the fold of rows that are only predicted
CALIBRATING = 0


def calibration(outputs: np.ndarray, held_out: LabelledRows, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A slope and an offset for each column of `outputs`. `shares` are the classes' among all training examples."""
    space = held_out.space
    slopes, offsets = np.zeros(space.width), np.zeros(space.width)
    if space.classes:
        columns = space.class_columns
        slopes[columns], offsets[columns] = _for_classes(outputs[:, columns], held_out, shares)
    for column, ratings in enumerate(space.standard_ratings(held_out.targets).T, len(space.classes)):
        known = ~np.isnan(ratings)
        if known.sum() > 2 and (spread := outputs[known, column].var(ddof=1)) > 0:
            slopes[column] = np.clip(np.cov(outputs[known, column], ratings[known])[0, 1] / spread, 0, 2)
        offsets[column] = -slopes[column] * outputs[:, column].mean()
    return slopes, offsets


def carried_over(
    slopes: np.ndarray, offsets: np.ndarray, first: np.ndarray, second: np.ndarray, space: LabelSpace
) -> tuple[np.ndarray, np.ndarray]:
    """The first network's calibration for a second, whose outputs on the same rows have another level and spread."""
    spreads = np.array([first.std(0), second.std(0)]) + 1e-6
    if space.classes:
        spreads[:, space.class_columns] = spreads[:, space.class_columns].mean(1, keepdims=True)
    own = slopes * spreads[0] / spreads[1]
    return own, offsets + slopes * first.mean(0) - own * second.mean(0)


def _for_classes(outputs: np.ndarray, held_out: LabelledRows, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Few held-out rows can fit only one slope for all classes. The offsets give each class its share."""
    multiple, truth = held_out.space.multiple, held_out.targets[:, held_out.space.class_columns]
    known = ~np.isnan(truth[:, 0])
    doubt = 2 / (held_out.weights[known].sum() + 2)  # as in Platt's scaling, so that few rows never give certainty
    aims = (1 - doubt) * truth[known] + doubt * shares
    expected = shares * held_out.weights.sum()
    units = expected / (expected + multiple * _FEW_EXAMPLES) / (outputs.std(0).mean() + 1e-6)
    link = sigmoid if multiple else softmax

    def offsets_for(slopes: np.ndarray) -> np.ndarray:
        offsets = np.log(shares) - slopes * outputs.mean(0)
        for _ in range(_ROUNDS):
            offsets += np.log(shares / (link(slopes * outputs + offsets).mean(0) + 1e-12))
        return offsets

    def loss(log_slope: float) -> float:
        slopes = np.exp(log_slope) * units
        chances = link(slopes * outputs[known] + offsets_for(slopes)).clip(1e-9, 1 - 1e-9)
        likelihoods = aims * np.log(chances) + multiple * (1 - aims) * np.log(1 - chances)
        return -float(held_out.weights[known] @ likelihoods.sum(1))

    slopes = np.exp(minimize_scalar(loss, bounds=(-3, 2)).x) * units
    return slopes, offsets_for(slopes)


def temperature(logits: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The factor on the logits that fits best, and the loss with it.

    As in Platt's scaling, one imagined mistake keeps a small set without any from giving certainty.
    """
    known = ~np.isnan(shares[:, 0])
    doubt = 2 / (weights[known].sum() + 2)
    aims = weights[known, None] * ((1 - doubt) * shares[known] + doubt / shares.shape[1])
    best = minimize_scalar(lambda log: -(aims * log_softmax(np.exp(log) * logits[known], 1)).sum(), bounds=(-3, 2))
    return float(np.exp(best.x)), float(best.fun)
