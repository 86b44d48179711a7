"""The mouth and the brows as numbers: their shape seen from the front, and the direction of their creases.

Each is described by its own pixels and points alone, so that an open mouth cannot pass for raised brows. The two
sides are averaged, so a mirror image gives the same numbers.
"""

from dataclasses import dataclass

import cv2
import numpy as np

_CELL = 4  # pixels of a patch
_DIRECTIONS = 8
_PIXELS_PER_WIDTH = 48  # so coarse that a far face shows as much as a near one
_SAMPLES = 3  # across each pixel
_FAINT = 0.25  # added to a cell's edge strength, in units of the patch's spread, so that noise is not blown up
_ROUND_THE_MOUTH = [205, 425, 206, 426, 212, 432, 164, 200, 18, 216, 436]
_FOREHEAD = [9, 8, 168, 151, 107, 336, 108, 337, 6, 69, 299]


@dataclass(frozen=True)
class FaceRegion:
    right: tuple[int, ...]  # points of the mesh, and their mirror images; one on the midline is in both
    left: tuple[int, ...]
    anchors: tuple[int, ...]  # the points about whose middle it is measured
    surface: tuple[int, ...]  # the points whose plane the patch lies in
    top: float  # of the patch, below the anchors, in face widths
    cells: tuple[int, int]  # down and across

    def shape(self, front: np.ndarray) -> np.ndarray:
        points = front[:, :2] - front[self.anchors, :2].mean(0)
        return ((points[self.left, :] + points[self.right, :] * (-1, 1)) / 2).ravel()

    def patch(self, image: np.ndarray, mesh: np.ndarray, front: np.ndarray) -> np.ndarray:
        """Grey, and stretched back where the head's turn shortens it."""
        flat = front[self.surface, :2] - front[self.anchors, :2].mean(0)
        to_picture = np.linalg.lstsq(np.column_stack([flat, np.ones(len(flat))]), mesh[self.surface, :2] - 0.5)[0].T
        height, width = (_CELL * _SAMPLES * count for count in self.cells)
        step = 1 / (_PIXELS_PER_WIDTH * _SAMPLES)
        to_flat = np.array([[step, 0, step * (1 - width) / 2], [0, step, self.top], [0, 0, 1]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        drawn = cv2.warpAffine(
            image, to_picture @ to_flat, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        grey = cv2.cvtColor(drawn, cv2.COLOR_RGB2GRAY).astype(np.float32)
        return cv2.resize(grey, (width // _SAMPLES, height // _SAMPLES), interpolation=cv2.INTER_AREA)

    def creases(self, patch: np.ndarray) -> np.ndarray:
        """Histograms of gradient directions, for the cells of one half."""
        patch = patch / (patch.std() + 2)
        across, down = (cv2.Sobel(patch, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
        strength, angle = cv2.cartToPolar(across, down)
        place = angle[..., None] * np.float32(_DIRECTIONS / (2 * np.pi)) - np.arange(_DIRECTIONS, dtype=np.float32)
        votes = strength[..., None] * np.maximum(np.abs(np.abs(place) - _DIRECTIONS / 2) - (_DIRECTIONS / 2 - 1), 0)
        cells = votes.reshape(self.cells[0], _CELL, self.cells[1], _CELL, _DIRECTIONS).mean((1, 3))
        cells = np.sqrt(cells / (cells.sum(-1, keepdims=True) + _FAINT))
        mirrored = cells[:, ::-1, (_DIRECTIONS // 2 - np.arange(_DIRECTIONS)) % _DIRECTIONS]
        return ((cells + mirrored) / 2)[:, : self.cells[1] // 2].ravel()

    def describe(self, image: np.ndarray, mesh: np.ndarray, front: np.ndarray) -> np.ndarray:
        return np.concatenate([self.shape(front), self.creases(self.patch(image, mesh, front))])


def colour_step(image: np.ndarray, mesh: np.ndarray) -> np.ndarray:
    """How the skin round the mouth differs from the forehead, in brightness and in hue. A mask differs much."""
    x, y = mesh[[_ROUND_THE_MOUTH, _FOREHEAD], :2].astype(int).clip(0, np.array(image.shape[1::-1]) - 1).T
    lower, upper = np.log(np.sort(image[y, x], axis=0)[len(x) // 2] + 8.0)
    brightness = (lower - upper).mean()
    hue = lower - upper - brightness
    distance = np.linalg.norm(hue)
    return np.array([brightness, abs(brightness), hue[0], hue[2], distance, np.sqrt(distance)])


MOUTH = FaceRegion(
    right=(61, 40, 37, 0, 91, 84, 17, 78, 81, 13, 178, 14, 57, 205, 206, 98),
    left=(291, 270, 267, 0, 321, 314, 17, 308, 311, 13, 402, 14, 287, 425, 426, 327),
    anchors=(2, 98, 327, 164),
    surface=(61, 291, 0, 17, 98, 327, 205, 425, 43, 273, 200),
    top=-0.12,
    cells=(6, 8),
)
BROWS = FaceRegion(
    right=(70, 63, 105, 66, 107, 46, 53, 52, 65, 55, 9, 8),
    left=(300, 293, 334, 296, 336, 276, 283, 282, 295, 285, 9, 8),
    anchors=(33, 133, 362, 263),
    surface=(70, 105, 107, 300, 334, 336, 69, 299, 151, 168, 223, 443),
    top=-0.41,
    cells=(4, 8),
)
