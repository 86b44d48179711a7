"""Where a person's head is, which BlazePose must be told: it fits a body into whatever region it is aimed at."""

import math

import cv2
import numpy as np

from emocore.geometry import Region, pixel_slices
from emocore.plugin import Row
from emocore_plugins.perception.blazepose import MARGIN

_WHOLE_BODY_FACES = 6  # a box of fewer face heights cannot hold a standing person
_FACES_PER_BOX = (3, 2, 4.5)  # along the side of a square as large as the box: to the waist, the chest and the knees
_STANDING = 2.0  # height over width

_COVER_SIDE = 128
_FLAT = 5  # out of 255, between neighbouring pixels
_COVER_SIZES = (0.1, 0.9)  # of the side of a square as large as the box
_COVER_EDGE = 8  # out of 255
_OVALS = (  # centres and radii as shares of the cover
    ((0, 0), (0.44, 0.54), (190, 145, 120)),
    ((-0.18, -0.15), (0.08, 0.04), (50, 35, 30)),
    ((0.18, -0.15), (0.08, 0.04), (50, 35, 30)),
    ((0, 0.08), (0.07, 0.03), (140, 95, 80)),
    ((0, 0.26), (0.15, 0.04), (140, 70, 70)),
)


def face_cover(row: Row) -> np.ndarray | None:
    """The box of a flat block at the top of the person, as people put over a face to hide it."""
    rows, columns = pixel_slices(row.figure.box, row.frame.width, row.frame.height)
    part = row.frame.image[rows, columns]
    step = math.ceil(max(part.shape[:2]) / _COVER_SIDE)
    part, square = np.ascontiguousarray(part[::step, ::step]), np.ones((3, 3), np.uint8)
    contrast = cv2.morphologyEx(part, cv2.MORPH_GRADIENT, square).max(2)
    flat = cv2.morphologyEx((contrast <= _FLAT).astype(np.uint8), cv2.MORPH_OPEN, square)
    blocks = cv2.connectedComponentsWithStats(flat, connectivity=4)[2][1:]
    least, most = np.multiply(_COVER_SIZES, math.sqrt(flat.size))
    for left, top, width, height, area in blocks[np.argsort(-blocks[:, 4])].tolist():
        is_block = area > 0.85 * width * height and least <= min(width, height) <= most and 0.5 < width / height < 1.6
        is_inside = left > 0 and left + width < flat.shape[1]  # the corners of a box show a plain backdrop
        if (is_block and top < 1.2 * height) and (is_inside or width > 0.5 * flat.shape[1]):
            rim = contrast[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
            if np.median(rim[-3:].max(0)) >= _COVER_EDGE or top + height == len(flat):
                corners = step * np.array([left - 1.0, top - 1, left + width + 1, top + height + 1])
                return corners + np.tile([columns.start, rows.start], 2)
    return None


def with_drawn_face(image: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """A copy with a plain face on the cover. BlazePose finds a body from its face, and a few ovals will do."""
    drawn, centre, size = image.copy(), (cover[:2] + cover[2:]) / 2, cover[2:] - cover[:2]
    for place, radii, colour in _OVALS:
        (x, y), (across, down) = np.rint([centre + size * place, size * radii]).astype(int).tolist()
        cv2.ellipse(drawn, (x, y), (across, down), 0, 0, 360, colour, cv2.FILLED, cv2.LINE_AA)
    return drawn


def first_aims(box: np.ndarray, head: np.ndarray | None) -> list[Region]:
    """Regions to try in turn. The network expects the whole body, upright, with the hips in the middle."""
    width, height = (box[2:] - box[:2]).tolist()
    if head is not None:
        face = Region.around(head)
        if max(width, height) < _WHOLE_BODY_FACES * face.size:
            return [_below(face.x, face.y, face.size), Region.around(box, MARGIN)]
    turns = (0, math.pi / 2, -math.pi / 2) if width > height else (0,)
    return [Region.around(box, MARGIN, turn) for turn in turns]


def blind_aims(box: np.ndarray) -> list[Region]:
    """More regions, for heads of several sizes at the top of the box."""
    left, top, right, bottom = box.tolist()
    width, height = right - left, bottom - top
    sizes = [math.sqrt(width * height) / faces for faces in _FACES_PER_BOX[: 1 if height > _STANDING * width else None]]
    return [_below((left + right) / 2, top + 0.75 * size, size) for size in sizes]


def _below(x: float, y: float, face_size: float) -> Region:
    return Region(x, y + 3 * face_size, 9.5 * face_size)
