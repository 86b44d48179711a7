"""BlazePose's faults, laid over exact joints. The gait benchmark prints their sizes beside those of real tracks."""

import numpy as np
from scipy.signal import lfilter

from emocore_plugins.gait.walks import HIPS, KNEES

# By part: ears, shoulders, elbows, wrists, hips, knees, ankles. Lengths are metres.
_BIAS = np.array([0.02, 0.015, 0.02, 0.02, 0.02, 0.015, 0.015])[:, None, None]
_JITTER = np.array([0.01, 0.015, 0.017, 0.022, 0.014, 0.015, 0.018])[:, None, None]
_HIDDEN_ANYWHERE = np.array([0, 0, 0.08, 0.22, 0, 0.04, 0.03])[:, None]
_HIDDEN_BEHIND = np.array([0, 0, 0.85, 0.8, 0, 0.3, 0.1])[:, None]  # on the far side of a body in profile
_MISFIT_ERROR = 0.07


def estimated(joints: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Points (V, T, 7, 2, 2) and their visibility (V, T, 7, 2), for (V, T, 7, 2, 3) joints in the camera's axes."""
    views, steps = joints.shape[:2]

    def spells(most_share: float) -> np.ndarray:
        """(V, T, 1, 1, 1) marks that come in runs, on a share of the poses that differs between windows."""
        level = 0.5 + 0.5 * np.tanh(0.85 * _drift((views, steps), 0.5, rng))  # nearly uniform
        return (level < rng.uniform(0, most_share, (views, 1)))[..., None, None, None]

    points = joints[..., :2].copy()
    severity = rng.uniform(0.3, 1.8, (views, 1, 1, 1, 1))  # from a large sharp person to a small blurred one
    points += _BIAS * _drift(points.shape, 0.97, rng)
    points += severity * _JITTER * _drift(points.shape, 0.4, rng)
    points += spells(0.12) * _MISFIT_ERROR * rng.normal(size=points.shape)
    legs = points[:, :, KNEES:]
    legs[:] = np.where(spells(0.12), legs[:, :, :, :1], legs)  # both legs put on one
    legs[:] = np.where(spells(0.5), legs[:, :, :, ::-1], legs)

    depth = joints[:, :, HIPS, :, 2]
    across = np.linalg.norm(joints[:, :, HIPS, 0] - joints[:, :, HIPS, 1], axis=-1)
    behind = np.maximum((depth[..., ::-1] - depth) / across[..., None], 0)[:, :, None] ** 2
    chance = (_HIDDEN_ANYWHERE + _HIDDEN_BEHIND * behind) * rng.uniform(0.5, 1.5, (views, 1, 1, 1))
    visibility = (rng.random((views, steps, 1, 2)) >= chance).astype(float)
    swapped = spells(0.14)
    return np.where(swapped, points[:, :, :, ::-1], points), np.where(
        swapped[..., 0], visibility[..., ::-1], visibility
    )


def _drift(shape: tuple[int, ...], kept: float, rng: np.random.Generator) -> np.ndarray:
    """Noise of unit spread that keeps a share of itself from one pose (axis 1) to the next."""
    shocks = rng.normal(size=shape)
    shocks[:, 1:] *= np.sqrt(1 - kept**2)
    return lfilter([1], [1, -kept], shocks, axis=1)
