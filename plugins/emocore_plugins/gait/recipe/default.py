"""The default gait weights, from skeletons/: three networks, and the linear step that reads emotion from the traits."""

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
from emocore.training.recipes import RecipeRun
from emocore_plugins.gait.features import HIPS, KNEES, Measured
from emocore_plugins.gait.modality import LOG_RATES, Perceptron, features_of, rhythm_inputs, standardised
from emocore_plugins.gait.recipe.motion import RATE_HZ, Clip, read_clips
from emocore_plugins.gait.recipe.simulation import Examples, clean_views, noisy_views

VARIETY = 0.12
# Chosen on PETS09 and on people who stand at a table. No everyday footage has labels, so the shares are assumed.
EVERYDAY = {
    "emotion.prior": np.array([0.125, 0.2, 0.125, 0.55]),  # angry, happy, sad, neutral
    "walking.limits": np.array([0.2, 0.35]),  # most doubt of the stride rate, unless the body travels this fast
}
_WRONG_RATES = 4  # for each window, beside the right one


@dataclass(frozen=True)
class TraitNetworks:
    rhythm: Perceptron
    traits: Perceptron

    @classmethod
    def fit(cls, sets: Sequence[Examples]) -> TraitNetworks:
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
        regression = LogisticRegression(alpha=20, class_weight="balanced")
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


def fit_walking(walks: list[Examples], others: pd.DataFrame, rhythm: Perceptron) -> Perceptron:
    """Tells walking from standing, sitting, gesturing and running. `others` are clips with their `action`."""
    rng = np.random.default_rng(1)
    film = partial(noisy_views, rng=rng, variety=VARIETY)
    walk, run = others.action.str.startswith("walk"), others.action.isin(["run", "dash"])
    # A short clip would leave most of a window frozen.
    long_enough = others.n_frames > 3 * RATE_HZ
    gestures = others.motion[~walk & ~run].tolist()
    stills = [_shifting(clip, rng) for clip in others.motion[~run]]
    walking = [*walks, Examples.of(others.motion[walk & long_enough], partial(film, count=30))]
    idle = [
        Examples.of(gestures + stills, partial(film, count=30, travels=False)),
        Examples.of(map(_seated, gestures), partial(film, count=15, travels=False)),
        Examples.of([Clip(clip.joints, cyclic=True) for clip in others.motion[run]], partial(film, count=30)),
    ]
    inputs = [np.column_stack([features_of(one.measured, rhythm), one.measured.travel]) for one in walking + idle]
    truth = np.repeat([True] * len(walking) + [False] * len(idle), list(map(len, inputs)))
    return perceptron(MLPClassifier, 32, 8, np.concatenate(inputs), truth)


def _shifting(clip: Clip, rng: np.random.Generator) -> Clip:
    """Someone who stands in one of the clip's poses, and drifts a little towards another."""
    first, second = clip.joints[rng.integers(len(clip.joints), size=2)]
    shares = rng.uniform(0, 0.5) * np.sin(np.linspace(0, np.pi, rng.integers(3 * RATE_HZ, 10 * RATE_HZ))) ** 2
    return Clip(first + shares[:, None, None, None] * (second - first), cyclic=True)


def _seated(clip: Clip) -> Clip:
    joints = clip.joints.copy()
    joints[:, KNEES:] = (joints[:, KNEES:] - joints[:, KNEES, None]) + (joints[:, HIPS, None] + (0, -0.05, 0.42))
    return Clip(joints, clip.cyclic)


def fitted(folds: Folds, others: pd.DataFrame) -> dict[str, np.ndarray]:
    everyone = np.ones(len(folds.labels), bool)
    networks, emotions = folds.trait_networks(everyone), folds.emotions(everyone)
    arrays = {
        **networks.rhythm.arrays("rhythm"),
        **networks.traits.arrays("traits"),
        **fit_walking([folds.varied, folds.clean], others, networks.rhythm).arrays("walking"),
        "emotion.weights": emotions.coef_.T,
        "emotion.bias": emotions.intercept_,
        **EVERYDAY,
    }
    return {name: values.astype(np.float32) for name, values in arrays.items()}


def make(run: RecipeRun) -> None:
    folder = run.data / "skeletons"
    others = pd.concat([read_clips(folder, "bandai"), read_clips(folder, "style100")])
    run.save("gait", fitted(Folds(read_clips(folder, "emotion_gait")), others))
