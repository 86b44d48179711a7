"""The `pool` fusion: each modality adds its weighted log-ratio to a prior.

The 26 categories and the three dimensions are a weighted mean of logits and of ratings.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import Field, NonNegativeFloat

from emocore.labels import CATEGORIES, DIMENSIONS, EMOTION_OF_CATEGORY, EMOTIONS
from emocore.plugin import Evidence, Fusion, Modality, NetworkModality, Options, Readings, Resources, Verdict
from emocore.scores import sigmoid, softmax, stands_out
from emocore_plugins.shared.anchors import LEAD, RATINGS, clarity, drawn_to, plainness

CATEGORY_COLUMNS = slice(0, len(CATEGORIES))
DIMENSION_COLUMNS = slice(len(CATEGORIES), len(CATEGORIES) + len(DIMENSIONS))
COLUMNS = DIMENSION_COLUMNS.stop
VALENCE, AROUSAL, DOMINANCE = range(DIMENSION_COLUMNS.start, DIMENSION_COLUMNS.stop)
_CATEGORIES_OF = np.array([[EMOTION_OF_CATEGORY.get(name) == one for name in CATEGORIES] for one in EMOTIONS], float)
_LEAST_CHANCE = 1e-4
_BLANK_LEAD = 0.8  # of a leader that shows no emotion, as a share of the lead of a clear one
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
                clear[row, names.index(name)] = answer.reliability * clarity(top)
    return clear


def led_valence(mean: np.ndarray, valences: np.ndarray, clear: np.ndarray, most_share: float) -> np.ndarray:
    """Without fitted anchors: draws the mean (N,) towards the valences (N, M) of clear leaders."""
    gaps = np.where(clear > 0, valences - mean[:, None], 0)
    return mean + most_share * (clear * gaps).sum(1) / np.maximum(clear.sum(1), 1)


def combinations_of(count: int) -> np.ndarray:
    """(2 ** count, count): every way for so many modalities to be present or absent."""
    return np.arange(2**count)[:, None] >> np.arange(count) & 1 > 0


class PoolOptions(Options):
    weights: dict[str, NonNegativeFloat] = Field(default={}, description="Overrides the weights of modalities.")
    fitted: bool = Field(default=True, description="Use the weights fitted for the bundled modalities, not their own.")
    most_pull: float = Field(
        default=1.0, ge=0, description="Most that unfitted supporters together may shift the leader's log-odds."
    )
    valence_lead: float = Field(
        default=LEAD, ge=0, le=1, description="How far a clear emotion draws valence and arousal to its own."
    )
    least_score: float = Field(default=0.35, ge=0, le=1, description="Top score needed to name an emotion.")
    least_lift: float = Field(
        default=1.25, ge=0, description="With only supporting modalities, how many times its prior that score must be."
    )


@dataclass(frozen=True)
class _Trust:
    standing: float  # the modality's own weight, or the user's; from 1 up it leads
    column: int | None  # in the fitted table of weights on the emotions
    on_emotions: float  # if it has none
    on_ratings: np.ndarray
    offsets: np.ndarray
    nudge: float  # of the categories, by its scores on the emotions


@dataclass(frozen=True)
class _Voter:
    """A modality whose labels are among the pipeline's."""

    places: list[int]
    prior: np.ndarray
    standing: float
    column: int | None
    weight: float


