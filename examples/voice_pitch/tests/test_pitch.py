import numpy as np
import pytest
from PIL import Image
from voice_pitch.pitch import read

from emocore import SAMPLE_PHOTO, Pipeline
from emocore.plugin import Sound
from emocore.testing import contract_checks

RATE = 44_100


def hum(hz, seconds=0.1):
    phase = 2 * np.pi * hz * np.arange(round(seconds * RATE)) / RATE
    return (0.2 * np.sin(phase) + 0.1 * np.sin(2 * phase)).astype(np.float32)


@pytest.mark.parametrize("check", contract_checks("voice_pitch", "recent_sound"), ids=str)
def test_contract(check):
    check()


@pytest.mark.parametrize("hz", [90, 220, 400])
def test_a_hum_has_its_pitch_and_level(hz):
    assert read(Sound(hum(hz), RATE, 0)).values == pytest.approx({"hz": hz, "loudness": -16}, rel=0.02)


def test_noise_has_no_pitch():
    assert "hz" not in read(Sound(np.random.default_rng(0).normal(0, 0.1, 4410), RATE, 0)).values


def test_pushed_sound_goes_to_a_lone_person_and_not_to_two_who_are_silent():
    one, sound = np.asarray(Image.open(SAMPLE_PHOTO)), hum(200, 0.04)
    with Pipeline("voice_pitch") as pipeline:
        alone, pair = (
            [session.push(image, at / 25, sound=sound, sound_rate=RATE) for at in range(4)][-1].people
            for session, image in ((pipeline.session(), one), (pipeline.session(), np.hstack([one, one])))
        )
    assert alone[0].modalities["voice_pitch"].values["hz"] == pytest.approx(200, rel=0.02)
    assert [person.modalities["voice_pitch"].absent for person in pair] == ["not the one speaker"] * 2
