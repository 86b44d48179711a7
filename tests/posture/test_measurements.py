import math

import numpy as np
import pytest

from emocore_plugins.posture.description import describe
from emocore_plugins.shared import skeleton as at
from emocore_plugins.shared.measurements import NAMES, measure

# A torso of 100 pixels. The left arm hangs; the right one is out sideways, with the forearm up.
STANDING = np.array(
    [
        -40j, 5 - 50j, -5 - 50j, 10 - 45j, -10 - 45j, 30, -30, 30 + 50j, -80, 30 + 100j, -80 - 50j,
        20 + 100j, -20 + 100j, 20 + 180j, -20 + 180j, 20 + 260j, -20 + 260j,
    ]
) + (300 + 200j)  # fmt: skip


def skeleton(**moved):
    keypoints = STANDING.copy()
    for joint, place in moved.items():
        keypoints[getattr(at, joint)] = place + (300 + 200j)
    return at.skeletons_of(keypoints[None])


def measured(**moved):
    return dict(zip(NAMES, measure(skeleton(**moved))[0], strict=True))


def test_the_24_measurements_match_values_worked_by_hand():
    slope = math.atan(15 / 30)  # the neck is 15 pixels above the shoulders
    angles = [math.pi - 2 * slope, slope, slope, math.pi, math.pi, math.pi / 2 + slope, math.pi - slope]
    angles += [math.pi, math.pi / 2, 0]
    distances = [
        0.3,
        1.7,
        *[math.hypot(0.2, 1.6)] * 2,
        1,
        math.hypot(0.5, 0.5),
        math.hypot(0.3, 0.5),
        math.hypot(0.8, 1),
    ]
    areas = [0.4075, 0.045, 0.32, 0.225, 0.2825, 1.1 * 3.1]
    assert list(measured().values()) == pytest.approx([*angles, *distances, *areas])


def test_an_unseen_joint_takes_away_only_the_measurements_that_use_it():
    missing = {name for name, value in measured(L_HAND=at.UNSEEN).items() if math.isnan(value)}
    assert missing == {"left_elbow", "left_hand_to_hips", "left_hand_to_shoulder", "hands_and_neck", "hands_and_hips"}


def test_without_a_head_the_neck_triangle_is_unknown_rather_than_flat():
    headless = measured(FACE=at.UNSEEN, EARS=at.UNSEEN)
    assert math.isnan(headless["shoulders_and_neck"]) and math.isnan(headless["neck_between_shoulders"])
    assert headless["left_elbow"] == pytest.approx(math.pi)


def test_the_arms_give_the_scale_when_the_hips_are_hidden():
    assert measured(HIPS=at.UNSEEN)["left_hand_to_shoulder"] == pytest.approx(1, rel=0.2)


@pytest.mark.parametrize(
    ("moved", "words"),
    [
        ({}, ["one arm raised"]),
        ({"L_HAND": 60 - 90j}, ["arms raised"]),
        ({"L_HAND": 130, "R_HAND": -130}, ["arms spread"]),
        ({"R_ELBOW": -30 + 50j, "R_HAND": -30 + 100j}, ["arms hanging down"]),
        ({"R_HAND": -15 - 40j}, ["a hand near the head"]),
        ({"R_HAND": at.UNSEEN, "NOSE": -20j}, ["head lowered"]),
        ({"R_HAND": at.UNSEEN, "HIPS": -60 + 80j}, ["leaning"]),
        ({"R_HAND": at.UNSEEN, "HIPS": -60 + 80j, "SHOULDERS": 0, "NOSE": 18 - 42j}, ["leaning forward"]),
        ({"R_HAND": at.UNSEEN, "HIPS": -60 + 80j, "SHOULDERS": 0, "NOSE": -18 - 42j}, ["leaning back"]),
        ({"R_HAND": at.UNSEEN, "L_KNEE": 80 + 150j, "R_KNEE": 40 + 150j}, ["knees bent"]),
    ],
)
def test_descriptions(moved, words):
    assert describe(skeleton(**moved)[0], np.ones(17)) == words


def test_nothing_is_said_of_a_doubtful_joint():
    visibility = np.ones(17)
    visibility[at.R_HAND] = 0.6
    assert describe(skeleton()[0], visibility) == []
