"""The face network on crops, before calibration."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from emocore.plugin import Cut, NetworkInput, NetworkSpec, Resources
from emocore_plugins.shared.framing import SIDE

SPEC = NetworkSpec(
    "emocore_plugins.shared.face_network:load",
    ("face",),
    (NetworkInput((SIDE, SIDE)),),
    revision=3,
    ranges=Path(__file__).with_name("ranges.json"),
)


class FaceReader:
    def __init__(self, resources: Resources, weights: str = "face", *, int8: bool = False) -> None:
        self._network = resources.network(replace(SPEC, weights=(weights,), ranges=SPEC.ranges if int8 else None))

    def read(self, faces: Sequence[Sequence[Cut]]) -> list[np.ndarray]:
        """Logits (N, 8), features (N, 256) and contrast (N, 1), each the mean over a face's views."""
        counts = np.array([len(views) for views in faces])
        outputs = self._network([view for views in faces for view in views])
        return [np.add.reduceat(output, counts.cumsum() - counts) / counts[:, None] for output in outputs]
