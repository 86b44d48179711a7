"""The `pool` fusion: each modality adds its weighted log-ratio to a prior.

The 26 categories and the three dimensions are a weighted mean of logits and of ratings.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field, NonNegativeFloat

from emocore.labels import CATEGORIES, DIMENSIONS, EMOTION_OF_CATEGORY, EMOTIONS
from emocore.plugin import Evidence, Fusion, Modality, NetworkModality, Options, Readings, Resources, Verdict
from emocore.scores import sigmoid, softmax

CATEGORY_COLUMNS = slice(0, len(CATEGORIES))
DIMENSION_COLUMNS = slice(len(CATEGORIES), len(CATEGORIES) + len(DIMENSIONS))
COLUMNS = DIMENSION_COLUMNS.stop
VALENCE = DIMENSION_COLUMNS.start
_CATEGORIES_OF = np.array([[EMOTION_OF_CATEGORY.get(name) == one for name in CATEGORIES] for one in EMOTIONS], float)
_LEAST_CHANCE = 1e-4
_DOUBTFUL, _CLEAR = 0.5, 0.85  # scores of an emotion

EMOTION_COLUMN = COLUMNS  # among a modality's fitted weights, after those of the ratings
_FLOOR = 1e-9
_NO_OFFSETS = np.zeros(COLUMNS)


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
    chances = np.minimum(np.maximum(values[..., CATEGORY_COLUMNS], _LEAST_CHANCE), 1 - _LEAST_CHANCE)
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


class PoolOptions(Options):
    weights: dict[str, NonNegativeFloat] = Field(default={}, description="Overrides the weights of modalities.")
    fitted: bool = Field(default=True, description="Use the weights fitted for the bundled modalities, not their own.")
    most_pull: float = Field(
        default=1.0, ge=0, description="Most that supporting modalities together may shift the leader's log-odds."
    )
    valence_lead: float = Field(
        default=0.75, ge=0, le=1, description="How far a leader with a clear emotion draws the valence to its own."
    )
    least_score: float = Field(default=0.35, ge=0, le=1, description="Top score needed to name an emotion.")
    least_lift: float = Field(
        default=1.25, ge=0, description="With only supporting modalities, how many times its prior that score must be."
    )


@dataclass(frozen=True)
class _Trust:
    standing: float  # the modality's own weight, or the user's; from 1 up it leads
    on_emotions: float
    on_ratings: np.ndarray
    offsets: np.ndarray
    nudge: float  # of the categories, by its scores on the emotions


@dataclass(frozen=True)
class _Voter:
    """A modality whose labels are among the pipeline's."""

    places: list[int]
    prior: np.ndarray
    standing: float
    weight: float


