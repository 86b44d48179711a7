"""EMERSK's 24 measurements of a skeleton: ten angles, eight distances, five triangles and the bounding box."""

import numpy as np

from emocore_plugins.posture import skeleton as at

_ABOVE_NECK, _ABOVE_PELVIS = 20, 21  # two more points, which mark the vertical
_ANGLES = {  # at the middle joint
    "neck_between_shoulders": (at.L_SHOULDER, at.NECK, at.R_SHOULDER),
    "left_shoulder_slope": (at.NECK, at.L_SHOULDER, at.R_SHOULDER),
    "right_shoulder_slope": (at.NECK, at.R_SHOULDER, at.L_SHOULDER),
    "back_to_vertical": (_ABOVE_NECK, at.NECK, at.PELVIS),
    "head_to_back": (at.HEAD, at.NECK, at.PELVIS),
    "left_arm_to_neck": (at.L_ELBOW, at.L_SHOULDER, at.NECK),
    "right_arm_to_neck": (at.R_ELBOW, at.R_SHOULDER, at.NECK),
    "left_elbow": (at.L_SHOULDER, at.L_ELBOW, at.L_HAND),
    "right_elbow": (at.R_SHOULDER, at.R_ELBOW, at.R_HAND),
    "torso_to_vertical": (_ABOVE_PELVIS, at.PELVIS, at.NECK),
}
_DISTANCES = {
    "left_hand_to_hips": (at.L_HAND, at.PELVIS),
    "right_hand_to_hips": (at.R_HAND, at.PELVIS),
    "left_foot_to_hips": (at.L_FOOT, at.PELVIS),
    "right_foot_to_hips": (at.R_FOOT, at.PELVIS),
    "left_hand_to_shoulder": (at.L_HAND, at.L_SHOULDER),
    "right_hand_to_shoulder": (at.R_HAND, at.R_SHOULDER),
    "left_elbow_to_hips": (at.L_ELBOW, at.PELVIS),
    "right_elbow_to_hips": (at.R_ELBOW, at.PELVIS),
}
_TRIANGLES = {
    "hands_and_neck": (at.L_HAND, at.NECK, at.R_HAND),
    "shoulders_and_neck": (at.L_SHOULDER, at.NECK, at.R_SHOULDER),
    "feet_and_hips": (at.L_FOOT, at.PELVIS, at.R_FOOT),
    "hands_and_hips": (at.L_HAND, at.PELVIS, at.R_HAND),
    "elbows_and_neck": (at.L_ELBOW, at.NECK, at.R_ELBOW),
}
NAMES = (*_ANGLES, *_DISTANCES, *_TRIANGLES, "bounding_box")

_CORNERS = np.array([*_ANGLES.values(), *_TRIANGLES.values()]).T
_PAIRS = np.array(list(_DISTANCES.values())).T
_NEED_THE_HEAD = [0, 1, 2, NAMES.index("shoulders_and_neck")]  # without it, the neck lies between the shoulders


def measure(skeletons: np.ndarray) -> np.ndarray:
    """(N, 24) in the order of NAMES: radians, torso lengths and squared torso lengths. NaN where a joint is unseen."""
    points = np.column_stack([skeletons, skeletons[:, [at.NECK, at.PELVIS]] - 1j])
    first, corner, second = (points[:, joints] for joints in _CORNERS)
    turns = (first - corner).conj() * (second - corner)  # dot product + i × cross product
    width, height = (np.fmax.reduce(axis, 1) - np.fmin.reduce(axis, 1) for axis in (skeletons.real, skeletons.imag))
    measured = np.column_stack(
        [
            np.abs(np.angle(turns[:, : len(_ANGLES)])),
            np.abs(points[:, _PAIRS[0]] - points[:, _PAIRS[1]]),
            np.abs(turns[:, len(_ANGLES) :].imag) / 2,
            width * height,
        ]
    )
    measured[np.ix_(np.isnan(skeletons[:, at.HEAD]), _NEED_THE_HEAD)] = np.nan
    return measured
