"""Cutting a face out the way the training faces were cut."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emocore.geometry import Region
from emocore.plugin import Crop, Cut, Resized
from emocore_plugins.shared.head import Head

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


def face_crop(image: np.ndarray, region: Region, side: int = SIDE, *, is_cut: bool = False, grey: bool = False) -> Cut:
    if is_cut and _is_framed_alike(region, *image.shape[1::-1]):  # then resampling would only blur it
        return Resized(image, side, side, "area", grey=grey)
    return Crop(image, region, side, antialias=True, extend=True, grey=grey)


def region_of(image: np.ndarray, head: Head | None, framing: np.ndarray) -> Region:
    """Without a head, the picture is taken to be the face."""
    height, width = image.shape[:2]
    return framed(head, framing) if head else Region(width / 2, height / 2, min(width, height))


def views_of(
    image: np.ndarray, head: Head | None, framing: np.ndarray, views: Sequence[int], *, is_cut: bool
) -> list[Cut]:
    """The grey crops to read a face from, by number: as framed, a little closer, and the mirror images of the two."""
    region = region_of(image, head, framing)
    crops = [face_crop(image, region, is_cut=is_cut, grey=True)]
    if any(view % 2 for view in views):
        crops.append(face_crop(image, replace(region, size=_CLOSER * region.size), grey=True))
    return [crops[view] if view < 2 else replace(crops[view - 2], mirrored=True) for view in views]


def _is_framed_alike(region: Region, width: int, height: int) -> bool:
    offset = math.hypot(region.x - width / 2, region.y - height / 2) / region.size
    return all(0.8 < side / region.size < 1.2 for side in (width, height)) and offset < 0.15 and abs(region.angle) < 0.4
