"""BlazeFace (full range), over a pyramid of tiles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from emocore.geometry import Region, areas, intersections
from emocore.plugin import Resources

_SIDE = 192
_STRIDE = 4  # one anchor for each 4x4 pixels
_OVERLAP = 0.2
_MOST_ZOOM_STEP = 2.2
_SAME_FACE = 0.5  # share of the smaller box that the other covers


@dataclass(frozen=True)
class Sighting:
    box: np.ndarray
    score: float
    roll: float  # of the line between the eyes, in radians


class FaceDetector:
    def __init__(self, resources: Resources, threshold: float) -> None:
        self._network = resources.tflite("blazeface", (-1, 1))
        self._least_logit = math.log(threshold / (1 - threshold))

    def search(self, image: np.ndarray, finest_tile: float) -> list[Sighting]:
        """Look at the whole picture, then at ever smaller tiles, down to `finest_tile` pixels."""
        longest = max(image.shape[:2])
        zoom = longest / finest_tile
        levels = math.ceil(math.log(zoom, _MOST_ZOOM_STEP)) if zoom > 1.3 else 0
        tiles: list[tuple[Region, np.ndarray]] = []
        scaled = image
        for level in range(levels, -1, -1):
            scale = _SIDE * zoom ** (level / max(levels, 1)) / longest
            scaled = _resized(scaled, max(round(image.shape[1] * scale), 1), max(round(image.shape[0] * scale), 1))
            tiles += _tiles(scaled, scale)
        found = self._detect([region for region, _ in tiles], [pixels for _, pixels in tiles])
        height, width = image.shape[:2]
        paired = zip(tiles, found, strict=True)
        return merged([one for (tile, _), seen in paired for one in seen if not _is_cut(one.box, tile, width, height)])

    def look(self, image: np.ndarray, regions: Sequence[Region]) -> list[list[Sighting]]:
        """The faces in each region."""
        found = self._detect(regions, [region.crop(image, _SIDE, antialias=True) for region in regions])
        return [merged(seen) for seen in found]

    def _detect(self, regions: Sequence[Region], crops: Sequence[np.ndarray]) -> list[list[Sighting]]:
        if not regions:
            return []
        offsets, logits = self._network(np.stack(crops))
        found: list[list[Sighting]] = [[] for _ in regions]
        for crop, anchor in np.argwhere(logits[..., 0] > self._least_logit).tolist():
            row, column = divmod(anchor, _SIDE // _STRIDE)
            x, y, width, height, right_x, right_y, left_x, left_y = offsets[crop, anchor, :8].tolist()
            region = regions[crop]
            centre = region.to_picture(_SIDE) @ (x + (column + 0.5) * _STRIDE, y + (row + 0.5) * _STRIDE, 1)
            half = np.array([width, height]) * region.size / _SIDE / 2
            score = 1 / (1 + math.exp(-logits[crop, anchor, 0]))
            roll = region.angle + math.atan2(left_y - right_y, left_x - right_x)
            if half.min() > 0:
                found[crop].append(Sighting(np.concatenate([centre - half, centre + half]), score, roll))
        return found


def same_face(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, M): whether two boxes show one face."""
    return intersections(first, second) > _SAME_FACE * np.minimum(areas(first)[:, None], areas(second)[None])


def distinct(boxes: Sequence[np.ndarray]) -> list[int]:
    """Indices of the boxes that repeat no earlier one."""
    if len(boxes) < 2:
        return list(range(len(boxes)))
    stacked = np.array(boxes)
    kept: list[int] = []
    for index in range(len(boxes)):
        if not same_face(stacked[index, None], stacked[kept]).any():
            kept.append(index)
    return kept


def merged(sightings: Sequence[Sighting]) -> list[Sighting]:
    """The best sighting of each face, best first."""
    ranked = sorted(sightings, key=lambda sighting: -sighting.score)
    return [ranked[index] for index in distinct([sighting.box for sighting in ranked])]


def _resized(image: np.ndarray, width: int, height: int) -> np.ndarray:
    # Area averaging is quick only at exact halves, and plain interpolation aliases below a half.
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, (width, height))


def _tiles(scaled: np.ndarray, scale: float) -> list[tuple[Region, np.ndarray]]:
    def starts(extent: int) -> list[int]:
        if extent <= _SIDE:
            return [(extent - _SIDE) // 2]
        count = math.ceil((extent - _SIDE) / (_SIDE * (1 - _OVERLAP))) + 1
        return [round(step * (extent - _SIDE) / (count - 1)) for step in range(count)]

    centres = [(x + _SIDE / 2, y + _SIDE / 2) for y in starts(scaled.shape[0]) for x in starts(scaled.shape[1])]
    return [(Region(x / scale, y / scale, _SIDE / scale), Region(x, y, _SIDE).crop(scaled, _SIDE)) for x, y in centres]


def _is_cut(box: np.ndarray, tile: Region, width: int, height: int) -> bool:
    """Whether the box runs over an edge of its tile beyond which the picture goes on."""
    half, slack = tile.size / 2, tile.size / 50
    left, top, right, bottom = tile.x - half, tile.y - half, tile.x + half, tile.y + half
    return bool(
        (left > slack and box[0] < left - slack)
        or (top > slack and box[1] < top - slack)
        or (right < width - slack and box[2] > right + slack)
        or (bottom < height - slack and box[3] > bottom + slack)
    )
