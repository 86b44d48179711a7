"""Maps of what a modality relies on, made by blurring one window of its input after another.

Unlike Grad-CAM or attention, this needs neither gradients nor a look inside, so it explains the very network
and head that ran, whichever they are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

_FLOOR = 1e-6


@dataclass(frozen=True)
class Probe:
    """A modality's input for one person, and a way to have it read altered copies."""

    picture: np.ndarray
    area: np.ndarray  # boolean, the size of the picture: where there is something to explain
    label: str  # the answer to explain
    score: Callable[[Sequence[np.ndarray]], np.ndarray]  # that label's score in each picture


def occlusion_map(probe: Probe, cells: int, window: int) -> np.ndarray:
    """For each pixel, how far the log-odds fall without it. Windows are `window` wide on a grid of `cells`."""
    left, top, width, height = cv2.boundingRect(probe.area.astype(np.uint8))
    rows = np.linspace(top, top + height, cells + 1).round().astype(int)
    columns = np.linspace(left, left + width, cells + 1).round().astype(int)
    # A flat patch would be an object of its own: on a face, it reads as an open mouth.
    blurred = cv2.GaussianBlur(probe.picture, (0, 0), max(width, height) * window / cells / 2)
    corners = list(product(range(cells - window + 1), repeat=2))
    copies = [probe.picture.copy() for _ in corners]
    for copy, (row, column) in zip(copies, corners, strict=True):
        hidden = np.s_[rows[row] : rows[row + window], columns[column] : columns[column + window]]
        copy[hidden] = np.where(probe.area[hidden][..., None], blurred[hidden], copy[hidden])
    whole, *altered = _log_odds(probe.score([probe.picture, *copies]))

    drops, counts = np.zeros((2, cells, cells))
    for value, (row, column) in zip(altered, corners, strict=True):
        drops[row : row + window, column : column + window] += whole - value
        counts[row : row + window, column : column + window] += 1
    return spread_over(drops / counts, probe.area)


def spread_over(grid: np.ndarray, area: np.ndarray) -> np.ndarray:
    """A coarse map stretched over the area's bounding box, and zero outside the area."""
    left, top, width, height = cv2.boundingRect(area.astype(np.uint8))
    heat = np.zeros(area.shape)
    heat[top : top + height, left : left + width] = cv2.resize(grid, (width, height), interpolation=cv2.INTER_CUBIC)
    return heat * area


def _log_odds(scores: np.ndarray) -> np.ndarray:
    return np.log((scores + _FLOOR) / (1 - scores + _FLOOR))
