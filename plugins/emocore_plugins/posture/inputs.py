"""What the posture network is given."""

import numpy as np

from emocore_plugins.posture import skeleton as at
from emocore_plugins.posture.measurements import measure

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
