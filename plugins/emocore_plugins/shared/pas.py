"""PERI's part-aware spatial (PAS) image: the body crop, kept only near its landmarks.

The paper cuts a Gaussian at each landmark with a threshold that it does not give. A round Gaussian cut
at any level is a disc, so this keeps discs, of radius 2σ in the 128-pixel crop.
"""

import cv2
import numpy as np

from emocore.geometry import pixel_slices
from emocore.plugin import VISIBLE, Absent, Face, Pose, Resized

SIDE = 128
SIGMA = 3.0
STEPS = 4
_BORDER = 32  # a point just outside the crop still reaches into it


def landmarks(pose: Pose | Absent | None, face: Face | Absent | None) -> np.ndarray:
    """(N, 2): those that were seen of the 33 body and 468 face points."""
    found = [np.zeros((0, 2))]
    if isinstance(pose, Pose):
        found.append(pose.points[pose.visibility >= VISIBLE, :2])
    if isinstance(face, Face) and face.mesh is not None:
        found.append(face.mesh[:, :2])
    return np.concatenate(found)


def square(picture: np.ndarray, side: int) -> Resized:
    return Resized(picture, side, side, "area" if min(picture.shape[:2]) > side else "linear")


def body_crop(image: np.ndarray, box: np.ndarray) -> Resized:
    """The box, squeezed into a square."""
    return square(image[pixel_slices(box, image.shape[1], image.shape[0])], SIDE)


def in_body_crop(image: np.ndarray, box: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(N, 2): points of the picture, in the pixels of `body_crop`."""
    rows, columns = pixel_slices(box, image.shape[1], image.shape[0])
    scale = SIDE / np.array([columns.stop - columns.start, rows.stop - rows.start])
    return (points[:, :2] - (columns.start, rows.start)) * scale


def nearness(image: np.ndarray, box: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(SIDE, SIDE) uint8, aligned with `body_crop`: each pixel's distance from the nearest point, in `STEPS` a pixel.

    One such map serves every σ. `points` are in the picture's pixels.
    """
    places = np.floor(in_body_crop(image, box, points)).astype(int) + _BORDER
    unmarked = np.ones((SIDE + 2 * _BORDER,) * 2, np.uint8)
    x, y = places[((places >= 0) & (places < len(unmarked))).all(1)].T
    unmarked[y, x] = 0
    distances = cv2.distanceTransform(unmarked, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[_BORDER:-_BORDER, _BORDER:-_BORDER]
    return np.ceil(STEPS * distances.clip(max=255 / STEPS)).astype(np.uint8)


def reach(sigma: float) -> float:
    """The largest value of `nearness` that lies inside a disc."""
    return 2 * sigma * STEPS


def pas_image(image: np.ndarray, box: np.ndarray, points: np.ndarray, sigma: float = SIGMA) -> np.ndarray:
    """(SIDE, SIDE, 3) uint8. With no points it is black."""
    return body_crop(image, box).pixels() * (nearness(image, box, points) <= reach(sigma))[..., None]
