import cv2
import numpy as np
import pytest
from matplotlib import cbook
from PIL import Image

from emocore import Pipeline
from emocore_plugins.movements.eyes import EyeState, followed
from emocore_plugins.movements.modality import MEASURES
from tests.media.tones import beep, write_with_sound
from tests.movements import puppets
from tests.movements.puppets import FACE

TIMES_S = np.arange(50) / 25


@pytest.fixture(scope="module")
def pipeline():
    with Pipeline("movements", device="cpu") as pipeline:
        yield pipeline


def values(pipeline, image):
    return pipeline(np.ascontiguousarray(image)).people[0].modalities["movements"].values


def series(results, name, place=0):
    return np.array([one.people[place].modalities["movements"].values.get(name, np.nan) for one in results])


def test_a_photo_has_every_measure_but_speaking_and_no_vote(face_pipeline):
    with Pipeline("face,movements", device="cpu") as both:
        (person,) = both(FACE).people
    reading = person.modalities["movements"]
    assert list(reading.values) == [one.name for one in MEASURES if one.name != "speaking"]
    assert (reading.scores, reading.weight, person.scores) == (None, 0, face_pipeline(FACE).people[0].scores)


def test_a_smile_is_told_from_a_straight_face(pipeline):
    smiling = values(pipeline, FACE)
    straight = values(pipeline, np.asarray(Image.open(cbook.get_sample_data("grace_hopper.jpg"))))
    assert smiling["smile"] > 0.7 > 0.3 > straight["smile"]
    assert smiling["mouth_open"] > 0.15 > 0.05 > straight["mouth_open"]


@pytest.mark.parametrize(("angle", "scale"), [(25, 1), (-25, 1), (0, 0.6), (0, 3)])
def test_measures_hold_still_when_the_head_tilts_or_comes_nearer(pipeline, angle, scale):
    matrix, side = cv2.getRotationMatrix2D((112, 112), angle, 1), round(224 * scale)
    moved = cv2.resize(cv2.warpAffine(FACE, matrix, (224, 224)), (side, side), interpolation=cv2.INTER_AREA)
    before, after = values(pipeline, FACE), values(pipeline, moved)
    assert after == {name: pytest.approx(one, abs=6 if "gaze" in name else 0.08) for name, one in before.items()}


def test_an_open_mouth_moves_no_brow(pipeline):
    before, after = values(pipeline, FACE), values(pipeline, puppets.jaw_dropped(7))
    assert after["mouth_open"] > before["mouth_open"] + 0.07
    assert after["brow_raise"] == pytest.approx(before["brow_raise"], abs=0.05)


def test_gaze_follows_the_irises_and_a_mirror_turns_it_round(pipeline):
    left, right = (values(pipeline, puppets.glancing(pixels))["gaze_yaw"] for pixels in (-4, 4))
    assert left < -10 and right > 10
    assert values(pipeline, puppets.glancing(4)[:, ::-1])["gaze_yaw"] == pytest.approx(-right, abs=6)


def test_shut_eyes_have_no_gaze(pipeline):
    shut = values(pipeline, puppets.eyes_shut())
    assert shut["blink"] == 1 and shut["eye_open"] < 0.2 and "gaze_yaw" not in shut


def test_a_masked_mouth_is_not_measured(pipeline):
    reading = pipeline(puppets.masked()).people[0].modalities["movements"]
    assert reading.details == {"mouth": "covered"} and "eye_open" in reading.values
    assert not {"smile", "mouth_open"} & reading.values.keys()


def test_smoothing_spares_a_blink_of_one_frame(pipeline):
    results = list(pipeline.stream([FACE] * 4 + [puppets.eyes_shut()] + [FACE] * 3))
    assert series(results, "blink").tolist() == [0, 0, 0, 0, 1, 0, 0, 0]
    assert series(results, "eye_open")[4] < 0.2


def test_too_few_frames_tell_neither_blinks_nor_speech(pipeline):
    results = list(pipeline.stream([FACE] * 3, frame_rate=5))
    assert np.isnan(series(results, "blink")[1:]).all() and np.isnan(series(results, "speaking")).all()


@pytest.mark.parametrize(
    ("openings", "onsets"),
    [
        ([0.3] * 9 + [0.22, 0.17, 0.19, 0.18, 0.2, 0.26, 0.3], 1),  # it stops short, and wavers
        ([0.3] * 9 + [0.05, 0.28, 0.3, 0.05, 0.3], 2),
        ([0.15] * 20, 0),  # narrow eyes
        (np.linspace(0.3, 0.15, 60), 0),  # a slow squint
    ],
)
def test_a_blink_is_judged_by_the_persons_own_eyes(openings, onsets):
    lids, shut = (), [False]
    for at, opening in enumerate(openings):
        state, lids = followed(EyeState(opening, 0, 0, opening < 0.1), at / 25, lids, shut[-1])
        shut.append(state.is_shut)
    assert (np.diff(np.array(shut, int)) == 1).sum() == onsets


def test_a_talker_speaks_and_a_silent_neighbour_does_not_whatever_is_heard(pipeline, tmp_path):
    listening = [puppets.glancing(3 * np.sin(at / 4)) if at % 20 != 10 else puppets.eyes_shut() for at in range(34)]
    pictures = [np.hstack(pair) for pair in zip(puppets.talking(TIMES_S[:34], 0.3, 0.9), listening, strict=True)]
    results = list(pipeline.stream(write_with_sound(tmp_path / "a.mp4", beep(16_000, 1.6), 16_000, pictures=pictures)))
    talker, neighbour = series(results, "speaking", 0), series(results, "speaking", 1)
    assert talker[12:20].min() > 0.5 > talker[[*range(1, 7), *range(27, 34)]].max()
    assert neighbour[1:].max() < 0.2


@pytest.mark.parametrize(("loudness", "listens", "speaks"), [(1, True, False), (0, True, True), (1, False, True)])
def test_quiet_rules_speech_out_unless_the_track_is_dead(tmp_path, loudness, listens, speaks):
    path = tmp_path / "a.mp4"
    write_with_sound(path, loudness * beep(16_000, 2), 16_000, pictures=puppets.talking(TIMES_S, 1.2, 2))
    with Pipeline("movements", options={"movements": {"sound": listens}}, device="cpu") as pipeline:
        assert (np.median(series(pipeline.stream(path), "speaking")[35:]) > 0.5) == speaks
