import cv2
import numpy as np
import pytest
from hand_gesture.gesture import STRETCHED, Gesture, read
from hand_gesture.hands import Hand

from emocore import SAMPLE_PHOTO, Pipeline
from emocore.plugin import Frame, Pose
from emocore.testing import contract_checks

SKIN, CREASE = (225, 172, 145), (170, 115, 95)


def open_hand():
    """A drawn hand, for the real network to read. It has no body, so the pose that leads to it is given."""
    image = np.full((320, 320, 3), (70, 90, 120), np.uint8)
    fingers = [(134, 150, 116, 72), (156, 144, 152, 56), (177, 148, 186, 66), (195, 160, 218, 98), (135, 212, 84, 158)]
    for x, y, tip_x, tip_y in fingers:
        cv2.line(image, (x, y), (tip_x, tip_y), CREASE, 21, cv2.LINE_AA)
        cv2.line(image, (x, y), (tip_x, tip_y), SKIN, 17, cv2.LINE_AA)
    cv2.ellipse(image, (164, 185), (42, 54), 0, 0, 360, SKIN, cv2.FILLED, cv2.LINE_AA)
    cv2.line(image, (165, 230), (168, 320), SKIN, 52, cv2.LINE_AA)
    points, visibility = np.zeros((33, 3)), np.zeros(33)
    points[[15, 17, 19], :2], visibility[15] = [(165, 240), (190, 175), (145, 170)], 1
    return Frame(
        cv2.GaussianBlur(image, (0, 0), 1), "hand", boxes=[[0, 0, 320, 320]], cues={"pose": [Pose(points, visibility)]}
    )


# Nobody on the bench shows a hand, so the checks get one.
@pytest.mark.parametrize("check", contract_checks("gesture", "hands", photos=[open_hand()]), ids=str)
def test_contract(check):
    check()


def test_an_open_hand_is_read():
    frame = open_hand()
    with Pipeline(["gesture"]) as pipeline:
        reading = pipeline(frame.image, boxes=frame.boxes, cues=frame.cues).people[0].modalities["gesture"]
    assert (reading.emotion, reading.details) == ("open", {"hand": "left"})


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
