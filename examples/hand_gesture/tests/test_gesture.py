import numpy as np
import pytest
from hand_gesture.gesture import STRETCHED, Gesture, read
from hand_gesture.hands import Hand

from emocore import SAMPLE_PHOTO, Pipeline
from emocore.testing import contract_checks


@pytest.mark.parametrize("check", contract_checks("gesture", "hands"), ids=str)
def test_contract(check):
    check()


@pytest.mark.parametrize(("label", "fingers"), [*STRETCHED.items(), ("other", (1, 0, 0, 1))])
def test_stretched_fingers_name_the_gesture(label, fingers):
    points = np.zeros((21, 3))
    for finger, stretched in enumerate(fingers):
        knuckle = np.array([20.0 * finger - 30, -100, 0])
        points[5 + 4 * finger : 9 + 4 * finger] = knuckle * np.linspace(1, 1.9 if stretched else 0.8, 4)[:, None]
    assert Gesture.labels[read(Hand("right", points + 300)).scores.argmax()] == label


def test_hidden_hands_are_absent_and_leave_the_face_alone():
    with Pipeline(["face", "gesture"]) as pipeline:
        person = pipeline(SAMPLE_PHOTO).people[0]
    assert person.modalities["gesture"].absent == "no hand in view"
    assert person.scores == person.modalities["face"].scores
