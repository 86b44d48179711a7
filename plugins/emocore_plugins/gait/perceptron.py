"""The small networks that gait is made of, in NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

_MOST_DEVIATIONS = 4


@dataclass(frozen=True)
class Perceptron:
    """One hidden layer."""

    middle: np.ndarray
    spread: np.ndarray
    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray], name: str) -> "Perceptron":
        return cls(*(arrays[f"{name}.{field.name}"] for field in fields(cls)))

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        return {f"{name}.{field}": values for field, values in vars(self).items()}

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        hidden = standardised(inputs, self.middle, self.spread) @ self.hidden_weights + self.hidden_bias
        return np.maximum(hidden, 0) @ self.weights + self.bias


def standardised(inputs: np.ndarray, middle: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """An input that is NaN takes the training mean."""
    scaled = ((inputs - middle) / spread).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
    return np.where(np.isnan(scaled), 0, scaled)
