"""Cutting a face out the way the training faces were cut."""

import math

import cv2
import numpy as np

from emocore.geometry import Region
from emocore_plugins.face.head import Head

SIDE = 48


def placement(head: Head, picture_side: float) -> list[float]:
    """Where a square training picture lies, relative to the head in it: right, down and side, in head radii."""
    x, y = (picture_side / 2 - head.centre) / head.radius
    cos, sin = math.cos(head.roll), math.sin(head.roll)
    return [x * cos + y * sin, y * cos - x * sin, picture_side / head.radius]


def framed(head: Head, framing: np.ndarray) -> Region:
    """The upright region for a head. `framing` holds the training faces' placement, as a line in the yaw."""
    right, down, side = (head.radius * (framing[0] + head.yaw * framing[1])).tolist()
    cos, sin = math.cos(head.roll), math.sin(head.roll)
    x, y = head.centre.tolist()
    return Region(x + right * cos - down * sin, y + right * sin + down * cos, side, head.roll)


def grey_crop(image: np.ndarray, region: Region) -> np.ndarray:
    return cv2.cvtColor(region.crop(image, SIDE, antialias=True, extend=True), cv2.COLOR_RGB2GRAY)


def crop_of_cut_face(image: np.ndarray, head: Head | None, framing: np.ndarray) -> np.ndarray:
    """A face that someone else cut out: as it is if that resembles the training faces, and otherwise cut again."""
    height, width = image.shape[:2]
    region = framed(head, framing) if head else Region(width / 2, height / 2, min(width, height))
    offset = math.hypot(region.x - width / 2, region.y - height / 2) / region.size
    resembles = all(0.85 < side / region.size < 1.15 for side in (width, height)) and offset < 0.12
    if resembles and abs(region.angle) < 0.25:
        return cv2.cvtColor(cv2.resize(image, (SIDE, SIDE), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY)
    return grey_crop(image, region)
