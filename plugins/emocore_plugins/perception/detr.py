"""Finding people's boxes in pictures."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from emocore.geometry import clipped, ious
from emocore.plugin import NetworkInput, NetworkSpec, Resized, Resources

_SPEC = NetworkSpec(
    f"{__package__}.detr_network:PersonDetector", ("detr",), (NetworkInput((256, 384, 3), free_axes=(0, 1)),), 1
)
_STRIDE = 32
_SURE = 0.95


@dataclass(frozen=True)
class View:
    """How a picture is resized for the network."""

    width: int
    height: int
    method: Literal["linear", "area"]

    @classmethod
    def of(cls, image: np.ndarray, size: float) -> "View":
        """`size` is the long side at which a 4:3 picture would be seen."""
        height, width = image.shape[:2]
        # The same number of pixels for every shape, so that a panorama's people are not lost.
        scale = size * (0.75 / (width * height)) ** 0.5
        across, down = (int(np.clip(round(side * scale / _STRIDE), 2, 64)) * _STRIDE for side in (width, height))
        return cls(across, down, "area" if scale < 0.5 else "linear")


class BodyDetector:
    def __init__(self, resources: Resources) -> None:
        self._network = resources.network(_SPEC)

    def detect(self, pictures: Sequence[tuple[np.ndarray, View]]) -> list[np.ndarray]:
        """For each picture, (N, 5) boxes and scores, best first, however unsure."""
        alike: dict[tuple[int, int], dict[int, Resized]] = defaultdict(dict)  # padding would change the answers
        for at, (image, view) in enumerate(pictures):
            alike[view.width, view.height][at] = Resized(image, view.width, view.height, view.method)
        found = {
            at: _in_picture(cut, scores.astype(np.float64), boxes.astype(np.float64))
            for cuts in alike.values()
            for (at, cut), scores, boxes in zip(cuts.items(), *self._network(list(cuts.values())), strict=True)
        }
        return [found[at] for at in range(len(pictures))]


def _in_picture(cut: Resized, scores: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    height, width = cut.image.shape[:2]
    centres, halves = boxes[:, :2] * (width, height), boxes[:, 2:] * (width, height) / 2
    corners = np.hstack([centres - halves, centres + halves])
    # On small inputs DETR puts the top edge too low, by this much on EMOTIC's training photos.
    corners[:, 1] -= height * max(0.84 * (_STRIDE / max(cut.height, 192) - 1 / 13), 0)
    found = np.column_stack([clipped(corners, width, height), scores])
    found = found[(found[:, 2:4] - found[:, :2] >= 4).all(1)]
    found = found[np.argsort(-found[:, 4], kind="stable")]
    # Two sure boxes may overlap a lot, as in an embrace; an unsure one over a better one is a repeat.
    most_overlap = np.where(found[:, 4:] >= _SURE, 0.85, 0.6)
    return found[~np.tril(ious(found, found) > most_overlap, -1).any(1)]
