"""From a measured window to four traits of the walk, as they are in 3-D, and from those to emotion.

A few hundred labelled walks can teach only a handful of numbers. So the networks learn to undo the camera and the
noise, for which simulation gives endless examples, and the labels train nothing but a linear last step.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from emocore.scores import sigmoid, softmax
from emocore_plugins.gait.features import STRIDES_HZ, Measured
from emocore_plugins.gait.perceptron import Perceptron

LOG_RATES = np.log(STRIDES_HZ)


@dataclass(frozen=True)
class Gaits:
    """A row for each window."""

    walking: np.ndarray  # the probability
    strides_hz: np.ndarray
    features: np.ndarray
    traits: np.ndarray  # cadence, arm swing, stride and head height, in standard deviations of the training walks
    scores: np.ndarray


class GaitReader:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._rhythm, self._traits, self._walking = (
            Perceptron.of(arrays, one) for one in ("rhythm", "traits", "walking")
        )
        self._arrays = arrays

    def read(self, measured: Measured) -> Gaits:
        features = features_of(measured, self._rhythm)
        traits = self._traits(features)
        scores = softmax(traits @ self._arrays["emotion.weights"] + self._arrays["emotion.bias"])
        walking = sigmoid(self._walking(np.column_stack([features, measured.travel]))[:, 0])
        return Gaits(walking, np.exp(features[:, 0]), features, traits, scores)


def rhythm_inputs(measured: Measured) -> np.ndarray:
    """(N, F, W + 1): each candidate stride rate, with the waves at that rate."""
    rates = np.broadcast_to(LOG_RATES[:, None], (*measured.waves.shape[:2], 1))
    return np.concatenate([rates, measured.waves], 2, dtype=np.float32)


def features_of(measured: Measured, rhythm: Perceptron) -> np.ndarray:
    """The log of the stride rate, the waves at that rate, how unsure the rate is, and the moments."""
    candidates = rhythm_inputs(measured)
    belief = softmax(rhythm(candidates)[..., 0])
    expected = (belief[:, None] @ candidates)[:, 0]
    doubt = np.sqrt((belief * (LOG_RATES - expected[:, :1]) ** 2).sum(1))
    return np.column_stack([expected, doubt, measured.moments]).astype(np.float32)
