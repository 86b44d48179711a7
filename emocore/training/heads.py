"""Fitting a linear head on each modality's frozen features, and a fusion over the heads.

The folds choose each penalty and scaling, and calibrate the result.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from emocore.core.components import Fusion, Readings
from emocore.core.evidence import Evidence
from emocore.cues import Absent
from emocore.datasets.cache import Cache, fingerprint
from emocore.errors import PluginError, UsageError
from emocore.evaluation.metrics import Outcomes, metrics_of
from emocore.labels import EMOTIONS
from emocore.pipeline.contracts import blamed_on
from emocore.pipeline.pipeline import Pipeline
from emocore.trained.folder import FUSION, code_digest
from emocore.trained.heads import Learned, Retrained, TrainableFusion, WithValues, features_of, with_outputs
from emocore.trained.space import LabelledRows
from emocore.training.calibration import platt_scaling, temperature
from emocore.training.card import Training
from emocore.training.preparing import Part, Prepared

_LEADING, _SUPPORTING = 1.0, 0.5

_PENALTIES = (100, 10, 3, 1, 0.3, 0.1, 0.03, 0.003)  # on rows of about unit length
_UNSEEN_LOGIT = -10.0

Line = tuple[np.ndarray, np.ndarray]  # weights (features, outputs) and bias (outputs,)
_Solver = Callable[[np.ndarray, np.ndarray, np.ndarray], Iterator[Line]]  # a line for each penalty


class HeadFit:
    """The heads, and what they and their fusion answer for examples that they have not seen."""

    def __init__(self, prepared: Prepared, pipeline: Pipeline) -> None:
        self._prepared, self._providers, space = prepared, pipeline.assembly.providers, prepared.space
        self._labelled = prepared.train.labelled(space, prepared.folds)
        self._labels, bases = space.labels or EMOTIONS, pipeline.assembly.modalities
        self.arrays: dict[str, dict[str, np.ndarray]] = {}
        columns = {name: self._fit_head(name) for name in bases}
        self._people = [dict(zip(columns, answers, strict=True)) for answers in zip(*columns.values(), strict=True)]
        leader = max(bases, key=self._merit)
        for name, base in bases.items():
            vote = (_LEADING if name == leader else _SUPPORTING) if space.classes else base.weight
            self.arrays[name]["vote"] = np.array([vote])
        self._heads = {name: Retrained(name, base, space, self.arrays[name]) for name, base in bases.items()}
        self._part = prepared.val or prepared.train

    def join(self, fusion: Fusion, name: str, seed: int, scratch: Cache) -> None:
        space, predicted = self._prepared.space, None
        with blamed_on(name):
            if isinstance(fusion, TrainableFusion):
                seen = [one.tobytes() for head in self.arrays.values() for one in head.values()]
                key = fingerprint(
                    name, fusion.options, code_digest(fusion), seed, seen, self._labelled.targets.tobytes()
                )
                arrays, predicted = fusion.fit(self._people, self._heads, self._labelled, seed, scratch.path(key))
                self.arrays[FUSION] = arrays
                fusion.prepare(Learned(space, tuple(self._heads), arrays), {**self._providers, **self._heads})
            if val := self._prepared.val:
                self._people = [{n: self._heads[n].answer(one) for n, one in row.items()} for row in val.people]
            if val or predicted is None:
                verdicts = WithValues(fusion, space).fuse(self._people, self._heads, self._labels)
                predicted = np.array([space.read(verdict, self._labels) for verdict in verdicts])
        self._predicted = predicted

    def training(self, seed: int) -> Training:
        prepared = self._prepared
        folds = f"{prepared.folds.max() + 1} folds"
        method = f"{folds}, which also chose the penalty and the calibration, {prepared.kept_apart}"
        headlines = {name: measure for name, measure in metrics_of(prepared.space).items() if measure.headline}
        heads = {name: self._alone(name, self._part) for name in self._heads if len(self._heads) > 1}
        alone = {
            head: {name: one.figure(outcomes) for name, one in headlines.items() if not np.isnan(one(outcomes))}
            for head, outcomes in heads.items()
        }
        return prepared.training(seed, method, self._part.outcomes(prepared.space, self._predicted), alone)

    def _fit_head(self, name: str) -> list[Evidence | Absent]:
        """Store the head's arrays, and return each row's held-out answer."""
        space = self._prepared.space
        features = _features(name, self._prepared.train.people)
        labelled = self._labelled[np.array(list(features), int)]
        _check_enough(name, labelled)
        fitted = fit_head(np.array(list(features.values()), np.float64), labelled)
        counts = labelled.class_counts
        self.arrays[name] = {"weights": fitted.weights, "bias": fitted.bias, "prior": counts / counts.sum()}
        outputs = dict(zip(features, fitted.held_out, strict=True))
        return [
            with_outputs(one, space, outputs[row]) if isinstance(one := readings[name], Evidence) and row in outputs
            else Absent("no features")
            for row, readings in enumerate(self._prepared.train.people)
        ]  # fmt: skip

    def _merit(self, name: str) -> float:
        """The first headline figure of a head with classes, on the examples that it can read."""
        measure = next(iter(metrics_of(self._prepared.space).values()))
        return measure(self._alone(name, self._prepared.train))

    def _alone(self, name: str, part: Part) -> Outcomes:
        space, answers = self._prepared.space, [readings[name] for readings in self._people]
        unknown = np.full(space.width, np.nan)
        rows = [space.read(one, self._labels) if isinstance(one, Evidence) else unknown for one in answers]
        return part.outcomes(space, np.array(rows))


def _features(name: str, people: Sequence[Readings]) -> dict[int, np.ndarray]:
    """By row."""
    found = {row: features_of(name, one) for row, all_ in enumerate(people) if isinstance(one := all_[name], Evidence)}
    features = {row: one for row, one in found.items() if one is not None}
    if len(widths := {len(one) for one in features.values()}) > 1:
        raise PluginError(
            f"Plugin '{name}' returned {min(widths)} features for one person and {max(widths)} for another."
        )
    return features


def _check_enough(name: str, labelled: LabelledRows) -> None:
    for target, column in zip((*labelled.space.classes, *labelled.space.ratings), labelled.targets.T, strict=True):
        if len(set(labelled.folds[~np.isnan(column)])) < 2:
            raise UsageError(
                f"'{name}' gives features for too few people or files to learn '{target}' and check it "
                f"({np.count_nonzero(~np.isnan(column))} rows). Add examples, or leave the modality out."
            )


@dataclass(frozen=True)
class Fitted:
    weights: np.ndarray
    bias: np.ndarray
    held_out: np.ndarray  # each row's outputs from a head that was fitted without its fold

    def scaled(self, slope: np.ndarray | float, offset: np.ndarray | float = 0.0) -> "Fitted":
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
                model.set_params(C=1 / penalty).fit(inputs, classes, weights)
            fitted = seen[-len(model.coef_) :]  # of two classes, scikit-learn gives only the second's logit
            slopes[:, fitted], bias[fitted] = model.coef_.T, model.intercept_
        yield slopes, bias


def _ridge(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Iterator[Line]:
    for penalty in _PENALTIES:
        model = Ridge(penalty).fit(inputs, targets, weights)
        yield model.coef_.reshape(targets.shape[1], -1).T, np.ravel(model.intercept_)


def _squared_error(outputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> float:
    return float(weights @ np.square(outputs - targets).sum(1))
