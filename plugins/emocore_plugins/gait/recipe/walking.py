"""The network that tells walking from standing, sitting, gesturing and running."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier

from emocore_plugins.gait.perceptron import Perceptron
from emocore_plugins.gait.reader import features_of
from emocore_plugins.gait.recipe.examples import Examples
from emocore_plugins.gait.recipe.filming import noisy_views
from emocore_plugins.gait.recipe.motion import RATE_HZ, Clip
from emocore_plugins.gait.recipe.train import VARIETY, perceptron
from emocore_plugins.gait.walks import HIPS, KNEES


def fit_walking(walks: list[Examples], others: pd.DataFrame, rhythm: Perceptron) -> Perceptron:
    """`others` is a table of clips with their `action`."""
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
