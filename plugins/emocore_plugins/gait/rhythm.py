"""Sine waves fitted to signals at their own timestamps, so that neither frame rate nor gaps bend the cadence."""

import numpy as np

_RIDGE = 0.02  # keeps a wave that the samples barely constrain from growing large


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
