"""A window of poses as numbers.

None of them depends on which side is called left, or on whether the walk goes left or right. Most also survive sides
that swap from one pose to the next, as BlazePose's legs do in profile.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emocore.plugin import VISIBLE
from emocore_plugins.gait.window import PoseWindow

# The parts of COCO's keypoints from the ears down, which come in pairs.
EARS, SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = range(7)
FIRST_KEYPOINT = 3
UNSEEN = complex(np.nan, np.nan)
LEAST_SPAN_S = 1.1  # about one stride
_LEAST_POSES = 7
_RECENT_SLOTS = 8
_MOST_SIZE_ERROR = 0.25

_LIMBS = np.array(
    [(SHOULDERS, ELBOWS), (ELBOWS, WRISTS), (HIPS, KNEES), (KNEES, ANKLES), (SHOULDERS, WRISTS), (HIPS, ANKLES)]
).T
_UPPER_ARM, _FOREARM, _THIGH, _SHIN, _ARM, _LEG = range(6)
_NOISE = 0.01  # body sizes
_PER_OCTAVE = 12
_RATES_HZ = 0.4 * 2 ** (np.arange(3 * _PER_OCTAVE) / _PER_OCTAVE)
STRIDES_HZ = _RATES_HZ[:-_PER_OCTAVE]

_RIDGE = 0.02  # keeps a wave that the samples barely constrain from growing large


@dataclass(frozen=True)
class Walks:
    """Points are complex numbers x + iy, with y downwards, and NaN where unseen."""

    times_s: np.ndarray  # (N, T), up to 0 for the newest
    points: np.ndarray  # (N, T, 7 parts, 2 sides) from the pelvis, in body sizes: the torso and a leg together
    travel: np.ndarray  # (N, 2): how fast the body crosses the picture, and how fast it grows, in body sizes a second

    @classmethod
    def of(cls, windows: Sequence[PoseWindow]) -> Walks:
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


@dataclass(frozen=True)
class Measured:
    moments: np.ndarray  # (N, M) where the parts are and how much they move; NaN for one that never showed
    waves: np.ndarray  # (N, F, W) how strongly the limbs move at each of STRIDES_HZ, and at twice that rate
    travel: np.ndarray  # (N, 2)

    def __getitem__(self, rows: np.ndarray) -> Measured:
        return Measured(self.moments[rows], self.waves[rows], self.travel[rows])


def measure(walks: Walks) -> Measured:
    points = _heading_right(walks.points)
    limbs = points[:, :, _LIMBS[1]] - points[:, :, _LIMBS[0]]
    gaps = points[:, :, SHOULDERS:, 0] - points[:, :, SHOULDERS:, 1]
    centres = mean(points[:, :, : SHOULDERS + 1], -1)
    trunk = np.stack([centres[..., SHOULDERS], centres[..., EARS] - centres[..., SHOULDERS]], -1)
    bends = np.abs(np.angle(limbs[:, :, [_FOREARM, _SHIN]] * limbs[:, :, [_UPPER_ARM, _THIGH]].conj()))
    central = np.concatenate([trunk.real, trunk.imag, np.abs(gaps.real), np.abs(gaps.imag)], 2)
    sided = np.concatenate([limbs.real, limbs.imag, bends], 2)
    moments = np.column_stack([*_moments(central[..., None]), *_moments(sided)])
    return Measured(moments, _waves(walks.times_s, limbs, gaps).astype(np.float32), walks.travel)


def _heading_right(points: np.ndarray) -> np.ndarray:
    """Knees bend forwards, which tells the heading whatever the camera does."""
    thighs, shins = np.moveaxis(np.diff(points[:, :, HIPS:], axis=2), 2, 0)
    heads_left = mean((thighs.conj() * shins).imag, (1, 2)) < 0
    return np.where(heads_left[:, None, None, None], -points.conj(), points)


def _moments(signals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the log of the mean deviation of (N, T, S, sides) signals, over time and sides."""
    middle = mean(signals, (1, 3))
    return middle, np.log(mean(np.abs(signals - middle[:, None, :, None]), (1, 3)) + _NOISE)


def _waves(times_s: np.ndarray, limbs: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Limbs swing once a stride. Signals that ignore which leg is which repeat at each step, twice as fast."""
    arms, legs = (np.moveaxis(limbs[:, :, limb], 2, 0) for limb in (_ARM, _LEG))
    knees, feet = gaps[..., -2], gaps[..., -1]
    sided = [*legs.real, *legs.imag, *arms.real, *arms.imag]
    whole = [feet.real, feet.imag, knees.real, np.abs(feet.real), np.abs(feet.imag), legs.sum(0).real, legs.sum(0).imag]
    explained, variance = (
        np.concatenate([part[:, : len(sided) : 2] + part[:, 1 : len(sided) : 2], part[:, len(sided) :]], 1)
        for part in periodogram(times_s, np.stack(sided + whole, 1), _RATES_HZ)
    )
    strengths = np.concatenate([explained / (variance + _NOISE**2), np.log(np.sqrt(explained) + _NOISE)], 1)
    return np.concatenate([strengths[..., :-_PER_OCTAVE], strengths[..., _PER_OCTAVE:]], 1).swapaxes(1, 2)


def periodogram(times_s: np.ndarray, signals: np.ndarray, rates_hz: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lomb-Scargle with a floating mean, for (N, T) times and (N, S, T) signals with NaN for gaps.

    Gives the (N, S, F) variance that a wave of each rate explains, and the (N, S, 1) variance there is to explain.
    """
    seen = ~np.isnan(signals)
    weights = seen / np.maximum(seen.sum(-1, keepdims=True), 1)
    values = np.where(seen, signals, 0)
    values -= (weights * values).sum(-1, keepdims=True)
    phases = (2 * np.pi * np.where(np.isnan(times_s), 0, times_s)[..., None] * rates_hz).astype(np.float32)
    cos, sin = np.cos(phases), np.sin(phases)
    c, s, cc, cs, yc, ys = (
        *(weights @ wave for wave in (cos, sin, cos * cos, cos * sin)),
        *((weights * values) @ wave for wave in (cos, sin)),
    )
    cc, ss, cs = cc - c * c + _RIDGE, 1 - cc - s * s + _RIDGE, cs - c * s
    explained = (ss * yc**2 + cc * ys**2 - 2 * cs * yc * ys) / (cc * ss - cs**2)
    return explained, (weights * values**2).sum(-1, keepdims=True)
