"""The `pool` fusion: each modality adds its weighted log-ratio to a prior."""

from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import Field, NonNegativeFloat

from emocore.labels import DIMENSIONS
from emocore.plugin import Evidence, Fusion, Modality, Options, Readings, Verdict

_FLOOR = 1e-6


class PoolOptions(Options):
    weights: dict[str, NonNegativeFloat] = Field(default={}, description="Overrides the weights of modalities.")
    most_pull: float = Field(
        default=1.0, ge=0, description="Most that supporting modalities together may shift the leader's log-odds."
    )
    least_score: float = Field(default=0.35, ge=0, le=1, description="Top score needed to name an emotion.")
    least_lift: float = Field(
        default=1.25, ge=0, description="With only supporting modalities, how many times its prior that score must be."
    )


class Pool(Fusion):
    """A modality of weight 1 or more leads. The others support it, and cannot overturn a clear reading."""

    Options = PoolOptions
    options: PoolOptions

    def fuse(
        self, people: Sequence[Readings], modalities: Mapping[str, Modality], labels: tuple[str, ...]
    ) -> list[Verdict]:
        places = {
            name: [labels.index(label) for label in modality.labels]
            for name, modality in modalities.items()
            if set(modality.labels) <= set(labels)
        }
        return [self._verdict(readings, modalities, places, labels) for readings in people]

    def _verdict(
        self,
        readings: Readings,
        modalities: Mapping[str, Modality],
        places: Mapping[str, list[int]],
        labels: tuple[str, ...],
    ) -> Verdict:
        present = {name: answer for name, answer in readings.items() if isinstance(answer, Evidence)}
        trust = {name: self.options.weights.get(name, modalities[name].weight) for name in present}
        weights = {name: trust[name] * answer.reliability for name, answer in present.items()}
        categories = _mean({name: answer.categories for name, answer in present.items()}, weights)
        means = {one: _mean({n: a.dimensions.get(one) for n, a in present.items()}, weights) for one in DIMENSIONS}
        dimensions = {one: float(np.clip(mean, 1, 10)) for one, mean in means.items() if mean is not None}
        votes = {n: a.scores for n, a in present.items() if n in places and a.scores is not None and weights[n] > 0}
        if not votes:
            return Verdict(categories=categories, dimensions=dimensions)

        prior = np.full(len(labels), 1 / len(labels))
        if complete := [name for name in votes if len(places[name]) == len(labels)]:
            strongest = max(complete, key=trust.__getitem__)
            prior[places[strongest]] = _prior_of(modalities[strongest])
        pulls = {
            name: _pull(scores, _prior_of(modalities[name]), weights[name], places[name], prior)
            for name, scores in votes.items()
        }
        supporters = [name for name in votes if trust[name] < 1]
        led = len(supporters) < len(votes)
        if led and supporters and (spread := np.ptp(sum(pulls[name] for name in supporters))) > self.options.most_pull:
            for name in supporters:
                pulls[name] *= self.options.most_pull / spread
                weights[name] *= self.options.most_pull / spread

        scores = prior * np.exp(sum(pulls.values()))
        scores /= scores.sum()
        top = int(scores.argmax())
        clear = scores[top] >= self.options.least_score and (led or scores[top] >= self.options.least_lift * prior[top])
        total = sum(weights[name] for name in votes)
        shares = {name: float(weights[name] / total) for name in votes}
        return Verdict(scores, labels[top] if clear else None, categories, dimensions, shares, prior, pulls)


def _prior_of(modality: Modality) -> np.ndarray:
    return np.full(len(modality.labels), 1 / len(modality.labels)) if modality.prior is None else modality.prior


def _pull(scores: np.ndarray, own_prior: np.ndarray, weight: float, places: list[int], prior: np.ndarray) -> np.ndarray:
    """Weighted log-ratios over all labels. A modality that knows only some leaves their total share as it was."""
    ratios = weight * np.log(np.maximum(scores, _FLOOR) / np.maximum(own_prior, _FLOOR))
    pull = np.zeros(len(prior))
    pull[places] = ratios - np.log(prior[places] @ np.exp(ratios) / prior[places].sum())
    return pull


def _mean(values: Mapping[str, np.ndarray | float | None], weights: Mapping[str, float]) -> np.ndarray | None:
    known = {name: value for name, value in values.items() if value is not None and weights[name] > 0}
    if not known:
        return None
    return np.asarray(sum(weights[name] * value for name, value in known.items()) / sum(weights[n] for n in known))
