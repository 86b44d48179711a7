"""How someone looks in one frame: a few hundred colours, to be compared within one video and then forgotten."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from emocore.geometry import pixel_slices

_OVAL = (
    10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377,
    152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109,
)  # fmt: skip
_ENDS = np.array([234, 10, 454, 2])  # an ear, the forehead, the other ear, and under the nose
_ON_FACE = 156  # every third point of the mesh
_ON_HEAD = np.array([*range(0, 468, 3), *_OVAL, *_OVAL])
_OUTWARD = np.repeat([1, 1.12, 1.3], [_ON_FACE, len(_OVAL), len(_OVAL)]).astype(np.float32)[:, None]  # into the hair
_ON_CHEST = np.array([(x, y) for x in np.linspace(-0.8, 0.8, 7) for y in (0.95, 1.15, 1.35, 1.55)], np.float32)
_PIXELS_PER_FACE = 16
_BOX_CELLS = (6, 10)

_TONES = np.sqrt(np.arange(256, dtype=np.float32) + 1)  # so that dark hair counts about as much as a bright wall
_LEAST_CONTRAST = 0.04
_MOST_PER_POINT = 2.0  # a few points may fall on a neighbour's tile
_UNCHANGED = 0.1
OTHER_BOX = 0.55  # more than a box's look changes from frame to frame while it holds one person
TILE = 0.03  # of the picture: the least that someone in a call takes up
APART = 1.15  # a box and its overlaps with the others, over the box: below this it shows one person


@dataclass(frozen=True)
class Look:
    colours: np.ndarray  # (N, 3), with the brightness of the light taken out
    seen: np.ndarray  # (N,) 1 inside the picture and 0 beyond it
    contrast: float
    axes: np.ndarray | None = None  # (2, 3) across a head and down it

    @classmethod
    def of(cls, samples: np.ndarray, seen: np.ndarray, lit_like: int, axes: np.ndarray | None = None) -> Look:
        """From (N, 3) uint8 samples, of which the first `lit_like` tell the brightness."""
        colours = _TONES.take(samples)
        colours *= 3 * lit_like / colours[:lit_like].sum()
        weights = seen / max(seen.sum(), 1)
        contrast = float((weights @ np.abs(colours - weights @ colours)).sum()) / 3
        return cls(colours, seen, max(contrast, _LEAST_CONTRAST), axes)

    def difference(self, other: Look) -> float:
        """In units of their contrast, so that hazy and vivid footage compare alike. Strangers are about 0.7 apart."""
        shared = self.seen * other.seen
        errors = np.minimum(self._errors(other, self.colours - other.colours), _MOST_PER_POINT)
        return float(errors @ shared / count) if (count := shared.sum()) else _MOST_PER_POINT

    def nearest(self, others: Sequence[Look]) -> float:
        return min(map(self.difference, others), default=np.inf)

    def is_partly(self, other: Look) -> bool:
        """Whether a third of it is unchanged, as when a hand or a cup covers the rest."""
        shared = self.seen * other.seen > 0
        if not shared.any():
            return False
        ours, theirs = self.colours[shared], other.colours[shared]
        errors = self._errors(other, ours * np.median(theirs / ours) - theirs)
        return bool((errors < _UNCHANGED).mean() > 1 / 3)

    def turn_to(self, other: Look) -> float:
        """The angle between two heads' poses, in radians."""
        if self.axes is None or other.axes is None:
            return 0.0
        lengths = np.linalg.norm(self.axes, axis=1) * np.linalg.norm(other.axes, axis=1)
        return float(np.arccos(((self.axes * other.axes).sum(1) / (lengths + 1e-9)).min().clip(-1, 1)))

    def _errors(self, other: Look, differences: np.ndarray) -> np.ndarray:
        return np.asarray(np.abs(differences) @ np.full(3, 2 / 3 / (self.contrast + other.contrast), np.float32))


def head_look(image: np.ndarray, mesh: np.ndarray) -> Look:
    """The face, the hair and the collar. The points move with the mesh, so an expression or a nod changes little."""
    ends = mesh.take(_ENDS, 0)
    axes, centre = ends[2:] - ends[:2], (ends[0, :2] + ends[2, :2]) / 2
    size = max(1.6 * math.hypot(*axes[1].tolist()), 1.0)  # the jaw has no part in it
    points = np.concatenate([(mesh.take(_ON_HEAD, 0)[:, :2] - centre) * _OUTWARD, _ON_CHEST * size]) + centre
    (x, y), (height, width) = centre.tolist(), image.shape[:2]
    around = np.array([x - 1.1 * size, y - 1.2 * size, x + 1.1 * size, y + 1.7 * size])
    rows, columns = pixel_slices(around, width, height)
    wide, tall = columns.stop - columns.start, rows.stop - rows.start
    across, down = (max(round(side * _PIXELS_PER_FACE / size), 1) for side in (wide, tall))
    xs, ys = np.ascontiguousarray(points.T, np.float32)[:, None]
    samples = cv2.remap(
        shrunk(image[rows, columns], across, down),
        xs * (across / wide) - (columns.start * across / wide + 0.5),
        ys * (down / tall) - (rows.start * down / tall + 0.5),
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    inside = (xs >= 0) & (xs <= width) & (ys >= 0) & (ys <= height)
    return Look.of(samples[0], inside[0].astype(np.float32), _ON_FACE, axes)


def box_look(image: np.ndarray, box: np.ndarray) -> Look:
    """The middle of a box, for someone whose face does not show. It holds for as long as they keep their pose."""
    left, top, right, bottom = box[:4].tolist()
    margin = 0.2 * (right - left)
    middle = pixel_slices(np.array([left + margin, top, right - margin, bottom]), image.shape[1], image.shape[0])
    samples = shrunk(image[middle], *_BOX_CELLS, samples=4).reshape(-1, 3)
    return Look.of(samples, np.ones(len(samples), np.float32), len(samples))


def shrunk(image: np.ndarray, width: int, height: int, samples: int = 2) -> np.ndarray:
    """Each pixel is the mean of a few samples, so the cost does not grow with the picture."""
    sampled = cv2.resize(image, (samples * width, samples * height))
    return cv2.resize(sampled, (width, height), interpolation=cv2.INTER_AREA)
