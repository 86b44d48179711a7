"""Fixtures for all tests. Pictures are the public-domain ones that scikit-image ships."""

import json
import subprocess
import sys

import av
import numpy as np
import pytest
import skimage.data

from emocore import Pipeline
from emocore.cues import COCO_JOINTS
from emocore.plugin import Pose


@pytest.fixture(scope="session")
def astronaut():
    """512x512: one smiling person, seen from the waist up, with her face at about (178, 68, 273, 177)."""
    image = skimage.data.astronaut()
    image.flags.writeable = False
    return image


@pytest.fixture(scope="session")
def no_people():
    return skimage.data.coffee()


@pytest.fixture(scope="session")
def face_pipeline():
    with Pipeline(["face"], device="cpu") as pipeline:
        yield pipeline


@pytest.fixture(scope="session")
def write_video():
    def write(path, frames, rate=25, codec="libx264", **container_options):
        with av.open(str(path), "w", options=container_options) as container:
            stream = container.add_stream(codec, rate=rate, options={"crf": "18", "preset": "ultrafast"})
            stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
            for image in frames:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")))
            container.mux(stream.encode())
        return path

    return write


@pytest.fixture(scope="session")
def emocore():
    """Run the real command. The outcome's `records()` are the JSON lines of its stdout."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "emocore", *map(str, arguments)]
        outcome = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        outcome.records = lambda: [json.loads(line) for line in outcome.stdout.splitlines()]
        return outcome

    return run


@pytest.fixture(scope="session")
def default_pipeline():
    with Pipeline(device="cpu") as pipeline:
        yield pipeline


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
