"""A linear head on one embedding: categories, dimensions and the seven emotions."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from emocore.labels import CATEGORIES, DIMENSIONS, EMOTIONS
from emocore.plugin import Evidence
from emocore.scores import sigmoid, softmax
from emocore_plugins.shared.anchors import anchored

CATEGORY_OUTPUTS = slice(0, len(CATEGORIES))
DIMENSION_OUTPUTS = slice(CATEGORY_OUTPUTS.stop, CATEGORY_OUTPUTS.stop + len(DIMENSIONS))
EMOTION_OUTPUTS = slice(DIMENSION_OUTPUTS.stop, None)
_IS_HAPPY = np.array(EMOTIONS) == "happy"


class Head:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._arrays, self._weights = arrays, arrays["weights"].astype(np.float64)
        self.prior = arrays["prior"]
        self.tells_only_happy = "shifts" in arrays  # as in the model folders of 0.2.0

    def read(self, embedding: np.ndarray) -> Evidence:
        outputs = embedding @ self._weights + self._arrays["bias"]
        if self.tells_only_happy:
            scores = softmax(np.log(self.prior) + outputs[-1].clip(*self._arrays["shifts"]) * _IS_HAPPY)
        else:
            scores = softmax(outputs[EMOTION_OUTPUTS]) @ self._arrays["mixing"]
        seen = rated(outputs, embedding)
        return replace(seen, scores=scores, dimensions=anchored(seen.dimensions, scores, self._arrays.get("places")))


def rated(outputs: np.ndarray, embedding: np.ndarray) -> Evidence:
    """The categories and dimensions."""
    dimensions = dict(zip(DIMENSIONS, outputs[DIMENSION_OUTPUTS].clip(1, 10).tolist(), strict=True))
    return Evidence(None, sigmoid(outputs[CATEGORY_OUTPUTS]), dimensions, features=embedding)
