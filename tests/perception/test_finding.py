import cv2
import numpy as np
import pytest

from emocore import Pipeline
from emocore.geometry import ious
from emocore_plugins.perception.people import match_faces

FACE = np.array([178.0, 68, 273, 177])


@pytest.fixture(scope="module")
def pipeline():
    with Pipeline(["face", "posture"], device="cpu") as pipeline:
        yield pipeline


def test_each_face_is_joined_to_its_own_body(pipeline, astronaut):
    left, right = pipeline(np.hstack([astronaut[:, :380], astronaut[:, 379::-1]])).people
    assert left.box[0] < left.face_box[0] < left.face_box[2] < left.box[2] < 400
    assert 360 < right.box[0] < right.face_box[0] < right.face_box[2] < right.box[2]
    assert min(left.box[3], right.box[3]) > 450


def test_a_child_in_front_keeps_the_lower_face():
    faces = np.array([[90.0, 210, 130, 255], [80, 15, 130, 75]])
    bodies = np.array([[20.0, 0, 200, 500], [60, 195, 160, 500]])
    assert match_faces(faces, bodies) == {0: 1, 1: 0}


def test_small_faces_are_found_all_over_a_large_photo(face_pipeline, astronaut):
    photo, small = np.full((1000, 1600, 3), 120, np.uint8), cv2.resize(astronaut, (192, 192), interpolation=3)
    corners = [(0, 0), (700, 130), (1408, 808), (215, 590)]
    for x, y in corners:
        photo[y : y + 192, x : x + 192] = small
    found = np.array([person.face_box for person in face_pipeline(photo).people])
    assert len(found) == len(corners)
    assert (ious(FACE * 192 / 512 + np.tile(corners, 2), found).max(1) > 0.6).all()


def test_a_face_that_fills_the_picture_is_found_and_gets_no_skeleton(pipeline, astronaut):
    (person,) = pipeline(cv2.resize(astronaut[70:180, 175:275], None, fx=4, fy=4)).people
    assert person.emotion == "happy"
    assert person.modalities["posture"].absent


def test_pictures_without_people(pipeline, no_people):
    noise = np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8)
    for picture in (no_people, noise, np.zeros((240, 320, 3), np.uint8), noise[:1, :1], noise[:1], noise[:, :2]):
        assert pipeline(picture).people == []


def test_joints_out_of_the_picture_are_not_trusted(pipeline, astronaut):
    analysis = pipeline.inspect(astronaut[:330])
    (pose,), skeleton = analysis.batch.cues["pose"], analysis.results[0].people[0].skeleton
    assert not pose.visibility[pose.points[:, 1] > 330].any()
    assert all(skeleton[5:7])
    assert not any(skeleton[11:])
    mask = pose.mask(512, 330)
    assert mask[280, 150]
    assert not mask[40, 450]


def turned(image, box, turns):
    for _ in range(turns):  # anticlockwise
        width = image.shape[1]
        image, box = np.rot90(image), np.array([box[1], width - box[2], box[3], width - box[0]])
    return np.ascontiguousarray(image), box


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_face_is_read_any_way_up(face_pipeline, astronaut, turns):
    photo, box = turned(astronaut[:, :400], FACE, turns)
    (upright,), (person,) = (face_pipeline(one).people for one in (astronaut[:, :400], photo))
    assert ious(box[None], np.array([person.face_box])).item() > 0.8
    assert person.scores == pytest.approx(upright.scores, abs=0.05)


def test_a_video_that_is_turned_midway_is_followed(face_pipeline, astronaut, write_video, tmp_path):
    small = cv2.resize(astronaut, (256, 256), interpolation=cv2.INTER_AREA)
    clip = write_video(tmp_path / "clip.mp4", [small] * 3 + [np.rot90(small, 2)] * 9, rate=10)
    results = list(face_pipeline.stream(clip))
    assert {person.emotion for result in results for person in result.people} <= {"happy", None}
    assert [person.emotion for person in results[-1].people] == ["happy"]


def test_every_way_finds_a_turned_face_beside_an_upright_one(astronaut):
    photo = np.hstack([astronaut[:300, 80:380], np.rot90(astronaut[:300, 80:380])])
    with Pipeline(["face"], device="cpu", options={"faces": {"every_way": True}}) as pipeline:
        assert [person.emotion for person in pipeline(photo).people] == ["happy", "happy"]


@pytest.mark.parametrize(("side", "turns"), [(128, 0), (300, 0), (900, 0), (300, 2)])
def test_a_tightly_cut_face_is_found_at_any_size(face_pipeline, astronaut, side, turns):
    grey = cv2.cvtColor(cv2.cvtColor(astronaut[82:172, 180:270], cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    (person,) = face_pipeline(np.rot90(cv2.resize(grey, (side, side)), turns)).people
    assert person.emotion == "happy"
    assert person.face_box[2] - person.face_box[0] > 0.8 * side
