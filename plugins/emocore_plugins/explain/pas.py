"""PERI's part-aware spatial (PAS) image: the body crop, kept only near its landmarks.

The paper cuts a Gaussian at each landmark with a threshold that it does not give. A round Gaussian cut
at any level is a disc, so this draws discs, of radius 2σ in the 128-pixel crop.
"""

import cv2
import numpy as np

from emocore.cues import VISIBLE
from emocore.geometry import pixel_slices
from emocore.plugin import Absent, Face, Pose

SIDE = 128
SIGMA = 3.0
_FRACTION_BITS = 4  # OpenCV takes sub-pixel coordinates as fixed-point numbers


def landmarks(pose: Pose | Absent | None, face: Face | Absent | None) -> np.ndarray:
    """(N, 2): those that were seen of the 33 body and 468 face points."""
    found = [np.zeros((0, 2))]
    if isinstance(pose, Pose):
        found.append(pose.points[pose.visibility >= VISIBLE, :2])
    if isinstance(face, Face) and face.mesh is not None:
        found.append(face.mesh[:, :2])
    return np.concatenate(found)


def body_crop(image: np.ndarray, box: np.ndarray, side: int = SIDE) -> np.ndarray:
    """The box, squeezed into a square."""
    crop = image[pixel_slices(box, image.shape[1], image.shape[0])]
    return cv2.resize(
        crop, (side, side), interpolation=cv2.INTER_AREA if min(crop.shape[:2]) > side else cv2.INTER_LINEAR
    )


def pas_image(
    image: np.ndarray, box: np.ndarray, points: np.ndarray, sigma: float = SIGMA, side: int = SIDE
) -> np.ndarray:
    """(side, side, 3) uint8, aligned with `body_crop`. `points` are in the picture's pixels; with none it is black."""
    rows, columns = pixel_slices(box, image.shape[1], image.shape[0])
    scale = side / np.array([columns.stop - columns.start, rows.stop - rows.start])
    centres = (points[:, :2] - (columns.start, rows.start)) * scale - 0.5
    mask, unit = np.zeros((side, side, 1), np.uint8), 2**_FRACTION_BITS
    for centre in (centres * unit).round().astype(int).tolist():
        cv2.circle(mask, centre, round(2 * sigma * unit), 1, cv2.FILLED, shift=_FRACTION_BITS)
    return body_crop(image, box, side) * mask
