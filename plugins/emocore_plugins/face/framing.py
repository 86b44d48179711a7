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
