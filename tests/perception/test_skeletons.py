import json

import cv2
import numpy as np
import pytest
from PIL import Image

from emocore import Pipeline
from emocore.plugin import Figure, Frame, Row
from emocore.training.trainer import train
from emocore_plugins.perception.heads import face_cover

BODY = [[20, 15, 365, 512]]
SHOULDERS = np.array([(305, 245), (135, 240)])


@pytest.fixture(scope="module")
def pipeline():
    with Pipeline("posture", device="cpu") as pipeline:
        yield pipeline


def covered(photo, colour):
    photo = photo.copy()
    photo[60:185, 168:283] = colour
    return photo


@pytest.mark.parametrize("colour", [128, 0, (200, 30, 30)])
def test_a_covered_face_leaves_a_skeleton_without_a_head(pipeline, astronaut, colour):
    (person,) = pipeline(covered(astronaut, colour)).people
    assert not any(person.skeleton[:3])
    assert np.abs(person.skeleton[5:7] - SHOULDERS).max() < 45


def test_a_cover_is_told_from_a_plain_backdrop(astronaut):
    def cover(photo):
        return face_cover(Row(Frame(photo, "photo"), 0, Figure(1, np.array(BODY[0], float))))

    _, jpeg = cv2.imencode(".jpg", covered(astronaut, 128), [cv2.IMWRITE_JPEG_QUALITY, 85])
    assert cover(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)) == pytest.approx([168, 60, 283, 185], abs=10)
    backdrop = astronaut.copy()
    backdrop[:150, :150] = backdrop[:150, 300:] = 255
    assert cover(backdrop) is None
    assert cover(astronaut) is None


@pytest.mark.parametrize("part", [np.s_[15:110, 150:300], np.s_[340:512, 270:440], np.s_[280:420, 90:240]])
def test_hair_a_helmet_or_cloth_holds_no_tiny_body(pipeline, astronaut, part):
    photo = cv2.resize(astronaut[part], (400, 400))
    (person,) = pipeline(photo, boxes=[[0, 0, 400, 400]]).people
    assert person.skeleton is None


def test_joints_behind_something_are_not_given(pipeline, astronaut):
    photo = astronaut.copy()
    photo[310:] = 120, 80, 40  # a table
    (person,) = pipeline(photo, boxes=BODY).people
    assert all(person.skeleton[:3] + person.skeleton[5:7])
    assert not any(person.skeleton[7:])


def test_a_model_that_was_trained_before_the_checks_runs_without_them(tmp_path, astronaut):
    for name, photo in {"left": astronaut[:, :400], "right": astronaut[:, 399::-1]}.items():
        (tmp_path / "photos" / name).mkdir(parents=True)
        for step in range(4):
            Image.fromarray(photo[: 512 - 40 * step]).save(tmp_path / "photos" / name / f"{step}.jpg")
    unchecked, model = {"pose": {"check": False}}, tmp_path / "model"
    train(tmp_path / "photos", model, modalities="posture", options=unchecked, device="cpu")

    def answer():
        with Pipeline(model=model, device="cpu") as pipeline:
            return pipeline(astronaut, boxes=BODY).people[0]

    then, description = answer(), json.loads((model / "model.json").read_text())
    description["options"] = {}
    (model / "model.json").write_text(json.dumps(description))
    assert answer().skeleton != then.skeleton
    description["origins"]["pose"]["revision"] = 1
    (model / "model.json").write_text(json.dumps(description))
    assert answer() == then
