"""The face network on crops, before calibration."""

from collections.abc import Sequence

import numpy as np

from emocore.plugin import NetworkInput, NetworkSpec, Resources
from emocore_plugins.face.framing import SIDE

SPEC = NetworkSpec(f"{__package__}.network:load", ("face",), (NetworkInput((SIDE, SIDE)),))


class FaceReader:
    def __init__(self, resources: Resources) -> None:
        self._network = resources.network(SPEC)

    def read(self, crops: Sequence[np.ndarray], mirror: Sequence[bool]) -> tuple[np.ndarray, np.ndarray]:
        """Logits (N, 8) and features (N, 256); where `mirror` is set, the mean with those of the mirror image."""
        stacked, twice = np.stack(crops), np.flatnonzero(mirror)
        logits, features = self._network(np.concatenate([stacked, stacked[twice, :, ::-1]]))
        for output in (logits, features):
            output[twice] = (output[twice] + output[len(crops) :]) / 2
        return logits[: len(crops)], features[: len(crops)]
