"""Boxes (`x1, y1, x2, y2`) and turned square regions. Pixel (0, 0) covers the square from 0 to 1."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

_MOST_SAMPLES = 8


def areas(boxes: np.ndarray) -> np.ndarray:
    """The area of each box (x1, y1, x2, y2), which is 0 for an inverted one."""
    return np.asarray(np.maximum(boxes[..., 2:4] - boxes[..., :2], 0).prod(-1))


def intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, M) areas shared by N and M boxes."""
    sides = np.minimum(first[:, None, 2:4], second[None, :, 2:4]) - np.maximum(first[:, None, :2], second[None, :, :2])
    return np.asarray(np.maximum(sides, 0).prod(-1))


def ious(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, M) intersection over union."""
    shared = intersections(first, second)
    return np.asarray(shared / np.maximum(areas(first)[:, None] + areas(second)[None] - shared, 1e-9))


def clipped(boxes: np.ndarray, width: float, height: float) -> np.ndarray:
    """The boxes, cut to a picture of this size."""
    return np.asarray(np.minimum(np.maximum(boxes, 0), (width, height, width, height)))


def grown(box: np.ndarray, share: float) -> np.ndarray:
    """The box with `share` of its width and height added on every side."""
    margin = (box[2:4] - box[:2]) * share
    return np.concatenate([box[:2] - margin, box[2:4] + margin])


def pixel_slices(box: np.ndarray, width: int, height: int) -> tuple[slice, slice]:
    """Rows and columns that the box touches: at least one pixel, inside the picture."""
    left, top = min(max(int(box[0]), 0), width - 1), min(max(int(box[1]), 0), height - 1)
    right, bottom = min(math.ceil(box[2]), width), min(math.ceil(box[3]), height)
    return slice(top, max(bottom, top + 1)), slice(left, max(right, left + 1))


def halved(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Halved for as long as it stays that large. Area averaging is quick only at exact halves."""
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image


@dataclass(frozen=True)
class Region:
    """A square of a picture, turned clockwise by `angle` radians about its centre."""

    x: float
    y: float
    size: float
    angle: float = 0.0

    @classmethod
    def around(cls, box: np.ndarray, scale: float = 1.0, angle: float = 0.0) -> Region:
        left, top, right, bottom = box[:4].tolist()
        return cls((left + right) / 2, (top + bottom) / 2, scale * max(right - left, bottom - top), angle)

    def to_picture(self, side: int) -> np.ndarray:
        """The 2x3 map from a crop of `side` pixels to the picture."""
        cos, sin = (self.size / side * turn(self.angle) for turn in (math.cos, math.sin))
        half = side / 2
        return np.array([[cos, -sin, self.x - half * (cos - sin)], [sin, cos, self.y - half * (sin + cos)]])

    def placed(self, points: np.ndarray, side: int) -> np.ndarray:
        """(N, 3) points of a crop in the picture's pixels, depth scaled like the rest."""
        matrix = self.to_picture(side)
        linear = np.array([[*matrix[0, :2], 0], [*matrix[1, :2], 0], [0, 0, self.size / side]], np.float32)
        return np.asarray(points @ linear.T + np.array([*matrix[:, 2], 0], np.float32))

    def within(self, rows: slice, columns: slice) -> Region:
        """The same region, in the coordinates of that part of the picture."""
        return Region(self.x - columns.start, self.y - rows.start, self.size, self.angle)

    def samples(self, side: int) -> int:
        """How many to take across each pixel of a crop, so that it does not alias."""
        return min(max(math.ceil(self.size / side - 0.1), 1), _MOST_SAMPLES)

    def crop(self, image: np.ndarray, side: int, *, antialias: bool = False, extend: bool = False) -> np.ndarray:
        """Cut the region out. Beyond the picture it is black or, with `extend`, the nearest pixel."""
        drawn = side * (self.samples(side) if antialias else 1)
        border = cv2.BORDER_REPLICATE if extend else cv2.BORDER_CONSTANT
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch = cv2.warpAffine(image, self.between_centres(drawn), (drawn, drawn), flags=flags, borderMode=border)
        return patch if drawn == side else cv2.resize(patch, (side, side), interpolation=cv2.INTER_AREA)

    def paste(self, patch: np.ndarray, width: int, height: int) -> np.ndarray:
        """The inverse of `crop`: a picture that is zero outside the region."""
        return cv2.warpAffine(patch, self.between_centres(len(patch)), (width, height))

    def between_centres(self, side: int) -> np.ndarray:
        """`to_picture` for coordinates that name a pixel by its centre, as OpenCV's do."""
        matrix = self.to_picture(side)
        matrix[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5
        return matrix
