"""The pictures that `context` and `body` read."""

from collections.abc import Sequence

import cv2
import numpy as np

from emocore.geometry import grown, halved, pixel_slices
from emocore.plugin import Figure
from emocore_plugins.shared.siglip import SIDE

_CROP_MARGIN = 0.1  # shows what a person holds or sits on
_HEAD_MARGIN = 0.3
_GRID = 64


def person_crop(image: np.ndarray, box: np.ndarray) -> np.ndarray:
    return image[pixel_slices(grown(box, _CROP_MARGIN), image.shape[1], image.shape[0])]


def covering_boxes(figures: Sequence[Figure]) -> np.ndarray:
    """(N, 4) boxes that hide these people. Someone known only by the face loses the whole head."""
    return np.array([figure.box if figure.has_body else grown(figure.box, _HEAD_MARGIN) for figure in figures])


def share_uncovered(boxes: np.ndarray, width: int, height: int) -> float:
    return float(_uncovered(boxes * _GRID / (width, height, width, height), _GRID, _GRID).mean())


def background(image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """`without`, of a smaller copy where the picture is large."""
    small = halved(image, 3 * SIDE, 3 * SIDE)
    return without(small, boxes / round(len(image) / len(small)))


def without(image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """A copy with the boxes filled in the mean colour of the rest, so that nothing of what they held remains."""
    rest = _uncovered(boxes, image.shape[1], image.shape[0])
    colour, filled = np.round(cv2.mean(image, rest)[:3]).tolist(), image.copy()
    for box in boxes:
        rows, columns = pixel_slices(box, image.shape[1], image.shape[0])
        cv2.rectangle(filled, (columns.start, rows.start), (columns.stop - 1, rows.stop - 1), colour, cv2.FILLED)
    return filled


def _uncovered(boxes: np.ndarray, width: int, height: int) -> np.ndarray:
    mask = np.ones((height, width), np.uint8)
    for box in boxes:
        mask[pixel_slices(box, width, height)] = 0
    return mask
