"""Cutting a face out the way the training faces were cut."""

import math
from dataclasses import replace

import cv2
import numpy as np

from emocore.geometry import Region
from emocore_plugins.face.head import Head

SIDE = 48
_CLOSER = 0.92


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


def views_of(
    image: np.ndarray, head: Head | None, framing: np.ndarray, *, is_cut: bool, thorough: bool
) -> list[np.ndarray]:
    """The crops to read a face from: one or, if `thorough`, two framings and their mirror images."""
    height, width = image.shape[:2]
    region = framed(head, framing) if head else Region(width / 2, height / 2, min(width, height))
    if is_cut and _is_framed_alike(region, width, height):  # then resampling would only blur it
        first = cv2.cvtColor(cv2.resize(image, (SIDE, SIDE), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY)
    else:
        first = grey_crop(image, region)
    if not thorough:
        return [first]
    closer = grey_crop(image, replace(region, size=_CLOSER * region.size))
    return [first, closer, first[:, ::-1], closer[:, ::-1]]


def _is_framed_alike(region: Region, width: int, height: int) -> bool:
    offset = math.hypot(region.x - width / 2, region.y - height / 2) / region.size
    return all(0.8 < side / region.size < 1.2 for side in (width, height)) and offset < 0.15 and abs(region.angle) < 0.4
