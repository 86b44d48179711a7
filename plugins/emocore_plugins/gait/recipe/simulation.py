"""Pose windows as a camera and BlazePose would give them for a clip of motion capture.

The gait benchmark prints the sizes of the simulated faults beside those of real tracks.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from emocore_plugins.gait.features import FIRST_KEYPOINT, HIPS, KNEES, LEAST_SPAN_S, Measured, Walks, measure, shortfall
from emocore_plugins.gait.recipe.motion import RATE_HZ, Clip, restyled, retargeted, traits_of
from emocore_plugins.gait.window import PERIOD_S, SLOTS, PoseWindow

FRAME_RATES = (6, 7, 7, 10, 12, 15, 24, 25, 30, 30)
MOST_PITCH = np.radians(35)
_TURNING = 0.12  # radians a second
_PIXELS_PER_METRE = 100
_CELLS_S = (np.arange(SLOTS) + 1 - SLOTS) * PERIOD_S

# By part: ears, shoulders, elbows, wrists, hips, knees, ankles. Lengths are metres.
_BIAS = np.array([0.02, 0.015, 0.02, 0.02, 0.02, 0.015, 0.015])[:, None, None]
_JITTER = np.array([0.01, 0.015, 0.017, 0.022, 0.014, 0.015, 0.018])[:, None, None]
_HIDDEN_ANYWHERE = np.array([0, 0, 0.08, 0.22, 0, 0.04, 0.03])[:, None]
_HIDDEN_BEHIND = np.array([0, 0, 0.85, 0.8, 0, 0.3, 0.1])[:, None]  # on the far side of a body in profile
_MISFIT_ERROR = 0.07


@dataclass(frozen=True)
class Views:
    windows: list[PoseWindow]
    traits: np.ndarray  # (V, 4) the log of the stride rate, then `traits_of`; true for cyclic walks only


def clean_views(clip: Clip, count: int, rng: np.random.Generator) -> Views:
    """Full windows of exact joints, from level cameras spaced evenly around someone who stays in place."""
    times_s = np.tile(_CELLS_S, (count, 1))
    yaws = (np.arange(count)[:, None] + 0.5) * 2 * np.pi / count
    joints = retargeted(clip.at(times_s, rng), 0, rng)
    points = turned(joints, yaws, np.zeros((count, 1)))[..., :2]
    return Views(_windows(times_s, points, np.ones(joints.shape[:-1])), _traits(clip, np.ones(count), joints))


def noisy_views(clip: Clip, count: int, rng: np.random.Generator, *, variety: float = 0, travels: bool = True) -> Views:
    """From any side and up to 35° above, at any frame rate and age of track, with an estimator's faults.

    `variety` changes the walk itself: it is the relative spread of its tempo and stride.
    """
    times_s, measured = _measurement_times(count, rng)
    tempo = rng.lognormal(0, variety, count)
    joints = retargeted(restyled(clip.at(times_s * tempo[:, None], rng), variety, rng), 0.07, rng)
    yaws = rng.uniform(0, 2 * np.pi, (count, 1)) + rng.laplace(0, _TURNING, (count, 1)) * times_s
    pitches = MOST_PITCH * rng.random((count, 1)) ** 1.5
    points, visibility = estimated(turned(joints, yaws, pitches), rng)
    # Now and then the camera follows a walker, or pans past someone who stands.
    speeds = np.where((rng.random(count) < 0.93) == travels, rng.uniform(0.4, 1.7, count), rng.exponential(0.05, count))
    path = turned((speeds[:, None] * times_s)[..., None, None, None] * (0, 0, 1), yaws[:, -1:], pitches)
    distance = rng.uniform(3, 25, (count, 1, 1, 1, 1))
    points = (points + path[..., :2]) * distance / (distance + np.abs(path[..., 2:]))
    windows = _windows(np.where(measured, times_s, np.nan), points, visibility * measured[..., None, None])
    return Views(windows, _traits(clip, tempo, joints))


def _traits(clip: Clip, tempo: np.ndarray, joints: np.ndarray) -> np.ndarray:
    return np.column_stack([np.log(tempo * RATE_HZ / len(clip.joints)), traits_of(joints)])


def _measurement_times(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The time of the first frame in each cell of the grid, and whether it gave a pose."""
    rates = rng.choice(FRAME_RATES, (count, 1))
    times_s = np.ceil(_CELLS_S * rates - 1e-6) / rates
    age_s = rng.uniform(LEAST_SPAN_S + PERIOD_S, 5, (count, 1))
    missed = rng.random(times_s.shape) < rng.uniform(0, 0.15, (count, 1))
    gap_start_s = rng.uniform(-9, 0, (count, 1))  # someone passes in front in a third of the windows
    missed |= (times_s > gap_start_s) & (times_s < gap_start_s + rng.uniform(0.2, 0.8, (count, 1)))
    measured = (times_s < _CELLS_S + PERIOD_S - 1e-6) & (times_s >= -age_s) & ~missed
    measured[:, -1] = True
    return times_s, measured


def turned(joints: np.ndarray, yaws: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    """In the camera's axes: right, down, and towards the camera."""
    yaw, pitch = (angles[..., None, None] for angles in (yaws, pitches))
    x, y, z = np.moveaxis(joints, -1, 0)
    x, z = x * np.cos(yaw) + z * np.sin(yaw), z * np.cos(yaw) - x * np.sin(yaw)
    return np.stack([x, z * np.sin(pitch) - y * np.cos(pitch), z * np.cos(pitch) + y * np.sin(pitch)], -1)


def _windows(times_s: np.ndarray, points: np.ndarray, visibility: np.ndarray) -> list[PoseWindow]:
    padding = ((0, 0), (0, 0), (FIRST_KEYPOINT, 0))
    pixels = np.pad(points.reshape(*times_s.shape, -1, 2) * _PIXELS_PER_METRE, (*padding, (0, 0)))
    return list(map(PoseWindow, times_s, pixels, np.pad(visibility.reshape(*times_s.shape, -1), padding), strict=True))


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


@dataclass(frozen=True)
class Examples:
    measured: Measured
    traits: np.ndarray
    clips: np.ndarray  # each window's, as a position among those given

    @classmethod
    def of(cls, clips: Iterable[Clip], film: Callable[[Clip], Views]) -> Examples:
        """Without the windows that the modality would find too thin."""
        parts = []
        for position, views in enumerate(map(film, clips)):
            walks = Walks.of(views.windows)
            kept = walks.are_steady() & [shortfall(window) is None for window in views.windows]
            parts.append((*vars(measure(walks)[kept]).values(), views.traits[kept], np.full(kept.sum(), position)))
        *measured, traits, positions = map(np.concatenate, zip(*parts, strict=True))
        return cls(Measured(*measured), traits, positions)

    def from_clips(self, chosen: np.ndarray) -> Examples:
        rows = chosen[self.clips]
        return Examples(self.measured[rows], self.traits[rows], self.clips[rows])
