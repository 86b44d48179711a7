"""The `recent_sound` cue. A frame's own stretch may be short or long, and a voice model wants a fixed window."""

from dataclasses import dataclass

import numpy as np

from emocore.plugin import Absent, Batch, Provider, Sound

WINDOW_S = 0.1


@dataclass
class Memory:
    heard: Sound | None = None


class RecentSound(Provider):
    needs = ("sound",)
    gives = ("recent_sound",)
    per = "frame"

    def new_memory(self) -> Memory:
        return Memory()

    def provide(self, batch: Batch, memory: Memory) -> dict[str, list[Sound | Absent]]:
        return {"recent_sound": [window(sound, memory) for sound in batch.cues["sound"]]}


def window(sound: Sound | Absent, memory: Memory) -> Sound | Absent:
    if isinstance(sound, Absent):
        return sound
    earlier, length = memory.heard, round(WINDOW_S * sound.rate)
    follows = earlier is not None and abs(sound.time_s - earlier.end_s) < 0.01
    samples = (np.concatenate([earlier.samples, sound.samples]) if earlier and follows else sound.samples)[-length:]
    memory.heard = Sound(samples, sound.rate, sound.end_s - len(samples) / sound.rate)
    return memory.heard if len(samples) == length else Absent("too little sound so far")
