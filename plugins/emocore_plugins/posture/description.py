"""Plain words for a skeleton. These fixed geometric tests describe the body and take no part in the scores."""

import cmath
import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from emocore_plugins.shared import skeleton as at

_ARMS = ((at.L_SHOULDER, at.L_ELBOW, at.L_HAND), (at.R_SHOULDER, at.R_ELBOW, at.R_HAND))
_LEGS = ((at.L_HIP, at.L_KNEE, at.L_FOOT), (at.R_HIP, at.R_KNEE, at.R_FOOT))
_UP, _DOWN = -1j, 1j
_SURE = 0.8  # a statement needs surer joints than a score does


def describe(skeleton: np.ndarray, visibility: np.ndarray) -> list[str]:
    """`visibility` is that of the 17 keypoints. A comparison with NaN is false, so an unseen joint goes unmentioned."""
    joints: list[complex] = skeleton.tolist()
    for joint in np.flatnonzero(visibility < _SURE):
        joints[joint] = at.UNSEEN
    return [*_arms(joints), *_trunk(joints), *_legs(joints)]


def _arms(joints: list[complex]) -> Iterator[str]:
    arms = [[joints[joint] for joint in arm] for arm in _ARMS]
    head = joints[at.HEAD]
    at_head = [abs(hand - head) < 0.35 for _, _, hand in arms]
    free = [arm for arm, touches in zip(arms, at_head, strict=True) if not touches]
    raised = sum(hand.imag < shoulder.imag - 0.25 for shoulder, _, hand in free)
    reaches = [(hand - shoulder).real for shoulder, _, hand in arms if abs((hand - shoulder).real) > 0.7]
    if any(at_head):
        yield "hands near the head" if all(at_head) else "a hand near the head"
    if raised:
        yield "arms raised" if raised == 2 else "one arm raised"
    elif len(reaches) == 2:
        yield "arms spread" if reaches[0] * reaches[1] < 0 else "arms held out"
    elif all(_angle(lower - upper, _DOWN) < 25 for arm in arms for upper, lower in pairwise(arm)):
        yield "arms hanging down"
    elif not any(at_head) and abs(joints[at.L_HAND] - joints[at.R_HAND]) < 0.25:
        yield "hands together"


def _trunk(joints: list[complex]) -> Iterator[str]:
    spine, gaze = -joints[at.PELVIS], joints[at.NOSE] - joints[at.HEAD]
    tilt = _angle(spine, _UP)
    if tilt > 65:
        yield "torso near horizontal"
    elif tilt > 20:
        in_profile = abs(gaze.real) > 0.1 and not abs(joints[at.L_SHOULDER] - joints[at.R_SHOULDER]) > 0.45
        yield ("leaning forward" if gaze.real * spine.real > 0 else "leaning back") if in_profile else "leaning"
    if gaze.imag > 0.18:
        yield "head lowered"


def _legs(joints: list[complex]) -> Iterator[str]:
    legs = [[joints[joint] for joint in leg] for leg in _LEGS]
    if all(_angle(knee - hip, foot - knee) > 50 for hip, knee, foot in legs):
        yield "knees bent"
    if abs((joints[at.L_FOOT] - joints[at.R_FOOT]).real) > 1.1:
        yield "feet wide apart"


def _angle(first: complex, second: complex) -> float:
    return math.degrees(abs(cmath.phase(first.conjugate() * second)))
