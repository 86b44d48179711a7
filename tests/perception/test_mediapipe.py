"""Our landmarks against those of the mediapipe library, which runs the same networks in Google's own graph."""

import os
import sys

import cv2
import numpy as np
import pytest

from emocore import Pipeline
from emocore.errors import UsageError
from emocore.testing import contract_checks

VARIABLE = "EMOCORE_MEDIAPIPE_PYTHON"
with_mediapipe = pytest.mark.skipif(VARIABLE not in os.environ, reason=f"needs {VARIABLE}")


@pytest.mark.parametrize("python", ["", "no-such-python", sys.executable])
def test_a_python_without_mediapipe_is_refused_with_the_remedy(python, monkeypatch):
    monkeypatch.setenv(VARIABLE, python)
    with pytest.raises(UsageError, match=f"Set {VARIABLE} to a Python"):
        Pipeline("posture", providers=["mediapipe"])


@with_mediapipe
@pytest.mark.parametrize("degrees", [0, 12])
def test_landmarks_agree_with_holistic(astronaut, degrees):
    photo = cv2.warpAffine(astronaut, cv2.getRotationMatrix2D((225, 200), degrees, 1), (512, 512))
    unchecked = {"pose": {"check": False}}  # as Google's graph is
    with (
        Pipeline("face,posture", options=unchecked) as own,
        Pipeline("face,posture", providers=["mediapipe"]) as googles,
    ):
        ours, theirs = (pipeline.inspect(photo, boxes=[[20, 12, 400, 512]]) for pipeline in (own, googles))
    (face, their_face), (pose, their_pose) = (
        [analysis.batch.cues[cue][0] for analysis in (ours, theirs)] for cue in ("face_mesh", "pose")
    )
    face_height = face.box[3] - face.box[1]
    assert np.linalg.norm((face.mesh - their_face.mesh)[:, :2], axis=1).mean() < 0.02 * face_height
    head_and_shoulders = np.linalg.norm((pose.points - their_pose.points)[:13, :2], axis=1)
    assert head_and_shoulders.mean() < 0.08 * face_height
    mask, their_mask = pose.mask(512, 512), their_pose.mask(512, 512)
    assert (mask & their_mask).sum() > 0.75 * (mask | their_mask).sum()
    assert ours.results[0].people[0].emotion == theirs.results[0].people[0].emotion == "happy"


@with_mediapipe
@pytest.mark.parametrize("check", contract_checks("mediapipe", modalities=["face", "posture"]), ids=str)
def test_contract(check):
    check()
