"""How well predicted targets match the true ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel
from scipy.stats import binomtest, rankdata
from sklearn.metrics import average_precision_score, confusion_matrix

from emocore.trained.space import LabelSpace

_LEAST_GROUPS = 5  # to resample


class Estimate(BaseModel):
    value: float
    low: float | None = None  # of the 95% interval, from resampling people, videos or photos
    high: float | None = None
    baseline: float | None = None  # of the best answer that is the same for everyone

    def __str__(self) -> str:
        return f"{self.value:.3f}" + ("" if self.low is None else f" ({self.low:.3f} to {self.high:.3f})")


class ClassFigures(BaseModel):
    examples: int
    average_precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Outcomes:
    """A row for each example, with NaN for an unknown target and for one that got no answer."""

    space: LabelSpace
    truth: np.ndarray
    predicted: np.ndarray
    groups: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Outcomes:
        return Outcomes(self.space, self.truth[rows], self.predicted[rows], self.groups[rows])

    @property
    def answered(self) -> np.ndarray:
        known = ~np.isnan(self.predicted + self.truth)
        labelled = ~np.isnan(self.truth[:, self.space.class_columns]).all(1)
        return np.where(labelled, known[:, self.space.class_columns].any(1), known.any(1))

    def pairs(self, columns: slice) -> tuple[np.ndarray, np.ndarray]:
        """Truth and prediction of the examples that have both."""
        rows = ~np.isnan(self.truth[:, columns] + self.predicted[:, columns]).any(1)
        return self.truth[rows, columns], self.predicted[rows, columns]

    def with_gaps_filled(self) -> Outcomes:
        """No answer counts as a wrong class, a chance of zero or the mean rating."""
        fill = np.r_[np.zeros(len(self.space.classes)), [scale.mean for scale in self.space.ratings.values()]]
        return Outcomes(self.space, self.truth, np.where(np.isnan(self.predicted), fill, self.predicted), self.groups)

    def interval(self, measure: Callable[[np.ndarray], float]) -> Estimate:
        """Of `measure(row_indices)`. Resampling inflates a mAP, so the draws are centred on the measured value.

        There is none from a handful of groups, or where the draws agree: that shows a small sample, not a sure figure.
        """
        order = np.argsort(self.groups, kind="stable")
        members = np.split(order, np.flatnonzero(np.diff(self.groups[order])) + 1)
        value = measure(order)
        if len(members) < _LEAST_GROUPS:
            return Estimate(value=value)
        draws = bootstrap(lambda at: measure(np.concatenate([members[one] for one in at])), len(members))
        low, middle, high = np.nanpercentile(draws, (2.5, 50, 97.5))
        if not high - low > 1e-9:
            return Estimate(value=value)
        return Estimate(value=value, low=low + value - middle, high=high + value - middle)


@dataclass(frozen=True)
class Metric:
    columns: slice
    formula: Callable[[np.ndarray, np.ndarray], float]  # of the truth and the prediction
    headline: bool = False
    resampled: bool = True  # resampling inflates a calibration error, so that gets no interval
    bounds: tuple[float, float] = (0, 1)

    def __call__(self, outcomes: Outcomes) -> float:
        truth, predicted = outcomes.pairs(self.columns)
        return float(self.formula(truth, predicted)) if len(truth) else np.nan

    def figure(self, outcomes: Outcomes) -> Estimate:
        found = (
            outcomes.interval(lambda rows: self(outcomes[rows])) if self.resampled else Estimate(value=self(outcomes))
        )
        ends = [end for end in (found.low, found.high) if end is not None]
        if self.formula is _accuracy:
            ends += self._wilson(outcomes, found)
        low, high = np.clip([min(ends), max(ends)], *self.bounds).tolist() if ends else (None, None)
        return Estimate(value=found.value, low=low, high=high)

    def _wilson(self, outcomes: Outcomes, resampled: Estimate) -> list[float]:
        """Resampling makes too narrow an interval near 0 and 1. Where it made none, each group counts as one trial."""
        groups = outcomes.groups[~np.isnan((outcomes.truth + outcomes.predicted)[:, self.columns]).any(1)]
        trials = len(set(groups)) if resampled.low is None else len(groups)
        if trials < 2:
            return []
        return [resampled.value, *binomtest(round(resampled.value * trials), trials).proportion_ci(method="wilson")]

    def baseline(self, outcomes: Outcomes) -> float:
        truth, _ = outcomes.pairs(self.columns)
        usual = np.median(truth, 0) if self.formula is _error else truth.mean(0)
        return float(self.formula(truth, np.tile(usual, (len(truth), 1))))


def metrics_of(space: LabelSpace) -> dict[str, Metric]:
    classes, metrics = space.class_columns, {}
    if space.multiple:
        metrics = {
            "mAP": Metric(classes, _precision, True),
            "calibration error": Metric(classes, _chance_error, resampled=False),
        }
    elif space.classes:
        metrics = {
            "accuracy": Metric(classes, _accuracy, True),
            "balanced accuracy": Metric(classes, lambda truth, scores: np.nanmean(_recalls(truth, scores))),
            "mAP": Metric(classes, _precision),
            "calibration error": Metric(classes, _top_error, resampled=False),
        }
    for at, name in enumerate(space.ratings, len(space.classes)):
        metrics[f"{name} error"] = Metric(slice(at, at + 1), _error, True, bounds=(0, np.inf))
        metrics[f"{name} correlation"] = Metric(slice(at, at + 1), _correlation, bounds=(-1, 1))
    return metrics


def figures_of(outcomes: Outcomes) -> dict[str, Estimate]:
    """On the examples that got an answer."""
    return {
        name: measure.figure(outcomes).model_copy(update={"baseline": measure.baseline(outcomes)})
        for name, measure in metrics_of(outcomes.space).items()
        if not np.isnan(measure(outcomes))
    }


def class_figures(outcomes: Outcomes) -> dict[str, ClassFigures]:
    truth, scores = outcomes.pairs(outcomes.space.class_columns)
    if not truth.size:
        return {}
    found = (truth * (scores >= 0.5)).sum(0) / np.maximum(truth.sum(0), 1)
    recalls = found if outcomes.space.multiple else _recalls(truth, scores)
    return {
        name: ClassFigures(
            examples=int(shown.sum()),
            average_precision=average_precision_score(shown, column) if shown.any() else None,
            recall=recall if shown.any() else None,
        )
        for name, shown, column, recall in zip(outcomes.space.classes, truth.T, scores.T, recalls, strict=True)
    }


def confusion_of(outcomes: Outcomes) -> list[list[int]] | None:
    """A row for each true class, and a column for each class with the top score."""
    truth, scores = outcomes.pairs(outcomes.space.class_columns)
    if outcomes.space.multiple or not truth.size:
        return None
    return confusion_matrix(truth.argmax(1), scores.argmax(1), labels=range(truth.shape[1])).tolist()


def _hits(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return (truth.argmax(1) == scores.argmax(1)) & scores.any(1)


def _accuracy(truth: np.ndarray, scores: np.ndarray) -> float:
    return _hits(truth, scores).mean()


def _recalls(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return _hits(truth, scores) @ truth / np.where(truth.any(0), truth.sum(0), np.nan)


def _precision(truth: np.ndarray, scores: np.ndarray) -> float:
    return mean_average_precision(truth, scores) / 100 if truth.any() else np.nan


def _top_error(truth: np.ndarray, scores: np.ndarray) -> float:
    return calibration_error(truth.argmax(1), scores)


def _chance_error(truth: np.ndarray, chances: np.ndarray) -> float:
    """Each label of each example is a choice between two classes."""
    return calibration_error(truth.ravel().astype(int), np.column_stack([1 - chances.ravel(), chances.ravel()]))


def _error(truth: np.ndarray, ratings: np.ndarray) -> float:
    return np.abs(truth - ratings).mean()


def _correlation(truth: np.ndarray, ratings: np.ndarray) -> float:
    return np.corrcoef(truth[:, 0], ratings[:, 0])[0, 1] if np.ptp(truth) and np.ptp(ratings) else 0.0


def mean_answers(answers: np.ndarray, owners: np.ndarray, examples: int) -> np.ndarray:
    """From a row for each moment to one for each example; `owners` says whose each moment is."""
    sums, counts = np.zeros((2, examples, answers.shape[1]))
    np.add.at(sums, owners, np.nan_to_num(answers))
    np.add.at(counts, owners, ~np.isnan(answers))
    return sums / np.where(counts, counts, np.nan)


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
