"""BlazePose: 33 joints in a region that holds one person, with the hips in its middle."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from emocore.geometry import Region, grown, pixel_slices
from emocore.plugin import Crop, Pose, Resources, Row
from emocore.scores import sigmoid

_SIDE = 256
_POINTS, _PRESENCE, _MASK, _HEAT = range(4)  # of the outputs
_JOINTS = 33
_CENTRE, _CROWN = 33, 34  # two extra points that say where to look next
MARGIN = 1.25
_HEAT_REACH = 3


@dataclass(frozen=True)
class Fit:
    pose: Pose
    presence: float  # a probability
    next_region: Region
    heat: np.ndarray  # (33,) peaks of the heat maps at the joints: low where the picture does not bear a joint out
    unhidden: np.ndarray  # (33,) visibility, but for the network's guess that a joint lies beyond the picture


class PoseFitter:
    def __init__(self, resources: Resources) -> None:
        # The mask takes over a quarter of the network's time, and few read it.
        self._network = resources.tflite("blazepose", outputs=(_POINTS, _PRESENCE, _HEAT))
        self._masking = resources.tflite("blazepose", preload=False)

    def fit(self, rows: Sequence[Row], regions: Sequence[Region]) -> list[Fit]:
        fits = []
        for start in range(0, len(rows), 32):  # the outputs are large, so a crowd goes in parts
            crops = list(map(_crop, rows[start : start + 32], regions[start : start + 32], strict=True))
            for row, crop, *outputs in zip(rows[start:], crops, *self._network(crops), strict=False):
                fits.append(_fit(row, crop.region, partial(self._silhouette, crop.detached()), *outputs))
        return fits

    def _silhouette(self, crop: Crop) -> np.ndarray:
        return (255 * sigmoid(self._masking([crop])[_MASK][0, ..., 0])).astype(np.uint8)


def _crop(row: Row, region: Region) -> Crop:
    """Black beyond the person's box, which keeps the network off their neighbours."""
    window = pixel_slices(grown(row.figure.box, 0.15), row.frame.width, row.frame.height)
    return Crop(row.frame.image, region, _SIDE, window=window)


def _fit(
    row: Row,
    region: Region,
    silhouette: Callable[[], np.ndarray],
    raw: np.ndarray,
    presence: np.ndarray,
    heat: np.ndarray,
) -> Fit:
    joints = raw.reshape(-1, 5)
    refined, peaks = _refined(joints[:, :2], heat)
    points = region.placed(np.column_stack([refined, joints[:, 2]]), _SIDE)
    inside = ((points[:, :2] >= 0) & (points[:, :2] <= (row.frame.width, row.frame.height))).all(1)
    visibility = sigmoid(joints[:, 3:].min(1)) * inside
    (x, y), (across, down) = points[_CENTRE, :2].tolist(), (points[_CROWN, :2] - points[_CENTRE, :2]).tolist()
    next_region = Region(x, y, max(2 * MARGIN * math.hypot(across, down), 8), math.atan2(across, -down))
    pose = Pose(points[:_JOINTS], visibility[:_JOINTS], row.frame.time_s, silhouette, region)
    return Fit(pose, presence.item(), next_region, peaks[:_JOINTS], (sigmoid(joints[:, 3]) * inside)[:_JOINTS])


def _refined(points: np.ndarray, heat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Move each joint to the centre of its heat map's peak, where there is one nearby. Also gives the peaks."""
    cells = len(heat)
    own = np.floor(points * cells / _SIDE).astype(int)
    reach = np.arange(-_HEAT_REACH, _HEAT_REACH + 1)
    x, y = own[:, 0, None, None] + reach[None, None, :], own[:, 1, None, None] + reach[None, :, None]
    on_map = (x >= 0) & (x < cells) & (y >= 0) & (y < cells)
    joint = np.arange(len(points))[:, None, None]
    weights = sigmoid(heat[y.clip(0, cells - 1), x.clip(0, cells - 1), joint]) * on_map
    centres = np.stack([(weights * x).sum((1, 2)), (weights * y).sum((1, 2))], 1)
    centres = centres / (weights.sum((1, 2))[:, None] + 1e-9) * _SIDE / cells
    peaks = weights.max((1, 2)) * on_map[:, _HEAT_REACH, _HEAT_REACH]
    return np.where(peaks[:, None] >= 0.5, centres, points).astype(np.float32), peaks
