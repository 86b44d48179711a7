"""A linear head on one embedding: categories, dimensions and the seven emotions."""

from collections.abc import Mapping

import numpy as np

from emocore.labels import CATEGORIES, DIMENSIONS, EMOTIONS
from emocore.plugin import Evidence
from emocore.scores import sigmoid, softmax

CATEGORY_OUTPUTS = slice(0, len(CATEGORIES))
DIMENSION_OUTPUTS = slice(CATEGORY_OUTPUTS.stop, CATEGORY_OUTPUTS.stop + len(DIMENSIONS))
HAPPY_OUTPUT = DIMENSION_OUTPUTS.stop
_IS_HAPPY = np.array(EMOTIONS) == "happy"


class Head:
    """EMOTIC's photos have enough examples only to tell happy from the rest, so the rest keep their prior's ratios."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._weights, self._bias = arrays["weights"].astype(np.float64), arrays["bias"]
        self._least_shift, self._most_shift = arrays["shifts"].tolist()
        self.prior = arrays["prior"]

    def read(self, embedding: np.ndarray) -> Evidence:
        outputs = embedding @ self._weights + self._bias
        # A picture unlike the training photos can lie far out, where nothing vouches for the calibration.
        shift = min(max(outputs[HAPPY_OUTPUT], self._least_shift), self._most_shift)
        return Evidence(
            softmax(np.log(self.prior) + shift * _IS_HAPPY),
            sigmoid(outputs[CATEGORY_OUTPUTS]),
            dict(zip(DIMENSIONS, outputs[DIMENSION_OUTPUTS].clip(1, 10).tolist(), strict=True)),
            features=embedding,
        )