class Pool(Fusion):
    """A modality of weight 1 or more leads. Only those that were fitted beside it can overturn a clear reading."""

    Options = PoolOptions
    options: PoolOptions

    def __init__(self, options: PoolOptions, resources: Resources, fitted: Mapping[str, np.ndarray] | None = None):
        """`fitted` takes the place of the bundled weights."""
        super().__init__(options, resources)
        self._fitted = fitted or (resources.arrays("pool") if options.fitted else {})
        self._table = self._fitted.get("on_emotions", np.zeros((1, 0)))  # a row for each of the combinations
        self._combinations = combinations_of(self._table.shape[1])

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
                trusts[name].column,
                trusts[name].on_emotions,
            )
            for name, modality in modalities.items()
            if modality.labels and set(modality.labels) <= set(labels)
        }
        is_retrained = any(modality.retrained for modality in modalities.values())
        has_anchors = "places" in self._fitted and labels == EMOTIONS and not is_retrained
        verdicts = [
            Verdict(**self._vote(one, voters, labels, is_retrained), **rated)
            for one, rated in zip(people, self._ratings(people, modalities, trusts, has_anchors), strict=True)
        ]
        if not has_anchors:
            return verdicts
        return [self._anchored(verdict, one, voters) for verdict, one in zip(verdicts, people, strict=True)]

    def _trust(self, name: str, modality: Modality) -> _Trust:
        standing = self.options.weights.get(name, modality.weight)
        fitted = self._fitted if is_stock(modality) else {}
        weights = fitted.get(f"{name}.weights")
        column = fitted[f"{name}.column"].item() if f"{name}.column" in fitted else None
        if weights is None or name in self.options.weights:
            weights, column = np.full(COLUMNS, standing), None
        # The weights of 0.2.0 have one more, for a supporter's say on the emotions.
        on_emotions = float(weights[COLUMNS]) if standing < 1 and len(weights) > COLUMNS else standing
        nudge = fitted[f"{name}.nudge"].item() if standing and f"{name}.nudge" in fitted else 0.0
        return _Trust(
            standing, column, on_emotions, weights[:COLUMNS], fitted.get(f"{name}.offsets", _NO_OFFSETS), nudge
        )

    def _ratings(
        self,
        people: Sequence[Readings],
        modalities: Mapping[str, Modality],
        trusts: Mapping[str, _Trust],
        has_anchors: bool,
    ) -> list[dict[str, Any]]:
        """Each person's categories and dimensions."""
        values, reliabilities = tabulated(people, list(trusts))
        weights = reliabilities[..., None] * np.array([trust.on_ratings for trust in trusts.values()])
        means = mean_of(values, weights, np.array([trust.offsets for trust in trusts.values()]))
        for name, trust in trusts.items():
            if trust.nudge:
                means[:, CATEGORY_COLUMNS] += trust.nudge * leanings(people, name, modalities[name])
        if has_anchors:
            means[:, DOMINANCE] = np.polyval(self._fitted["dominance_line"], means[:, DOMINANCE])
        else:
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

    def _anchored(self, verdict: Verdict, readings: Readings, voters: Mapping[str, _Voter]) -> Verdict:
        """The means come from weights for small faces in busy scenes, which would drown a plain expression.

        So they are drawn to the usual ratings of the verdict's emotions, and by as much beyond as a leader that agrees
        finds the expression stronger than usual.
        """
        raters = {
            name: answer
            for name in verdict.weights
            if isinstance(answer := readings[name], Evidence) and answer.dimensions.keys() >= set(RATINGS)
        }
        if verdict.scores is None or len(raters) == len(verdict.weights) == 1:
            return verdict
        places, share = self._fitted["places"], plainness(verdict.scores)
        target = verdict.scores @ places
        if leaders := [name for name in raters if voters[name].standing >= 1]:
            leader = max(leaders, key=verdict.weights.__getitem__)
            answer, scores = raters[leader], np.zeros(len(EMOTIONS))
            scores[voters[leader].places] = answer.scores
            surplus = np.array([answer.dimensions[name] for name in RATINGS]) - scores @ places
            target = (target + np.minimum(scores, verdict.scores).sum() * surplus).clip(1, 10)
            share = max(share, _BLANK_LEAD * answer.reliability)
        return replace(verdict, dimensions=drawn_to(verdict.dimensions, target, self.options.valence_lead * share))

    def _weights(self, reliabilities: Mapping[str, float], voters: Mapping[str, _Voter]) -> dict[str, float]:
        """A fitted modality's weight depends on who else speaks, and a less reliable one is only partly there."""
        presence = np.zeros(self._table.shape[1])
        for name, reliability in reliabilities.items():
            if voters[name].column is not None:
                presence[voters[name].column] = reliability
        fitted = (np.where(self._combinations, presence, 1 - presence).prod(1) @ self._table).tolist()
        return {
            name: voters[name].weight * reliability if (column := voters[name].column) is None else fitted[column]
            for name, reliability in reliabilities.items()
        }

    def _vote(
        self, readings: Readings, voters: Mapping[str, _Voter], labels: tuple[str, ...], is_retrained: bool
    ) -> dict[str, Any]:
        """One person's scores over `labels`, with what they add up from."""
        votes, reliabilities = {}, {}
        for name, voter in voters.items():
            answer = readings.get(name)
            if isinstance(answer, Evidence) and answer.scores is not None and voter.standing * answer.reliability > 0:
                votes[name], reliabilities[name] = answer.scores, answer.reliability
        if not votes:
            return {}
        prior = _common_prior([voters[name] for name in votes], len(labels))
        weights, leaders = self._weights(reliabilities, voters), [name for name in votes if voters[name].standing >= 1]
        fitted = [name for name in votes if voters[name].column is not None]
        if len(leaders) == 1 and leaders[0] in fitted and len(fitted) > 1:
            second = max((name for name in fitted if name not in leaders), key=weights.__getitem__)
            prior = shared_prior(prior, voters[second].prior, weights[leaders[0]] / reliabilities[leaders[0]])
        pulls = {name: _pull(scores, voters[name], weights[name], prior) for name, scores in votes.items()}
        limits_all = "most_pull" in self.options.model_fields_set or any(voters[one].column is None for one in leaders)
        limited = [name for name in votes if name not in leaders and (limits_all or voters[name].column is None)]
        if leaders and limited and (spread := np.ptp(sum(pulls[name] for name in limited))) > self.options.most_pull:
            for name in limited:
                pulls[name] *= self.options.most_pull / spread
                weights[name] *= self.options.most_pull / spread

        scores = softmax(np.log(prior) + sum(pulls.values()))
        top = int(scores.argmax())
        clear = scores[top] >= self.options.least_score
        if not leaders:
            clear &= scores[top] >= self.options.least_lift * prior[top]
            clear &= is_retrained or stands_out(top, scores, prior)
        total = sum(weights.values())
        return {
            "scores": scores,
            "emotion": labels[top] if clear else None,
            "weights": {name: float(weight / (total or 1)) for name, weight in weights.items()},
            "prior": prior,
            "contributions": pulls,
        }


