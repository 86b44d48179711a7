import cv2
import numpy as np
import pytest

from emocore import Pipeline
from emocore.drawing.heads import HeadSearch
from emocore.plugin import Face, Figure, Frame
from emocore_plugins.perception.false_people import Sieve, distinct_bodies
from emocore_plugins.perception.stills import Stills

RATE = 4
MESH = np.zeros((468, 3))
SHIRT, SKIN = (40, 60, 130), (215, 160, 130)


def counts(pipeline, frames):
    return [len(result.people) for result in pipeline.stream(frames, frame_rate=RATE)]


def room(portraits, left_shift, right_shift):
    return np.hstack([np.roll(portraits["h"], left_shift, axis=1), np.roll(portraits["a"], right_shift, axis=1)])


def test_a_photo_on_the_wall_is_gone_within_two_seconds(face_pipeline, portraits):
    noise = np.random.default_rng(0).normal(0, 3, (12, 160, 320, 1))
    frames = [room(portraits, 0, 3 * (at % 3)) * (1 - at / 100) + noise[at] for at in range(12)]
    results = list(face_pipeline.stream([frame.clip(0, 255).astype(np.uint8) for frame in frames], frame_rate=RATE))
    assert [[person.id for person in result.people] for result in results[2 * RATE :]] == [[2]] * 4


def kept(frames):
    """Whether the face on the left is a person, in each frame."""
    box = np.array([50.0, 40, 110, 110])
    stills, figure = Stills(keep_s=60), Figure(1, box, Face(box, 0.9, MESH), has_body=False)
    return [bool(stills.without_pictures([figure], Frame(one, "clip"), at / RATE, 0)) for at, one in enumerate(frames)]


def test_a_frozen_call_keeps_its_people_however_grainy(portraits):
    noise = np.random.default_rng(0).normal(0, 8, (16, 160, 320, 1))
    assert all(kept([room(portraits, 0, 0)] * 16))
    assert all(kept((room(portraits, 0, 0) + noise).clip(0, 255).astype(np.uint8)))


def test_a_tile_that_freezes_keeps_its_person(portraits):
    assert all(kept([room(portraits, min(at, 2), 3 * (at % 3)) for at in range(20)]))


def test_a_sitter_who_only_blinks_is_a_person(portraits):
    frames = [room(portraits, 0, 3 * (at % 3)) for at in range(20)]
    frames[4][58:66, 62:98] = SKIN
    assert all(kept(frames))


def test_someone_taken_for_a_picture_returns_when_they_move(portraits):
    verdicts = kept([room(portraits, 3 * (at >= 10), 3 * (at % 3)) for at in range(12)])
    assert verdicts[8:] == [False, False, True, True]


def test_a_picture_stays_one_after_something_has_passed_it(portraits):
    frames = [room(portraits, 0, 3 * (at % 3)) for at in range(14)]
    frames[10][:, :80] = SHIRT
    assert not any(kept(frames)[11:])


def wearer(portraits, chest=None):
    """A head over a plain shirt, with a smaller face on it; `chest` gives that face clothes of its own."""
    photo = np.full((400, 320, 3), 190, np.uint8)
    photo[190:, 30:290] = SHIRT
    photo[:190, 40:280] = cv2.resize(portraits["a"], (280, 280))[:190, 20:260]
    if chest:
        photo[320:, 110:210] = chest
    photo[240:320, 128:192] = portraits["h"][30:110, 48:112]
    return photo


def test_a_print_on_a_shirt_is_nobody_and_a_child_on_a_lap_is_somebody(face_pipeline, portraits):
    (person,) = face_pipeline(wearer(portraits)).people
    assert person.face_box[3] < 200
    assert len(face_pipeline(wearer(portraits, chest=(230, 200, 60))).people) == 2
    assert counts(face_pipeline, [wearer(portraits)] * 2) == [1, 1]


def test_false_people_can_be_kept_and_are_always_blurred(portraits):
    with Pipeline(["face"], device="cpu", options={"people": {"drop_false": False}}) as pipeline:
        assert len(pipeline(wearer(portraits)).people) == 2
        heads = HeadSearch(pipeline.resources).heads(Frame(wearer(portraits), "photo"))
    assert any(left < 140 and 200 < top < 260 and right > 180 and bottom > 300 for left, top, right, bottom in heads)


def sieved(other, paint=None):
    """Whether `other` is a person, beside someone with a face 100 pixels tall."""
    image = np.full((400, 600, 3), 128, np.uint8)
    image[50:150, 200:280] = SKIN
    if paint:
        left, top, right, bottom = other.box.astype(int)
        image[top:bottom, left:right] = paint
    host = Figure(0, np.array([120.0, 30, 360, 400]), Face(np.array([200.0, 50, 280, 150]), 0.9, MESH, trail=1))
    return len(Sieve().people([host, other], Frame(image, "photo"), np.array([[*host.box, 1.0]]))) == 2


@pytest.mark.parametrize(
    ("box", "score", "mesh", "is_person"),
    [
        pytest.param([278, 85, 303, 115], 0.8, None, False, id="an ear"),
        pytest.param([130, 300, 180, 360], 0.6, None, False, id="a hand on the body"),
        pytest.param([550, 340, 600, 400], 0.6, None, False, id="a hand at the edge"),
        pytest.param([278, 85, 303, 115], 0.8, MESH, True, id="a face behind the ear"),
        pytest.param([450, 60, 500, 120], 0.6, None, True, id="a profile further off"),
    ],
)
def test_a_face_without_a_body(box, score, mesh, is_person):
    corners = np.array(box, float)
    assert sieved(Figure(0, corners, Face(corners, score, mesh, trail=2), has_body=False)) == is_person


@pytest.mark.parametrize(
    ("box", "paint", "is_person"),
    [
        pytest.param([510, 280, 600, 400], SKIN, False, id="a hand at the edge"),
        pytest.param([510, 280, 600, 400], SHIRT, True, id="someone far off at the edge"),
        pytest.param([450, 40, 600, 400], SKIN, True, id="a bare back"),
    ],
)
def test_a_body_without_a_face(box, paint, is_person):
    assert sieved(Figure(0, np.array(box, float)), paint) == is_person


@pytest.mark.parametrize(
    ("second", "faces", "bodies"),
    [
        pytest.param([102, 52, 260, 398, 0.8], [], 1, id="the same body without its legs"),
        pytest.param([102, 52, 260, 398, 0.99], [], 2, id="a sure one"),
        pytest.param([102, 52, 260, 398, 0.8], [[140, 60, 190, 120], [320, 60, 370, 120]], 2, id="an embrace"),
        pytest.param([102, 220, 260, 398, 0.8], [], 2, id="a child in front"),
    ],
)
def test_a_body_within_another(second, faces, bodies):
    found = np.array([[100, 50, 450, 400, 0.98], second])
    assert (
        distinct_bodies(found, [Face(np.array(box, float), 0.9) for box in faces]).tolist() == found[:bodies].tolist()
    )
