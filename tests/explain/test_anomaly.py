import numpy as np
import pytest

from emocore import Pipeline
from emocore.labels import GAIT_EMOTIONS
from emocore_plugins.anomaly.recipe import threshold_of
from tests.explain.readers import Fixed, sure

MOSTLY_NEUTRAL = sure("neutral", 0.7)


def test_those_that_conflict_are_flagged_and_named(read):
    person = read(face=Fixed(sure("happy"), 1), context=Fixed([1 / 7] * 7), posture=Fixed(sure("sad")))
    assert (person.anomaly.flagged, person.anomaly.modalities) == (True, ["face", "posture"])
    assert person.anomaly.score == pytest.approx(1 - 7 * (2 * 0.94 * 0.01 + 5 * 0.01**2), abs=1e-4)
    assert "The face and posture disagree" in person.explanation


@pytest.mark.parametrize(
    "other",
    [
        pytest.param(Fixed(sure("surprise", 0.5)), id="agrees"),
        pytest.param(Fixed("no pose found"), id="absent"),
        pytest.param(Fixed(MOSTLY_NEUTRAL, prior=MOSTLY_NEUTRAL), id="repeats its prior"),
        pytest.param(Fixed([0.05] * 5 + [0.02, 0.73], prior=MOSTLY_NEUTRAL), id="nearly repeats its prior"),
        pytest.param(Fixed(sure("sad"), reliability=0.01), id="unreliable"),
        pytest.param(Fixed([0.9, 0.1], labels=("bored", "keen")), id="other labels"),
    ],
)
def test_knowing_little_is_no_disagreement(read, other):
    anomaly = read(face=Fixed(sure("surprise"), 1), other=other).anomaly
    assert (anomaly.flagged, anomaly.score, anomaly.modalities) == (False, 0, [])


@pytest.mark.parametrize("happy", [0.48, 0.5, 0.52, 0.58])
def test_a_cue_that_is_torn_between_two_emotions_disputes_neither(read, happy):
    torn = Fixed([0, 0, 0, happy, 0, 0, 1 - happy], 1, prior=[0.01, 0.01, 0.01, 0.05, 0.01, 0.01, 0.9])
    for label in ("happy", "neutral"):
        assert read(face=torn, posture=Fixed(sure(label))).anomaly.score == 0
    assert read(face=torn, posture=Fixed(sure("fear", 0.99))).anomaly.flagged


def test_a_modality_disputes_only_the_labels_it_knows(read):
    gait = Fixed(sure("sad", labels=GAIT_EMOTIONS), labels=GAIT_EMOTIONS)
    assert read(face=Fixed(sure("surprise"), 1), gait=gait).anomaly.score == pytest.approx(0, abs=1e-4)
    assert read(face=Fixed(sure("happy"), 1), gait=gait).anomaly.flagged


def test_a_users_own_labels(read):
    labels = ("bored", "keen")
    assert read(labels, eyes=Fixed([0.95, 0.05], 1, labels), hands=Fixed([0.05, 0.95], 1, labels)).anomaly.flagged


def test_the_recipes_threshold_flags_no_more_than_its_share_of_new_people():
    samples = np.random.default_rng(0).random((2000, 29))
    assert 0.02 < np.mean([new > threshold_of(known, 0.05) for new, *known in samples.tolist()]) <= 0.05
    assert threshold_of([0.1, 0.2], 0.05) == 1


def test_the_bundled_threshold_can_be_exceeded_and_a_lone_face_is_not_flagged(astronaut):
    with Pipeline(["face"], explainers=["anomaly"]) as pipeline:
        assert 0 < pipeline.assembly.explainers["anomaly"].threshold < 1
        assert not pipeline(astronaut).people[0].anomaly.flagged
