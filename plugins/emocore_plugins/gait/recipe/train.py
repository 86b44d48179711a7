"""The three networks and the linear step that reads emotion from the traits."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier, MLPRegressor

from emocore.labels import GAIT_EMOTIONS
from emocore_plugins.gait.features import Measured
from emocore_plugins.gait.perceptron import Perceptron, standardised
from emocore_plugins.gait.reader import LOG_RATES, features_of, rhythm_inputs
from emocore_plugins.gait.recipe.examples import Examples
from emocore_plugins.gait.recipe.filming import clean_views, noisy_views

VARIETY = 0.12
_WRONG_RATES = 4  # for each window, beside the right one


@dataclass(frozen=True)
class TraitNetworks:
    rhythm: Perceptron
    traits: Perceptron

    @classmethod
    def fit(cls, sets: Sequence[Examples]) -> "TraitNetworks":
        """They see no emotion label."""
        truth = np.concatenate([examples.traits for examples in sets])
        rhythm = _fit_rhythm(np.concatenate([rhythm_inputs(examples.measured) for examples in sets]), truth[:, 0])
        features = np.concatenate([features_of(examples.measured, rhythm) for examples in sets])
        return cls(rhythm, perceptron(MLPRegressor, 96, 16, features, (truth - truth.mean(0)) / truth.std(0)))

    def __call__(self, measured: Measured) -> np.ndarray:
        return self.traits(features_of(measured, self.rhythm))


class Folds:
    """Emotion-Gait's walks on film, and for each fold of actors, trait networks that never saw it."""

    def __init__(self, walks: pd.DataFrame) -> None:
        rng = np.random.default_rng(0)
        self.labels, self.of_clip = walks.label.map(GAIT_EMOTIONS.index).to_numpy(), walks.fold.to_numpy()
        self.varied = Examples.of(walks.motion, partial(noisy_views, count=64, rng=rng, variety=VARIETY))
        self.clean = Examples.of(walks.motion, partial(clean_views, count=6, rng=rng))
        self._as_acted = Examples.of(walks.motion, partial(noisy_views, count=12, rng=rng))
        self.networks = {fold: self.trait_networks(self.of_clip != fold) for fold in np.unique(self.of_clip)}

    def trait_networks(self, clips: np.ndarray) -> TraitNetworks:
        return TraitNetworks.fit([self.varied.from_clips(clips), self.clean.from_clips(clips)])

    def held_out_traits(self, examples: Examples) -> np.ndarray:
        traits = np.empty_like(examples.traits)
        for fold, networks in self.networks.items():
            rows = self.of_clip[examples.clips] == fold
            traits[rows] = networks(examples.measured[rows])
        return traits

    def emotions(self, clips: np.ndarray) -> LogisticRegression:
        """Fitted to traits read from held-out actors, so that its scores allow for the errors made on strangers."""
        examples = self._as_acted.from_clips(clips)
        regression = LogisticRegression(C=0.05, class_weight="balanced")
        return regression.fit(self.held_out_traits(examples), self.labels[examples.clips])


def perceptron(kind: type, width: int, epochs: int, inputs: np.ndarray, targets: np.ndarray) -> Perceptron:
    middle, spread = np.nanmean(inputs, 0), np.nanstd(inputs, 0) + 1e-6
    network = kind(
        hidden_layer_sizes=width, alpha=0.02, batch_size=256, max_iter=epochs, learning_rate_init=4e-3, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the epochs are a budget
        network.fit(standardised(inputs, middle, spread).astype(np.float32), targets)
    (hidden_weights, weights), (hidden_bias, bias) = network.coefs_, network.intercepts_
    return Perceptron(middle, spread, hidden_weights, hidden_bias, weights, bias)


def _fit_rhythm(candidates: np.ndarray, log_rates: np.ndarray) -> Perceptron:
    """Telling the true rate from rates drawn evenly gives logits whose softmax is the posterior over rates."""
    count = len(candidates)
    right = np.abs(LOG_RATES - log_rates[:, None]).argmin(1)
    wrong = np.random.default_rng(0).integers(len(LOG_RATES), size=(_WRONG_RATES, count))
    inputs = np.concatenate(candidates[np.arange(count), np.vstack([right, wrong])])
    return perceptron(MLPClassifier, 32, 5, inputs, np.arange(len(inputs)) < count)
