"""The posture networks in NumPy, and their calibration."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from emocore.labels import CATEGORIES, EMOTIONS
from emocore.scores import sigmoid, softmax
from emocore_plugins.posture.inputs import equivalents, inputs_of
from emocore_plugins.posture.skeleton import skeletons_of

CATEGORY_OUTPUTS = slice(0, len(CATEGORIES))
EMOTION_OUTPUTS = slice(CATEGORY_OUTPUTS.stop, CATEGORY_OUTPUTS.stop + len(EMOTIONS))
DIMENSION_OUTPUTS = slice(EMOTION_OUTPUTS.stop, EMOTION_OUTPUTS.stop + 3)
MIDDLE_RATING = 5.5
LAYERS = 3


@dataclass(frozen=True)
class Postures:
    """A row for each person."""

    skeletons: np.ndarray
    inputs: np.ndarray
    categories: np.ndarray
    scores: np.ndarray
    dimensions: np.ndarray


class PostureReader:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._arrays = {name: values.astype(np.float32) for name, values in arrays.items()}
        self.prior = arrays["prior"]
        self._validated = arrays["validated"]

    def read(self, keypoints: np.ndarray) -> Postures:
        skeletons, inputs = inputs_for(keypoints, self._arrays["ranges"])
        outputs = member_outputs(self._arrays, inputs).mean(0)
        dimensions = np.clip(MIDDLE_RATING + outputs[:, DIMENSION_OUTPUTS], 1, 10)
        scores = self._scores(outputs[:, EMOTION_OUTPUTS])
        return Postures(skeletons[0], inputs[0], sigmoid(outputs[:, CATEGORY_OUTPUTS]), scores, dimensions)

    def _scores(self, logits: np.ndarray) -> np.ndarray:
        """The validated emotions divide their part of the prior among them; the others keep theirs."""
        scores = np.tile(self.prior, (len(logits), 1))
        shares = softmax(logits[:, self._validated] @ self._arrays["scaling"] + self._arrays["offsets"])
        scores[:, self._validated] = self.prior[self._validated].sum() * shares
        return scores


def inputs_for(keypoints: np.ndarray, ranges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Skeletons (4, N, 20) and inputs (4, N, M) for the equivalents of (N, 17) keypoints."""
    skeletons = skeletons_of(np.concatenate(equivalents(keypoints)))
    return skeletons.reshape(4, len(keypoints), -1), inputs_of(skeletons, ranges).reshape(4, len(keypoints), -1)


def member_outputs(arrays: Mapping[str, np.ndarray], inputs: np.ndarray) -> np.ndarray:
    """(members, N, 36): each network's mean over the equivalents in `inputs`."""
    values = np.concatenate(inputs)
    for layer in range(LAYERS):
        # Row by row: a matrix product would wake BLAS's threads, which then spin on the networks' cores.
        values = np.vecmat(np.maximum(values, 0) if layer else values, arrays[f"weights_{layer}"][:, None])
        values += arrays[f"bias_{layer}"]
    return values.reshape(len(values), *inputs.shape[:2], -1).mean(1, dtype=np.float64)
