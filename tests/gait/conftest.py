import numpy as np
import pytest

from emocore.cues import COCO_JOINTS
from emocore.plugin import Pose


@pytest.fixture(scope="session")
def walker():
    """Makes a stick figure, as a function from time to pose. Angles are radians; `yaw` 0 is a profile."""

    def make(strides_hz=0.9, swing=0.3, stride=0.4, speed=1.2, yaw=0.3, hidden=()):
        def limb(start, angle, length):
            return start + length * np.array([np.sin(angle), np.cos(angle), 0])

        def pose_at(time_s):
            joints = np.zeros((17, 3))  # forwards, down, sideways
            joints[:5] = (0.04, -0.85, 0)
            for side, sign in enumerate((1, -1)):
                phase = 2 * np.pi * strides_hz * time_s + side * np.pi
                arm, thigh = -swing * np.sin(phase), stride * (np.sin(phase) + 0.2)
                bend = stride * (0.3 + 2.2 * max(np.cos(phase + 0.5), 0) ** 2)
                joints[5 + side], joints[11 + side] = (0.02, -0.62, 0.18 * sign), (0, 0, 0.1 * sign)
                joints[7 + side] = limb(joints[5 + side], arm - 0.1, 0.32)
                joints[9 + side] = limb(joints[7 + side], 1.5 * arm + 0.35, 0.26)
                joints[13 + side] = limb(joints[11 + side], thigh, 0.43)
                joints[15 + side] = limb(joints[13 + side], thigh - bend, 0.42)
            across = (joints[:, 0] + speed * time_s) * np.cos(yaw) + joints[:, 2] * np.sin(yaw)
            points, visibility = np.zeros((33, 3)), np.ones(33)
            points[COCO_JOINTS, :2] = 100 * np.column_stack([across, joints[:, 1]]) + 200
            visibility[list(hidden)] = 0.2
            return Pose(points, visibility, time_s)

        return pose_at

    return make