class Pool(Fusion):
    """A modality of weight 1 or more leads. The others support it, and cannot overturn a clear reading."""

    Options = PoolOptions
    options: PoolOptions

    def __init__(self, options: PoolOptions, resources: Resources, fitted: Mapping[str, np.ndarray] | None = None):
        """`fitted` takes the place of the bundled weights."""
        super().__init__(options, resources)
        self._fitted = fitted or (resources.arrays("pool") if options.fitted else {})

    def fuse(
        self, people: Sequence[Readings], modalities: Mapping[str, Modality], labels: tuple[str, ...]
    ) -> list[Verdict]:
        if not (people and modalities):
            return [Verdict() for _ in people]
        trusts = {name: self._trust(name, modality) for name, modality in modalities.items()}
        voters = {
            name: _Voter(
                [labels.index(label) for label in modality.labels],
                _equal_shares(len(modality.labels)) if modality.prior is None else modality.prior,
                trusts[name].standing,
                trusts[name].on_emotions,
            )
            for name, modality in modalities.items()
            if modality.labels and set(modality.labels) <= set(labels)
        }
        ratings = self._ratings(people, modalities, trusts)
        return [Verdict(**self._vote(one, voters, labels), **rated) for one, rated in zip(people, ratings, strict=True)]

    def _trust(self, name: str, modality: Modality) -> _Trust:
        standing = self.options.weights.get(name, modality.weight)
        fitted = self._fitted if is_stock(modality) else {}
        weights = fitted.get(f"{name}.weights")
        if weights is None or name in self.options.weights:
            weights = np.full(COLUMNS + 1, standing)
        on_emotions = standing if standing >= 1 else float(weights[EMOTION_COLUMN])
        nudge = fitted[f"{name}.nudge"].item() if standing and f"{name}.nudge" in fitted else 0.0
        return _Trust(standing, on_emotions, weights[:COLUMNS], fitted.get(f"{name}.offsets", _NO_OFFSETS), nudge)

    def _ratings(
        self, people: Sequence[Readings], modalities: Mapping[str, Modality], trusts: Mapping[str, _Trust]
    ) -> list[dict[str, Any]]:
        """Each person's categories and dimensions."""
        values, reliabilities = tabulated(people, list(trusts))
        weights = reliabilities[..., None] * np.array([trust.on_ratings for trust in trusts.values()])
        means = mean_of(values, weights, np.array([trust.offsets for trust in trusts.values()]))
        for name, trust in trusts.items():
            if trust.nudge:
                means[:, CATEGORY_COLUMNS] += trust.nudge * leanings(people, name, modalities[name])
        leaders = {name: modalities[name] for name, trust in trusts.items() if trust.standing >= 1}
        clear = clarities(people, leaders, list(trusts))
        means[:, VALENCE] = led_valence(means[:, VALENCE], values[..., VALENCE], clear, self.options.valence_lead)
        return [
            {
                "categories": None if math.isnan(categories[0]) else categories,
                "dimensions": {
                    name: min(max(value, 1.0), 10.0)
                    for name, value in zip(DIMENSIONS, ratings, strict=True)
                    if not math.isnan(value)
                },
            }
            for categories, ratings in zip(
                sigmoid(means[:, CATEGORY_COLUMNS]), means[:, DIMENSION_COLUMNS].tolist(), strict=True
            )
        ]

    def _vote(self, readings: Readings, voters: Mapping[str, _Voter], labels: tuple[str, ...]) -> dict[str, Any]:
        """One person's scores over `labels`, with what they add up from."""
        votes, weights = {}, {}
        for name, voter in voters.items():
            answer = readings.get(name)
            if isinstance(answer, Evidence) and answer.scores is not None and voter.weight * answer.reliability > 0:
                votes[name], weights[name] = answer.scores, voter.weight * answer.reliability
        if not votes:
            return {}
        prior = _common_prior([voters[name] for name in votes], len(labels))
        pulls = {name: _pull(scores, voters[name], weights[name], prior) for name, scores in votes.items()}
        supporters = [name for name in votes if voters[name].standing < 1]
        led = len(supporters) < len(votes)
        if led and supporters and (spread := np.ptp(sum(pulls[name] for name in supporters))) > self.options.most_pull:
            for name in supporters:
                pulls[name] *= self.options.most_pull / spread
                weights[name] *= self.options.most_pull / spread

        scores = softmax(np.log(prior) + sum(pulls.values()))
        top = int(scores.argmax())
        clear = scores[top] >= self.options.least_score and (led or scores[top] >= self.options.least_lift * prior[top])
        total = sum(weights.values())
        return {
            "scores": scores,
            "emotion": labels[top] if clear else None,
            "weights": {name: float(weight / total) for name, weight in weights.items()},
            "prior": prior,
            "contributions": pulls,
        }


def is_stock(modality: Modality) -> bool:
    """Whether it is what the bundled fusions were fitted on: the default architecture, with its own head."""
    return not (modality.retrained or isinstance(modality, NetworkModality))


def _equal_shares(count: int) -> np.ndarray:
    return np.full(count, 1 / count)


def _common_prior(voters: Sequence[_Voter], labels: int) -> np.ndarray:
    """That of the voter of highest standing among those who know every label."""
    prior = _equal_shares(labels)
    if complete := [voter for voter in voters if len(voter.places) == labels]:
        strongest = max(complete, key=lambda voter: voter.standing)
        prior[strongest.places] = np.maximum(strongest.prior, _FLOOR)
    return prior


def _pull(scores: np.ndarray, voter: _Voter, weight: float, prior: np.ndarray) -> np.ndarray:
    """Weighted log-ratios over all labels. A modality that knows only some leaves their total share as it was."""
    ratios = weight * np.log(np.maximum(scores, _FLOOR) / np.maximum(voter.prior, _FLOOR))
    ratios -= ratios.max()  # so that no weight is large enough to overflow
    shares, pull = prior[voter.places], np.zeros(len(prior))
    pull[voter.places] = ratios - math.log(shares @ np.exp(ratios) / shares.sum())
    return pull
