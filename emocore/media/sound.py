"""Stretches of sound: checking a caller's, joining them, and changing their rate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from emocore.cues import Sound
from emocore.errors import InputError

SLACK_S = 0.05  # stretches that meet this nearly are taken to touch, since clocks are rounded
LONGEST_S = 60.0  # of one frame's sound
_RATES = (4000, 384_000)
_MOST_CHANNELS = 8


def sound_of(samples: ArrayLike, rate: float | None, end_s: float, source: str) -> Sound:
    """From a caller's array."""
    if rate is None or not _RATES[0] <= rate <= _RATES[1]:
        raise InputError(source, f"sound needs its rate, from {_RATES[0]} to {_RATES[1]} samples a second, not {rate}.")
    array = np.asarray(samples)
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or not 1 <= array.shape[1] <= _MOST_CHANNELS or array.dtype.kind not in "fi":
        found = f"{array.dtype} of {np.shape(samples)}"
        raise InputError(
            source, f"expected sound as floats or int16, of (samples,) or (samples, channels), not {found}."
        )
    values = array.astype(np.float32) / (1 if array.dtype.kind == "f" else 2 ** (8 * min(array.itemsize, 4) - 1))
    if array.dtype == np.int64 or not (np.abs(values) < 8).all():
        raise InputError(source, "sound must be floats from -1 to 1, or an int16 or int32 array. Scale it.")
    return Sound(values, round(rate), end_s - len(values) / rate)


def joined(stretches: Sequence[Sound]) -> Sound | None:
    """One stretch, with silence in any gap. What precedes a change of format, or `LONGEST_S`, is left out."""
    if len(filled := [one for one in stretches if len(one.samples)]) < 2:
        return (filled or stretches)[-1] if stretches else None
    last, parts, start_s = filled[-1], [filled[-1].samples], filled[-1].time_s
    for one in reversed(filled[:-1]):
        if (one.rate, one.samples.shape[1]) != (
            last.rate,
            last.samples.shape[1],
        ) or last.end_s - one.time_s > LONGEST_S:
            break
        if (gap_s := start_s - one.end_s) > SLACK_S:
            parts.append(np.zeros((round(gap_s * last.rate), last.samples.shape[1]), np.float32))
        parts.append(one.samples)
        start_s = one.time_s
    return Sound(np.concatenate(parts[::-1]), last.rate, start_s)


class Resampler:
    """Brings one stream's stretches to one rate, and to 1 or 2 channels, with no clicks where they meet."""

    def __init__(self, rate: int, channels: int) -> None:
        self._rate, self._channels = rate, channels
        self._filter: Any = None
        self._given_rate, self._given_to_s, self._made_to_s = 0, 0.0, 0.0

    def converted(self, sound: Sound) -> Sound | None:
        """(N, channels), or None for no samples. The filter holds back about a millisecond until the next call."""
        samples = sound.samples.reshape(len(sound.samples), -1) if len(sound.samples) else None
        if samples is None:
            return None
        if samples.shape[1] != self._channels:
            samples = samples.mean(1, keepdims=True).repeat(self._channels, 1)
        if sound.rate != self._given_rate or abs(sound.time_s - self._given_to_s) > SLACK_S:
            self._filter, self._given_rate = None, sound.rate
            self._given_to_s = self._made_to_s = sound.time_s
        self._given_to_s += len(samples) / sound.rate
        made = Sound(samples if sound.rate == self._rate else self._filtered(samples), self._rate, self._made_to_s)
        self._made_to_s = made.end_s
        return made if len(made.samples) else None

    def _filtered(self, samples: np.ndarray) -> np.ndarray:
        import av  # a run on photos need not load FFmpeg

        self._filter = self._filter or av.AudioResampler(rate=self._rate)
        frames = self._filter.resample(audio_frame(samples, self._given_rate))
        return np.concatenate([samples[:0], *(frame.to_ndarray().reshape(-1, self._channels) for frame in frames)])


def audio_frame(samples: np.ndarray, rate: int) -> Any:
    """(N, 1 or 2) samples as PyAV takes them."""
    import av

    packed = np.ascontiguousarray(samples, np.float32).reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(packed, "flt", ("mono", "stereo")[samples.shape[1] - 1])
    frame.sample_rate = rate
    return frame
