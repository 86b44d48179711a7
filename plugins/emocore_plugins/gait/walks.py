"""Pose windows as the arrays that gait is measured on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emocore.cues import VISIBLE
from emocore_plugins.gait.window import PoseWindow

# The parts of COCO's keypoints from the ears down, which come in pairs.
EARS, SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = range(7)
FIRST_KEYPOINT = 3
UNSEEN = complex(np.nan, np.nan)
LEAST_SPAN_S = 1.1  # about one stride
_LEAST_POSES = 7
_RECENT_SLOTS = 8
_MOST_SIZE_ERROR = 0.25


@dataclass(frozen=True)
class Walks:
    """Points are complex numbers x + iy, with y downwards, and NaN where unseen."""

    times_s: np.ndarray  # (N, T), up to 0 for the newest
    points: np.ndarray  # (N, T, 7 parts, 2 sides) from the pelvis, in body sizes: the torso and a leg together
    travel: np.ndarray  # (N, 2): how fast the body crosses the picture, and how fast it grows, in body sizes a second

    @classmethod
    def of(cls, windows: Sequence[PoseWindow]) -> "Walks":
        times_s = np.stack([window.times_s - window.times_s[-1] for window in windows])
        pixels = np.stack([window.points[:, FIRST_KEYPOINT:] for window in windows]) @ (1, 1j)
        seen = np.stack([window.visibility[:, FIRST_KEYPOINT:] for window in windows]) >= VISIBLE
        points = np.where(seen & np.isfinite(pixels), pixels, UNSEEN).reshape(*times_s.shape, -1, 2)
        centres = mean(points, -1)
        legs = np.abs(np.diff(points[:, :, HIPS:], axis=2)).sum(2)
        sizes = np.abs(centres[..., SHOULDERS] - centres[..., HIPS]) + np.fmax(legs[..., 0], legs[..., 1])
        # A pose whose size is far off the trend is a misfit, as when someone else passes in front.
        fits = np.abs(sizes - _line(times_s, sizes)[0]) < _MOST_SIZE_ERROR * sizes
        trend, growth = _line(times_s, np.where(fits, sizes, np.nan))
        scale = 1 / np.where(fits & (trend > 0), trend, np.nan)
        speed = _line(times_s, np.where(fits, centres[..., HIPS], UNSEEN))[1]
        travel = np.abs(np.column_stack([speed, growth])) * mean(scale, 1)[:, None]
        return cls(times_s, (points - centres[..., HIPS, None, None]) * scale[..., None, None], travel)

    def are_steady(self) -> np.ndarray:
        """(N,) whether enough poses with both feet are left without the misfits."""
        return (~np.isnan(self.points[:, :, ANKLES]).any(-1)).sum(1) >= _LEAST_POSES - 1

    def show(self, parts: Sequence[int]) -> np.ndarray:
        """(N, parts) whether each shows, on either side, in most of the poses."""
        seen = (~np.isnan(self.points)).any(-1).sum(1)
        return 2 * seen[:, parts] > seen[:, [HIPS]]


def shortfall(window: PoseWindow) -> str | None:
    """Why a window is too thin to read, if so."""
    if not _cover_a_stride(window.times_s[~np.isnan(window.times_s)]):
        return "track too short"
    shows_feet = window.visibility[:, -2:].min(1) >= VISIBLE
    return None if shows_feet[-_RECENT_SLOTS:].any() and _cover_a_stride(window.times_s[shows_feet]) else "legs hidden"


def _cover_a_stride(times_s: np.ndarray) -> bool:
    return len(times_s) >= _LEAST_POSES and times_s[-1] - times_s[0] >= LEAST_SPAN_S - 1e-6


def mean(values: np.ndarray, axis: int | tuple[int, ...]) -> np.ndarray:
    """`np.nanmean`, without its warning where there is nothing to average."""
    seen = ~np.isnan(values)
    count = seen.sum(axis)
    return np.where(seen, values, 0).sum(axis) * (1 / np.where(count > 0, count, np.nan))


def _line(times_s: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (N, T) least-squares lines through (N, T) values, and their (N,) slopes."""
    known_s = np.where(np.isnan(values), np.nan, times_s)
    offsets_s = known_s - mean(known_s, 1)[:, None]
    slopes = mean(offsets_s * values, 1) * (1 / (mean(offsets_s**2, 1) + 1e-3))
    return mean(values, 1)[:, None] + slopes[:, None] * offsets_s, slopes
