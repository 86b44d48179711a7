"""Where a head is and which way it points, from its mesh."""

import math
from dataclasses import dataclass

import numpy as np

from emocore.plugin import Measure

_FACING = (-45, 45)
HEAD_POSE = (
    Measure(
        "yaw", "How far the head is turned to the picture's right.", unit="degrees", smoothed=False, reliable=_FACING
    ),
    Measure("pitch", "How far the head is raised.", unit="degrees", smoothed=False, reliable=_FACING),
    Measure("roll", "How far the head is tilted clockwise.", unit="degrees", smoothed=False),
)

# Pairs of mirror-image points (eye corners, temples, cheeks), and points on the midline.
_RIGHT, _LEFT = [33, 127, 234, 93], [263, 356, 454, 323]
_FOREHEAD, _CHIN = 10, 152


@dataclass(frozen=True)
class Head:
    centre: np.ndarray  # (2,)
    radius: float  # measured in three dimensions, so it does not shrink as the head turns
    yaw: float  # radians; positive when facing the picture's right
    pitch: float  # positive when facing up
    roll: float  # positive when tilted clockwise

    @classmethod
    def of(cls, mesh: np.ndarray) -> Head:
        centre = mesh.mean(0)
        across, down = (axis.tolist() for axis in _axes(mesh))
        yaw = math.atan2(across[2], math.hypot(*across[:2]))
        pitch = math.atan2(-down[2], math.hypot(*down[:2]))
        radius = math.sqrt(np.square(mesh - centre).sum() / len(mesh))
        return cls(centre[:2], radius, yaw, pitch, math.atan2(across[1], across[0]))

    def degrees(self) -> dict[str, float]:
        return {name: round(math.degrees(getattr(self, name)), 1) for name in ("yaw", "pitch", "roll")}


def frontal(mesh: np.ndarray) -> np.ndarray:
    """The mesh turned to look ahead, about the middle of the face's sides, in units of its width."""
    across, down = _axes(mesh)
    width = np.linalg.norm(across)
    across = across / width
    down = down - (down @ across) * across
    down = down / np.linalg.norm(down)
    (a, b, c), (x, y, z) = across.tolist(), down.tolist()  # np.cross takes twenty times as long
    axes = np.array([(a, x, b * z - c * y), (b, y, c * x - a * z), (c, z, a * y - b * x)], down.dtype)
    return (mesh - mesh[_LEFT + _RIGHT].mean(0)) @ axes / width


def _axes(mesh: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (mesh[_LEFT] - mesh[_RIGHT]).mean(0), mesh[_CHIN] - mesh[_FOREHEAD]
