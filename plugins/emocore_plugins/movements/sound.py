"""The `sound` cue, and whether anything is heard in it."""

from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import Field

from emocore.plugin import Absent, Batch, Frame, Options, Provider, Resampler, Sound

BLOCK_S = 0.02
_VOICE_BAND_HZ = (200, 4000)
_REMEMBERED_BLOCKS = 1500
_DEAD_DB = -75.0  # a noise gate's silence is taken to be this loud
_ABOVE_NOISE_DB, _CLEARLY_ABOVE_DB = 12.0, 18.0
_PAUSE_S = 0.15  # a shorter one is part of a word
_LATE_S = 0.5  # a live stream's sound comes in lumps


class SoundOptions(Options):
    rate: int = Field(default=16_000, ge=8000, le=96_000, description="Samples a second.")


class SoundTrack(Provider):
    """The frame's own sound, in one channel and at one rate whatever the source."""

    Options = SoundOptions
    options: SoundOptions
    gives = ("sound",)
    per = "frame"

    def new_memory(self) -> Resampler:
        return Resampler(self.options.rate, channels=1)

    def provide(self, batch: Batch, memory: Resampler) -> dict[str, list[Sound | Absent]]:
        return {"sound": [self._of(frame, memory) for frame in batch.frames]}

    def _of(self, frame: Frame, resampler: Resampler) -> Sound | Absent:
        sound = frame.sound and resampler.converted(frame.sound)
        return replace(sound, samples=sound.samples[:, 0]) if sound else Absent("no sound")


@dataclass
class _Listener:
    levels_db: deque[float] = field(default_factory=lambda: deque(maxlen=_REMEMBERED_BLOCKS))
    rest: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))  # less than a block
    reached_s: float = -np.inf


def block_levels_db(samples: np.ndarray, rate: int) -> np.ndarray:
    """The power in the band of the voice, for each whole 20 ms."""
    length = round(BLOCK_S * rate)
    blocks, taper = samples[: len(samples) // length * length].reshape(-1, length), np.hanning(length)
    low, high = (round(hz * BLOCK_S) for hz in _VOICE_BAND_HZ)
    power = np.square(np.abs(np.fft.rfft(blocks * taper)[:, low:high])).sum(1) * 2 / (length * taper @ taper)
    return 10 * np.log10(power + 10 ** (_DEAD_DB / 10))


class SoundHeard(Provider):
    """True or false. Quiet counts only once the track has shown that it can pick something up."""

    needs = ("sound",)
    gives = ("sound_heard",)
    per = "frame"

    def new_memory(self) -> _Listener:
        return _Listener()

    def provide(self, batch: Batch, memory: _Listener) -> dict[str, list[bool | Absent]]:
        paired = zip(batch.frames, batch.cues["sound"], strict=True)
        return {"sound_heard": [_heard(frame.time_s, sound, memory) for frame, sound in paired]}


def _heard(time_s: float | None, sound: Sound | Absent, listener: _Listener) -> bool | Absent:
    if isinstance(sound, Sound):
        samples = np.concatenate([listener.rest, sound.samples])
        levels = block_levels_db(samples, sound.rate)
        listener.levels_db.extend(levels.tolist())
        listener.rest, listener.reached_s = samples[len(levels) * round(BLOCK_S * sound.rate) :], sound.end_s
    if time_s is None or time_s - listener.reached_s > _LATE_S or not listener.levels_db:
        return Absent("no sound")
    levels = np.array(listener.levels_db)
    noise = np.partition(levels, len(levels) // 8)[len(levels) // 8]
    if levels.max() < noise + _CLEARLY_ABOVE_DB:
        return Absent("nothing heard yet")
    return bool(levels[-round(_PAUSE_S / BLOCK_S) :].max() > noise + _ABOVE_NOISE_DB)
