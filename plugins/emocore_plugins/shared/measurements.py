"""What posture networks are given: EMERSK's 24 measurements of a skeleton, and its joints and bones.

The measurements are ten angles, eight distances, five triangles and the bounding box.
"""

import numpy as np

from emocore_plugins.shared import skeleton as at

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

MEASURED = 2 * len(NAMES)  # each measurement, and a flag for whether it could be taken

_PLACED = [at.HEAD, *range(at.L_SHOULDER, at.KEYPOINTS)]
_BONES = np.array(
    [
        (at.NECK, at.HEAD), (at.HEAD, at.NOSE), (at.NECK, at.PELVIS), (at.L_SHOULDER, at.R_SHOULDER),
        (at.L_SHOULDER, at.L_ELBOW), (at.R_SHOULDER, at.R_ELBOW), (at.L_ELBOW, at.L_HAND), (at.R_ELBOW, at.R_HAND),
        (at.L_HIP, at.L_KNEE), (at.R_HIP, at.R_KNEE), (at.L_KNEE, at.L_FOOT), (at.R_KNEE, at.R_FOOT),
        (at.L_HAND, at.R_HAND), (at.L_KNEE, at.R_KNEE), (at.L_FOOT, at.R_FOOT),
        (at.HEAD, at.L_HAND), (at.HEAD, at.R_HAND),
    ]
).T  # fmt: skip
_FURTHEST = 3.0  # torso lengths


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


def inputs_of(skeletons: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """The 24 measurements, from 0 to 1 over their (2, 24) training `ranges`, and a flag for each that could be taken;
    then where the joints are, and the bones' directions and lengths, with their flags. What is missing is 0.
    """
    measured = np.clip((measure(skeletons) - ranges[0]) / (ranges[1] - ranges[0]), 0, 1)
    bones = skeletons[:, _BONES[1]] - skeletons[:, _BONES[0]]
    lengths = np.abs(bones)
    vectors = np.column_stack([skeletons[:, _PLACED], bones * (1 / (lengths + 0.05))])
    parts = [measured, ~np.isnan(measured), vectors.real, vectors.imag, lengths, ~np.isnan(vectors)]
    inputs = np.concatenate(parts, axis=1, dtype=np.float32).clip(-_FURTHEST, _FURTHEST)
    return np.where(np.isnan(inputs), 0, inputs)


def equivalents(keypoints: np.ndarray) -> np.ndarray:
    """(4, N, 17): as given, with left and right swapped, and the mirror images of both.

    Seen from behind, a pose estimator may swap the sides, so no answer may depend on which is which.
    """
    both = np.stack([keypoints, keypoints[:, at.OTHER_SIDE]])
    return np.concatenate([both, -both.conj()])
