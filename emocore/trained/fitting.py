"""Fitting a linear head on frozen features. The folds choose its penalty and scaling, and calibrate it."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from emocore.trained.calibration import platt_scaling, temperature
from emocore.trained.space import LabelledRows

_PENALTIES = (100, 10, 3, 1, 0.3, 0.1, 0.03, 0.003)  # on rows of about unit length
_UNSEEN_LOGIT = -10.0

Line = tuple[np.ndarray, np.ndarray]  # weights (features, outputs) and bias (outputs,)
_Solver = Callable[[np.ndarray, np.ndarray, np.ndarray], Iterator[Line]]  # a line for each penalty


@dataclass(frozen=True)
class Fitted:
    weights: np.ndarray
    bias: np.ndarray
    held_out: np.ndarray  # each row's outputs from a head that was fitted without its fold

    def scaled(self, slope: np.ndarray | float, offset: np.ndarray | float = 0.0) -> Fitted:
        return Fitted(self.weights * slope, self.bias * slope + offset, self.held_out * slope + offset)


def fit_head(features: np.ndarray, labelled: LabelledRows) -> Fitted:
    """Every target needs a known value in two folds or more."""
    space, parts = labelled.space, []
    classes = labelled.targets[:, space.class_columns]
    if space.multiple:
        fitted = _best(features, classes, labelled, _ridge, _squared_error)
        parts.append(fitted.scaled(*platt_scaling(fitted.held_out, classes, labelled.weights)))
    elif space.classes:
        fitted = _best(features, classes, labelled, _logistic, lambda *seen: temperature(*seen)[1])
        parts.append(fitted.scaled(temperature(fitted.held_out, classes, labelled.weights)[0]))
    for ratings in space.standard_ratings(labelled.targets).T:
        parts.append(_best(features, ratings[:, None], labelled, _ridge, _squared_error))
    return Fitted(*(np.hstack([getattr(part, field) for part in parts]) for field in ("weights", "bias", "held_out")))


def _best(
    features: np.ndarray,
    targets: np.ndarray,
    labelled: LabelledRows,
    solver: _Solver,
    loss: Callable[[np.ndarray, np.ndarray, np.ndarray], float],
) -> Fitted:
    known, centre, trials = ~np.isnan(targets[:, 0]), features.mean(0), []
    for scale in _scalings(features):
        inputs = (features - centre) / scale
        held_out = np.empty((len(_PENALTIES), *targets.shape))
        for fold in np.unique(labelled.folds):
            used, left = known & (labelled.folds != fold), labelled.folds == fold
            lines = solver(inputs[used], targets[used], labelled.weights[used])
            held_out[:, left] = [inputs[left] @ weights + bias for weights, bias in lines]
        losses = [loss(outputs[known], targets[known], labelled.weights[known]) for outputs in held_out]
        trials.append((min(losses), int(np.argmin(losses)), scale, held_out[np.argmin(losses)]))
    _, penalty, scale, outputs = min(trials, key=lambda trial: trial[0])
    lines = solver((features[known] - centre) / scale, targets[known], labelled.weights[known])
    weights, bias = next(line for at, line in enumerate(lines) if at == penalty)
    return Fitted(weights / scale[:, None], bias - (centre / scale) @ weights, outputs)


def _scalings(features: np.ndarray) -> list[np.ndarray]:
    """One scale for all features, which suits a network's, and one for each, which suits mixed measurements."""
    spreads = features.std(0)
    varies = spreads > 1e-5 * np.abs(features).max(0) + 1e-12  # beyond the rounding of 32-bit floats
    shared = np.where(varies, np.linalg.norm(spreads), np.inf)
    return [shared, np.where(varies, spreads * np.sqrt(varies.sum()), np.inf)]


def _logistic(inputs: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> Iterator[Line]:
    classes = shares.argmax(1)
    seen, model = np.unique(classes), LogisticRegression(warm_start=True, max_iter=200)
    for penalty in _PENALTIES:
        slopes, bias = np.zeros((inputs.shape[1], shares.shape[1])), np.full(shares.shape[1], _UNSEEN_LOGIT)
        bias[seen] = 0
        if len(seen) > 1:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the folds judge the result
                model.set_params(alpha=penalty).fit(inputs, classes, weights)
            fitted = seen[-len(model.coef_) :]  # of two classes, scikit-learn gives only the second's logit
            slopes[:, fitted], bias[fitted] = model.coef_.T, model.intercept_
        yield slopes, bias


def _ridge(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Iterator[Line]:
    for penalty in _PENALTIES:
        model = Ridge(penalty).fit(inputs, targets, weights)
        yield model.coef_.reshape(targets.shape[1], -1).T, np.ravel(model.intercept_)


def _squared_error(outputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> float:
    return float(weights @ np.square(outputs - targets).sum(1))
