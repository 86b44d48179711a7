"""The peak cross-correlation of two series with gaps, and the same for time-shifted surrogates."""

from dataclasses import dataclass

import numpy as np

from emocore.cues import Absent

SURROGATES = 999
# Shifting a series whole gives only as many different peaks as it has windows of lags, which for a minute is six. So
# each of a few long parts gets a shift of its own.
_PARTS = 4
_LEAST_SAMPLES = 20
_LENGTH_IN_LAGS = 4  # the least
_FLAT = 1e-9  # of a standardised series' variance


@dataclass(frozen=True)
class Peak:
    highest: float
    lag: int  # in samples; positive where the second series follows the first
    max_lag: int
    at_zero: float
    surrogates: np.ndarray  # the highest of each

    @property
    def p(self) -> float:
        return (1 + int((self.surrogates >= self.highest - _FLAT).sum())) / (1 + len(self.surrogates))


def peak_correlation(one: np.ndarray, other: np.ndarray, max_lag: int) -> Peak | Absent:
    """Pearson's r at each lag, over the samples that both have. NaN marks a gap."""
    both = np.isfinite(one + other)
    if both.sum() < _LEAST_SAMPLES:
        return Absent(f"fewer than {_LEAST_SAMPLES} frames have a value for both")
    if not (np.ptp(one[both]) and np.ptp(other[both])):
        return Absent("the value of one of them never changes")
    first, last = np.flatnonzero(np.isfinite(one) | np.isfinite(other))[[0, -1]]
    mine, theirs = _powers(one[first : last + 1]), _powers(other[first : last + 1])
    length, least = mine.shape[1], both.sum() / 2
    max_lag = min(max_lag, int(both.sum()) // _LENGTH_IN_LAGS)
    lags = np.arange(-max_lag, max_lag + 1)
    found = _pearson(_sums(mine, theirs, length + max_lag)[:, lags], least)  # padded, so that nothing wraps round
    best = np.lexsort((np.abs(lags), -found.round(9)))[0]  # the nearest of equals
    parts = np.arange(length) * _PARTS // length
    by_part = [_sums(mine * (parts == part), theirs, length) for part in range(_PARTS)]
    peaks = []
    for shifts in np.array_split(np.random.default_rng(0).integers(length, size=(SURROGATES, _PARTS)), 10):
        sums = np.sum([part[:, (shifts[:, [at]] + lags) % length] for at, part in enumerate(by_part)], 0)
        peaks.append(_pearson(sums, least).max(1))
    surrogates = np.concatenate(peaks)
    surrogates = surrogates[np.isfinite(surrogates)]
    if len(surrogates) < SURROGATES // 10:
        return Absent("there are too many gaps to shift the series")
    return Peak(float(found[best]), int(lags[best]), max_lag, float(found[max_lag]), surrogates)


def _powers(series: np.ndarray) -> np.ndarray:
    """(3, N): whether there is a value, the standardised value, and its square."""
    values = np.nan_to_num((series - np.nanmean(series)) / np.nanstd(series))
    return np.stack([np.isfinite(series), values, values**2])


def _sums(mine: np.ndarray, theirs: np.ndarray, period: int) -> np.ndarray:
    """(6, period): at each circular lag, the count and the sums of x, x², y, y² and xy."""
    x, y = np.fft.rfft(mine, period).conj(), np.fft.rfft(theirs, period)
    return np.fft.irfft(x[[0, 1, 2, 0, 0, 1]] * y[[0, 0, 0, 1, 2, 1]], period)


def _pearson(sums: np.ndarray, least: float) -> np.ndarray:
    """Minus infinity with fewer than `least` pairs, where a chance peak would win; 0 where a side is flat."""
    x, xx, y, yy, xy = sums[1:] / np.maximum(sums[0], 1)
    spreads = np.stack([xx - x**2, yy - y**2])
    r = np.where(spreads.min(0) > _FLAT, (xy - x * y) / np.sqrt(spreads.clip(_FLAT).prod(0)), 0)
    return np.where(sums[0] >= least - 1e-6, r.clip(-1, 1), -np.inf)
