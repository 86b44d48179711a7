"""Finding people's boxes in one picture."""

import cv2
import numpy as np

from emocore.geometry import clipped, ious
from emocore.plugin import NetworkInput, NetworkSpec, Resources

_SPEC = NetworkSpec(
    f"{__package__}.detr_network:PersonDetector", ("detr",), (NetworkInput((256, 384, 3), free_axes=(0, 1)),), 1
)
_STRIDE = 32
_SAME_PERSON = 0.7


class BodyDetector:
    def __init__(self, resources: Resources) -> None:
        self._network = resources.network(_SPEC)

    def detect(self, image: np.ndarray, size: float, threshold: float) -> np.ndarray:
        """(N, 5) boxes and scores, best first. `size` is the long side at which a 4:3 picture would be seen."""
        height, width = image.shape[:2]
        # The same number of pixels for every shape, so that a panorama's people are not lost.
        scale = size * (0.75 / (width * height)) ** 0.5
        seen = [int(np.clip(round(side * scale / _STRIDE), 2, 64)) * _STRIDE for side in (width, height)]
        resized = cv2.resize(image, seen, interpolation=cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR)
        scores, boxes = (output[0].astype(np.float64) for output in self._network(resized[None]))
        centres, halves = boxes[:, :2] * (width, height), boxes[:, 2:] * (width, height) / 2
        found = np.column_stack([clipped(np.hstack([centres - halves, centres + halves]), width, height), scores])
        found = found[(scores >= threshold) & (found[:, 2:4] - found[:, :2] >= 4).all(1)]
        found = found[np.argsort(-found[:, 4], kind="stable")]
        return found[~np.tril(ious(found, found) > _SAME_PERSON, -1).any(1)]
