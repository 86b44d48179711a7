"""BlazeFace (full range), over a pyramid of tiles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from emocore.geometry import Region, areas, halved, intersections
from emocore.plugin import Crop, Resources
from emocore.scores import sigmoid

_SIDE = 192
_STRIDE = 4  # one anchor for each 4x4 pixels
_STEP = 0.8 * _SIDE  # between tiles
_CLEAR = 0.45  # of a tile, from its middle
_LARGEST_HINT = 0.3  # of the finest tile; larger faces need no closer look
_MOST_ZOOM_STEP = 2.2
_SAME_FACE = 0.5  # share of the smaller box that the other covers
SURE = 0.7  # the mesh alone also fits badges and creases

Tile = tuple[Region, Crop]  # where it lies in the picture, and its pixels


@dataclass(frozen=True)
class Sighting:
    box: np.ndarray
    score: float
    roll: float  # of the line between the eyes, in radians


class FaceDetector:
    def __init__(self, resources: Resources, threshold: float) -> None:
        self._network = resources.tflite("blazeface", (-1, 1))
        self._threshold = threshold

    def search(self, image: np.ndarray, finest_tile: float, least_hint: float, angle: float = 0.0) -> list[Sighting]:
        """Look at the whole picture, then at ever smaller tiles, down to `finest_tile` pixels.

        The finest are three quarters of all, so they are opened only where the level before scored `least_hint`.
        `angle`, a number of quarter turns in radians, is the roll of the faces to look for.
        """
        finest, *coarser = _pyramid(image, finest_tile, angle)
        if not (coarser and least_hint):
            return merged(self._in_tiles(image, [tile for level in (finest, *coarser) for tile in level])[0])
        tiles = [tile for level in coarser for tile in level]
        found, faint = self._in_tiles(image, tiles, least_hint)
        small = faint[faint[:, 3] - faint[:, 1] < _LARGEST_HINT * finest[0][0].size]
        sure = np.reshape([one.box for one in found if one.score >= SURE], (-1, 4))
        return merged(found + self._in_tiles(image, _covering(finest, small[~same_face(small, sure).any(1)]))[0])

    def look(self, image: np.ndarray, regions: Sequence[Region]) -> list[list[Sighting]]:
        """The faces in each region."""
        tiles = [(region, Crop(image, region, _SIDE, antialias=True)) for region in regions]
        return [merged(self._sightings(rows)) for rows in self._detect(tiles, self._threshold)]

    def _in_tiles(
        self, image: np.ndarray, tiles: Sequence[Tile], least_hint: float = 1.0
    ) -> tuple[list[Sighting], np.ndarray]:
        """The whole faces, and the (N, 4) boxes that score `least_hint`."""
        seen = self._detect(tiles, min(least_hint, self._threshold))
        found = [
            one
            for (region, _), rows in zip(tiles, seen, strict=True)
            for one in self._sightings(rows)
            if not _is_cut(one.box, region, *image.shape[1::-1])
        ]
        return found, np.concatenate([np.zeros((0, 4)), *(rows[rows[:, 4] >= least_hint, :4] for rows in seen)])

    def _detect(self, tiles: Sequence[Tile], least_score: float) -> list[np.ndarray]:
        """For each tile, (N, 6): boxes in the picture, scores and rolls."""
        if not tiles:
            return []
        least_logit, found = math.log(least_score / (1 - least_score)), []
        for (region, _), offsets, logits in zip(tiles, *self._network([crop for _, crop in tiles]), strict=True):
            anchors = np.flatnonzero(logits > least_logit)
            x, y, width, height, right_x, right_y, left_x, left_y = offsets[anchors, :8].astype(np.float64).T
            row, column = np.divmod(anchors, _SIDE // _STRIDE)
            in_crop = [x + (column + 0.5) * _STRIDE, y + (row + 0.5) * _STRIDE, np.ones(len(x))]
            centres, halves = region.to_picture(_SIDE) @ in_crop, np.array([width, height]) * region.size / _SIDE / 2
            rolls = region.angle + np.arctan2(left_y - right_y, left_x - right_x)
            rows = np.vstack([centres - halves, centres + halves, sigmoid(logits[anchors, 0]), rolls]).T
            found.append(rows[(halves > 0).all(0)])
        return found

    def _sightings(self, rows: np.ndarray) -> list[Sighting]:
        return [Sighting(row[:4], *row[4:].tolist()) for row in rows[rows[:, 4] > self._threshold]]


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


def _pyramid(image: np.ndarray, finest_tile: float, angle: float) -> list[list[Tile]]:
    """The finest level first."""
    longest = max(image.shape[:2])
    zoom = longest / finest_tile
    steps = math.ceil(math.log(zoom, _MOST_ZOOM_STEP)) if zoom > 1.3 else 0
    levels, scaled = [], image
    for step in range(steps, -1, -1):
        scale = _SIDE * zoom ** (step / max(steps, 1)) / longest
        size = [max(round(side * scale), 1) for side in image.shape[1::-1]]
        scaled = cv2.resize(halved(scaled, *size), size)  # plain interpolation aliases below a half
        levels.append(_tiles(scaled, scale, angle))
    return levels


def _tiles(scaled: np.ndarray, scale: float, angle: float) -> list[Tile]:
    def starts(extent: int) -> list[int]:
        if extent <= _SIDE:
            return [(extent - _SIDE) // 2]
        count = math.ceil((extent - _SIDE) / _STEP) + 1
        return [round(step * (extent - _SIDE) / (count - 1)) for step in range(count)]

    centres = [(x + _SIDE / 2, y + _SIDE / 2) for y in starts(scaled.shape[0]) for x in starts(scaled.shape[1])]
    return [
        (Region(x / scale, y / scale, _SIDE / scale, angle), Crop(scaled, Region(x, y, _SIDE, angle), _SIDE))
        for x, y in centres
    ]


def _covering(tiles: Sequence[Tile], boxes: np.ndarray) -> list[Tile]:
    """Few tiles that hold the middle of every box, clear of their edges where another tile can."""
    middles, size = np.array([(region.x, region.y) for region, _ in tiles]), tiles[0][0].size
    wanted = ((boxes[:, :2] + boxes[:, 2:]) / 2).clip(middles.min(0), middles.max(0))
    holds, chosen = (np.abs(wanted - middles[:, None]) < _CLEAR * size).all(2), []
    while holds.any():
        chosen.append(best := holds.sum(1).argmax())
        holds = holds[:, ~holds[best]]
    return [tiles[index] for index in sorted(chosen)]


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
