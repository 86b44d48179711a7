"""BlazePose: 33 joints and a mask in a region that holds one person."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emocore.geometry import Region, grown, pixel_slices
from emocore.plugin import Pose, Resources, Row
from emocore.scores import sigmoid

_SIDE = 256
_JOINTS = 33
_CENTRE, _CROWN = 33, 34  # two extra points that say where to look next
MARGIN = 1.25
_HEAT_REACH = 3


@dataclass(frozen=True)
class Fit:
    pose: Pose
    presence: float  # a probability
    next_region: Region


class PoseFitter:
    def __init__(self, resources: Resources) -> None:
        self._network = resources.tflite("blazepose")

    def fit(self, rows: Sequence[Row], regions: Sequence[Region]) -> list[Fit]:
        fits = []
        for start in range(0, len(rows), 32):  # the outputs are large, so a crowd goes in parts
            part = list(zip(rows[start : start + 32], regions[start : start + 32], strict=True))
            outputs = self._network(np.stack([_crop(row, region) for row, region in part]))
            fits += [_fit(row, region, *(out[at] for out in outputs[:4])) for at, (row, region) in enumerate(part)]
        return fits


def _crop(row: Row, region: Region) -> np.ndarray:
    """Black beyond the person's box, which keeps the network off their neighbours."""
    rows, columns = pixel_slices(grown(row.figure.box, 0.15), row.frame.width, row.frame.height)
    within = replace(region, x=region.x - columns.start, y=region.y - rows.start)
    return within.crop(row.frame.image[rows, columns], _SIDE)


def _fit(row: Row, region: Region, raw: np.ndarray, presence: np.ndarray, mask: np.ndarray, heat: np.ndarray) -> Fit:
    joints = raw.reshape(-1, 5)
    points = region.placed(np.column_stack([_refined(joints[:, :2], heat), joints[:, 2]]), _SIDE)
    inside = ((points[:, :2] >= 0) & (points[:, :2] <= (row.frame.width, row.frame.height))).all(1)
    visibility = sigmoid(joints[:, 3:].min(1)) * inside
    silhouette = (255 * sigmoid(mask[..., 0])).astype(np.uint8)
    (x, y), (across, down) = points[_CENTRE, :2].tolist(), (points[_CROWN, :2] - points[_CENTRE, :2]).tolist()
    next_region = Region(x, y, max(2 * MARGIN * math.hypot(across, down), 8), math.atan2(across, -down))
    pose = Pose(points[:_JOINTS], visibility[:_JOINTS], row.frame.time_s, silhouette, region)
    return Fit(pose, presence.item(), next_region)


def _refined(points: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """Move each joint to the centre of its heat map's peak, where there is one nearby."""
    cells = len(heat)
    own = np.floor(points * cells / _SIDE).astype(int)
    reach = np.arange(-_HEAT_REACH, _HEAT_REACH + 1)
    x, y = own[:, 0, None, None] + reach[None, None, :], own[:, 1, None, None] + reach[None, :, None]
    on_map = (x >= 0) & (x < cells) & (y >= 0) & (y < cells)
    joint = np.arange(len(points))[:, None, None]
    weights = sigmoid(heat[y.clip(0, cells - 1), x.clip(0, cells - 1), joint]) * on_map
    centres = np.stack([(weights * x).sum((1, 2)), (weights * y).sum((1, 2))], 1)
    centres = centres / (weights.sum((1, 2))[:, None] + 1e-9) * _SIDE / cells
    peaked = (weights.max((1, 2)) >= 0.5) & on_map[:, _HEAT_REACH, _HEAT_REACH]
    return np.where(peaked[:, None], centres, points).astype(np.float32)
