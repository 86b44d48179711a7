"""The face network on crops, before calibration."""

from collections.abc import Sequence

import numpy as np

from emocore.plugin import NetworkInput, NetworkSpec, Resources
from emocore_plugins.face.framing import SIDE

SPEC = NetworkSpec(f"{__package__}.network:load", ("face",), (NetworkInput((SIDE, SIDE)),))


class FaceReader:
    def __init__(self, resources: Resources) -> None:
        self._network = resources.network(SPEC)

    def read(self, faces: Sequence[Sequence[np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
        """Logits (N, 8) and features (N, 256), each the mean over a face's views."""
        counts = np.array([len(views) for views in faces])
        outputs = self._network(np.stack([view for views in faces for view in views]))
        logits, features = (np.add.reduceat(output, counts.cumsum() - counts) / counts[:, None] for output in outputs)
        return logits, features.astype(np.float32)
