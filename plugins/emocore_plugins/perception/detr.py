"""Finding people's boxes in one picture."""

import numpy as np

from emocore.geometry import clipped, ious
from emocore.plugin import NetworkInput, NetworkSpec, Resized, Resources

_SPEC = NetworkSpec(
    f"{__package__}.detr_network:PersonDetector", ("detr",), (NetworkInput((256, 384, 3), free_axes=(0, 1)),), 1
)
_STRIDE = 32
_SURE = 0.95


class BodyDetector:
    def __init__(self, resources: Resources) -> None:
        self._network = resources.network(_SPEC)

    def detect(self, image: np.ndarray, size: float, threshold: float) -> np.ndarray:
        """(N, 5) boxes and scores, best first. `size` is the long side at which a 4:3 picture would be seen."""
        height, width = image.shape[:2]
        # The same number of pixels for every shape, so that a panorama's people are not lost.
        scale = size * (0.75 / (width * height)) ** 0.5
        seen = [int(np.clip(round(side * scale / _STRIDE), 2, 64)) * _STRIDE for side in (width, height)]
        resized = Resized(image, seen[0], seen[1], "area" if scale < 0.5 else "linear")
        scores, boxes = (output[0].astype(np.float64) for output in self._network([resized]))
        centres, halves = boxes[:, :2] * (width, height), boxes[:, 2:] * (width, height) / 2
        corners = np.hstack([centres - halves, centres + halves])
        # On small inputs DETR puts the top edge too low, by this much on EMOTIC's training photos.
        corners[:, 1] -= height * max(0.84 * (_STRIDE / max(seen[1], 192) - 1 / 13), 0)
        found = np.column_stack([clipped(corners, width, height), scores])
        found = found[(scores >= threshold) & (found[:, 2:4] - found[:, :2] >= 4).all(1)]
        found = found[np.argsort(-found[:, 4], kind="stable")]
        # Two sure boxes may overlap a lot, as in an embrace; an unsure one over a better one is a repeat.
        most_overlap = np.where(found[:, 4:] >= _SURE, 0.85, 0.6)
        return found[~np.tril(ious(found, found) > most_overlap, -1).any(1)]
