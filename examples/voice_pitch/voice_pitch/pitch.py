"""The `voice_pitch` modality. It measures the sound, and reads no emotion from it."""

import numpy as np

from emocore.plugin import Absent, Batch, Evidence, Measure, Modality, Sound

LOWEST_HZ, HIGHEST_HZ = 70, 500
PERIODIC = 0.5  # the least autocorrelation of a voiced sound


class VoicePitch(Modality):
    """One track holds everyone's voice. Among several people, it goes to whoever alone moves their lips in speech."""

    needs = ("recent_sound", "lip_speech")
    labels = ()
    measures = (
        Measure("hz", "The pitch of the voice.", unit="Hz", smoothed=False),
        Measure("loudness", "The level of the sound, below full scale.", unit="dB", smoothed=False),
    )

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        answers: list[Evidence | Absent] = [Absent("not the one speaker")] * len(batch.rows)
        chances = [0 if isinstance(chance, Absent) else chance for chance in batch.cues["lip_speech"]]
        for sound, rows in zip(batch.cues["recent_sound"], batch.rows_by_frame(), strict=True):
            speakers = rows if len(rows) == 1 else [row for row in rows if chances[row] >= 0.5]
            if len(speakers) == 1:
                answers[speakers[0]] = sound if isinstance(sound, Absent) else read(sound)
        return answers


def read(sound: Sound) -> Evidence | Absent:
    samples = sound.samples - sound.samples.mean()
    likeness = np.fft.irfft(np.abs(np.fft.rfft(samples, 2 * len(samples))) ** 2)  # with itself, by delay
    if likeness[0] < 1e-9:
        return Absent("silence")
    values = {"loudness": 10 * np.log10(likeness[0] / len(samples))}
    shortest, longest = sound.rate // HIGHEST_HZ, sound.rate // LOWEST_HZ
    period = shortest + int(likeness[shortest:longest].argmax())
    if period > shortest and likeness[period] > PERIODIC * likeness[0]:
        values["hz"] = sound.rate / period
    return Evidence(values=values)
