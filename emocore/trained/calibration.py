"""Turning raw outputs into chances and ratings that can be believed, from answers on held-out rows."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, logit
from sklearn.linear_model import LogisticRegression

from emocore.scores import sigmoid, softmax
from emocore.trained.space import LabelledRows, LabelSpace

_ROUNDS = 30
_LOG_SLOPES = (-3, 2)
_FEW_EXAMPLES = 8  # of a label among the held-out rows; its slope is then halved

UNSEEN = -1  # the fold of rows that are only predicted
CALIBRATING = 0


def temperature(logits: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """For one class each: the factor on the logits that fits best, and the loss with it."""
    known = ~np.isnan(shares[:, 0])
    aims = weights[known, None] * _softened(shares[known], weights[known], 1 / shares.shape[1])
    best = minimize_scalar(lambda log: -(aims * log_softmax(np.exp(log) * logits[known], 1)).sum(), bounds=_LOG_SLOPES)
    return float(np.exp(best.x)), float(best.fun)


def platt_scaling(outputs: np.ndarray, shown: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For several labels each: a slope and an offset per label. One that cannot be predicted gets its frequency."""
    known, (slopes, offsets) = ~np.isnan(shown[:, 0]), np.zeros((2, shown.shape[1]))
    for label, (guesses, truth) in enumerate(zip(outputs[known].T, shown[known].T, strict=True)):
        offsets[label] = logit((weights[known] @ truth + 0.5) / (weights[known].sum() + 1))
        if 0 < truth.sum() < len(truth) and (spread := guesses.std()) > 0:
            model = LogisticRegression().fit(guesses[:, None] / spread, truth, weights[known])
            if model.coef_.item() > 0:
                slopes[label], offsets[label] = model.coef_.item() / spread, model.intercept_.item()
    return slopes, offsets


def matrix_scaling(logits: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With many rows of three classes or more: the weights (K, K) and bias of a softmax regression on the logits."""
    rows, classes = np.nonzero(shares)
    model = LogisticRegression(alpha=10, max_iter=1000).fit(logits[rows], classes, shares[rows, classes])
    return model.coef_.T, model.intercept_


def network_scaling(outputs: np.ndarray, held_out: LabelledRows, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A slope and an offset for each column of `outputs`, which keep the order of any class's scores.

    `shares` are the classes' among all training examples.
    """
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
    aims = _softened(truth[known], held_out.weights[known], shares)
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

    slopes = np.exp(minimize_scalar(loss, bounds=_LOG_SLOPES).x) * units
    return slopes, offsets_for(slopes)


def _softened(truth: np.ndarray, weights: np.ndarray, shares: np.ndarray | float) -> np.ndarray:
    """As in Platt's scaling, one imagined mistake keeps a small set without any from giving certainty."""
    doubt = 2 / (weights.sum() + 2)
    return (1 - doubt) * truth + doubt * shares
