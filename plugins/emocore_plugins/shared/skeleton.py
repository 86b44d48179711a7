"""Posture's 20 joints: COCO's 17 keypoints, then the head, neck and pelvis that follow from them.

A point is the complex number x + iy, with y downwards. One that was not seen is NaN, and so is all that depends on it.
"""

from collections.abc import Sequence

import numpy as np

from emocore.plugin import COCO_JOINTS, VISIBLE, Absent, Batch, Pose

NOSE, L_EYE, R_EYE, L_EAR, R_EAR, L_SHOULDER, R_SHOULDER, L_ELBOW, R_ELBOW, L_HAND, R_HAND = range(11)
L_HIP, R_HIP, L_KNEE, R_KNEE, L_FOOT, R_FOOT, HEAD, NECK, PELVIS = range(11, 20)
KEYPOINTS = 17
FACE, EARS = slice(NOSE, L_EAR), slice(L_EAR, L_SHOULDER)
SHOULDERS, HIPS = slice(L_SHOULDER, L_ELBOW), slice(L_HIP, L_KNEE)
OTHER_SIDE = [NOSE, *(joint + step for joint in range(L_EYE, KEYPOINTS, 2) for step in (1, 0))]
UNSEEN = complex(np.nan, np.nan)
HIDDEN = 0.49  # the share of its visibility that a joint keeps if BlazePose places it, but the picture does not show it

# Bones with their length in torsos when seen side-on. The least foreshortened one stands in for a hidden torso.
_YARDSTICKS = {
    (L_SHOULDER, R_SHOULDER): 0.8,
    (HEAD, NECK): 0.32,
    (L_SHOULDER, L_ELBOW): 0.7,
    (R_SHOULDER, R_ELBOW): 0.7,
    (L_ELBOW, L_HAND): 0.6,
    (R_ELBOW, R_HAND): 0.6,
}
_STARTS, _ENDS = np.array(list(_YARDSTICKS)).T
_LENGTHS = np.array(list(_YARDSTICKS.values()))
_SHORTEST_TORSO = 0.6  # of that estimate: a torso that points at the camera is no unit of length


def keypoints_of(poses: Sequence[Pose]) -> np.ndarray:
    """(N, 17) in pixels."""
    points = np.stack([pose.points for pose in poses])[:, COCO_JOINTS].astype(np.float64)
    seen = np.stack([pose.visibility for pose in poses])[:, COCO_JOINTS] >= VISIBLE
    return np.where(seen & np.isfinite(points[..., :2]).all(-1), points[..., 0] + 1j * points[..., 1], UNSEEN)


def skeletons_of(keypoints: np.ndarray) -> np.ndarray:
    """(N, 20) in torso lengths, from the middle of the shoulders."""
    chest, ears = centre(keypoints[:, SHOULDERS]), centre(keypoints[:, EARS])
    head = np.where(np.isnan(ears), centre(keypoints[:, FACE]), ears)
    # EMERSK does not place the neck. Between the shoulders, it would make four of the measurements constant.
    neck = np.where(np.isnan(head), chest, chest + (head - chest) / 3)
    joints = np.column_stack([keypoints, head, neck, centre(keypoints[:, HIPS])]) - chest[:, None]
    estimate = np.fmax.reduce(np.abs(joints[:, _STARTS] - joints[:, _ENDS]) / _LENGTHS, axis=1)
    torso = np.abs(joints[:, PELVIS])
    unit = np.where(np.isnan(torso), estimate, np.fmax(torso, _SHORTEST_TORSO * estimate))
    return joints * (1 / np.where(unit > 0, unit, np.nan))[:, None]


def centre(points: np.ndarray) -> np.ndarray:
    """(N,) means of those of (N, M) points that were seen."""
    seen = ~np.isnan(points)
    count = seen.sum(1)
    return np.where(count > 0, np.where(seen, points, 0).sum(1) / np.maximum(count, 1), UNSEEN)


def shortfall(skeleton: np.ndarray) -> str | None:
    """Why too little of one skeleton shows to read it, if so."""
    unseen = np.isnan(skeleton)
    if unseen[SHOULDERS].all():
        return "too little of the body in view"
    return "only the head and shoulders in view" if unseen[L_ELBOW:KEYPOINTS].all() else None


def seen_keypoints(batch: Batch) -> dict[int, np.ndarray]:
    """Of the rows that have a pose."""
    poses = {index: pose for index, pose in enumerate(batch.cues["pose"]) if not isinstance(pose, Absent)}
    if not poses:
        return {}
    keypoints = keypoints_of(list(poses.values()))
    # BlazePose reports eyes and a nose even on the back of a head.
    keypoints[[batch.rows[index].figure.face is None for index in poses], FACE] = UNSEEN
    return dict(zip(poses, keypoints, strict=True))