def is_stock(modality: Modality) -> bool:
    """Whether it is what the bundled fusions were fitted on: the default architecture, with its own head."""
    return not (modality.retrained or isinstance(modality, NetworkModality))


def _equal_shares(count: int) -> np.ndarray:
    return np.full(count, 1 / count)


def _common_prior(voters: Sequence[_Voter], labels: int) -> np.ndarray:
    """That of the voter of highest standing, among those who know every label if any does."""
    prior, strongest = _equal_shares(labels), max(voters, key=lambda one: (len(one.places) == labels, one.standing))
    prior[strongest.places] = np.maximum(strongest.prior, _FLOOR) * (len(strongest.places) / labels)
    return prior


def shared_prior(leading: np.ndarray, second: np.ndarray, kept: float) -> np.ndarray:
    """A leader that keeps only part of its weight has only that part in the prior."""
    return softmax(kept * np.log(leading) + (1 - kept) * np.log(np.maximum(second, _FLOOR)))


def _pull(scores: np.ndarray, voter: _Voter, weight: float, prior: np.ndarray) -> np.ndarray:
    """Weighted log-ratios over all labels. A modality that knows only some leaves their total share as it was."""
    ratios = weight * np.log(np.maximum(scores, _FLOOR) / np.maximum(voter.prior, _FLOOR))
    ratios -= ratios.max()  # so that no weight is large enough to overflow
    shares, pull = prior[voter.places], np.zeros(len(prior))
    pull[voter.places] = ratios - math.log(shares @ np.exp(ratios) / shares.sum())
    return pull
