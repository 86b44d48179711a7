"""Pose windows as a camera and BlazePose would give them for a clip of motion capture."""

from dataclasses import dataclass

import numpy as np

from emocore_plugins.gait.recipe.estimator import estimated
from emocore_plugins.gait.recipe.motion import RATE_HZ, Clip, restyled, retargeted, traits_of
from emocore_plugins.gait.walks import FIRST_KEYPOINT, LEAST_SPAN_S
from emocore_plugins.gait.window import PERIOD_S, SLOTS, PoseWindow

FRAME_RATES = (6, 7, 7, 10, 12, 15, 24, 25, 30, 30)
MOST_PITCH = np.radians(35)
_TURNING = 0.12  # radians a second
_PIXELS_PER_METRE = 100
_CELLS_S = (np.arange(SLOTS) + 1 - SLOTS) * PERIOD_S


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
    return list(map(PoseWindow, times_s, pixels, np.pad(visibility.reshape(*times_s.shape, -1), padding)))
