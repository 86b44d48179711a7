"""A window of poses as numbers.

None of them depends on which side is called left, or on whether the walk goes left or right. Most also survive sides
that swap from one pose to the next, as BlazePose's legs do in profile.
"""

from dataclasses import dataclass

import numpy as np

from emocore_plugins.gait.rhythm import periodogram
from emocore_plugins.gait.walks import ANKLES, EARS, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Walks, mean

_LIMBS = np.array(
    [(SHOULDERS, ELBOWS), (ELBOWS, WRISTS), (HIPS, KNEES), (KNEES, ANKLES), (SHOULDERS, WRISTS), (HIPS, ANKLES)]
).T
_UPPER_ARM, _FOREARM, _THIGH, _SHIN, _ARM, _LEG = range(6)
_NOISE = 0.01  # body sizes
_PER_OCTAVE = 12
_RATES_HZ = 0.4 * 2 ** (np.arange(3 * _PER_OCTAVE) / _PER_OCTAVE)
STRIDES_HZ = _RATES_HZ[:-_PER_OCTAVE]


@dataclass(frozen=True)
class Measured:
    moments: np.ndarray  # (N, M) where the parts are and how much they move; NaN for one that never showed
    waves: np.ndarray  # (N, F, W) how strongly the limbs move at each of STRIDES_HZ, and at twice that rate
    travel: np.ndarray  # (N, 2)

    def __getitem__(self, rows: np.ndarray) -> "Measured":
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
