from dataclasses import replace

import cv2
import numpy as np
import pytest
import skimage.data
from matplotlib import cbook
from PIL import Image

from emocore import Pipeline
from emocore.plugin import Resources
from emocore_plugins.face.ratings import ratings_of
from emocore_plugins.shared.head import Head


@pytest.fixture(scope="module")
def crops():
    with Pipeline(["face"], face_crops=True, device="cpu") as pipeline:
        yield pipeline


def test_a_smile_and_a_straight_face(face_pipeline, astronaut):
    (smiling,) = face_pipeline(astronaut).people
    (serious,) = face_pipeline(Image.open(cbook.get_sample_data("grace_hopper.jpg"))).people
    assert (smiling.emotion, serious.emotion) == ("happy", "neutral")
    assert smiling.scores == smiling.modalities["face"].scores
    assert smiling.valence > serious.valence + 1
    assert smiling.box == smiling.face_box


def test_a_tilted_face_reads_the_same_and_reports_its_roll(face_pipeline, astronaut):
    tilted = cv2.warpAffine(astronaut, cv2.getRotationMatrix2D((225, 120), -25, 1), (512, 512))
    upright, turned = (face_pipeline(photo).people[0] for photo in (astronaut, tilted))
    assert turned.scores == pytest.approx(upright.scores, abs=0.05)
    rolls = [person.modalities["face"].details["head"]["roll"] for person in (upright, turned)]
    assert rolls[1] - rolls[0] == pytest.approx(25, abs=3)


def test_head_pose_follows_a_turned_mesh(face_pipeline, astronaut):
    mesh = face_pipeline.inspect(astronaut).batch.cues["face_mesh"][0].mesh
    nose, ahead = 1, Head.of(mesh)
    for axis, name, image_axis, sign in [((0, -0.4, 0), "yaw", 0, 1), ((-0.4, 0, 0), "pitch", 1, -1)]:
        turned = (mesh - mesh.mean(0)) @ cv2.Rodrigues(np.array(axis, float))[0].T + mesh.mean(0)
        assert sign * (turned[nose, image_axis] - mesh[nose, image_axis]) > 5  # to the right, or up
        assert getattr(Head.of(turned), name) - getattr(ahead, name) == pytest.approx(0.4, abs=0.03)
        assert Head.of(turned).radius == pytest.approx(ahead.radius)


@pytest.mark.parametrize("margin", [0, 25, 55])
def test_a_face_that_is_cut_out_with_any_margin(crops, astronaut, margin):
    crop = astronaut[72 - margin : 174 + margin, 174 - margin : 276 + margin]
    (person,) = crops(crop).people
    assert person.emotion == "happy"
    assert person.box == person.face_box == (0, 0, crop.shape[1], crop.shape[0])


def test_crops_of_other_things_are_declined(crops, astronaut, no_people):
    noise = np.random.default_rng(0).integers(0, 256, (48, 48, 3), np.uint8)
    for crop in (no_people, astronaut[300:450, 60:210], noise, np.full((48, 48, 3), 90, np.uint8), noise[:1, :1]):
        (person,) = crops(crop).people
        assert (person.emotion, person.scores) == (None, None)
        assert person.modalities["face"].absent


def test_a_masked_face_keeps_its_box_and_gets_no_emotion(face_pipeline, astronaut):
    masked = cv2.ellipse(astronaut.copy(), (223, 150), (46, 33), 3, 0, 360, (170, 205, 225), -1)
    (person,) = face_pipeline(masked).people
    assert person.face_box
    assert person.emotion is None
    assert "hidden" in person.modalities["face"].absent


def test_a_tiny_face_keeps_its_box_and_gets_no_emotion(face_pipeline, astronaut):
    (person,) = face_pipeline(cv2.resize(astronaut, (80, 80), interpolation=cv2.INTER_AREA)).people
    assert person.face_box
    assert (person.emotion, person.modalities["face"].absent) == (None, "face too small")


@pytest.mark.parametrize("gamma", [0.4, 0.25])
def test_a_face_in_deep_shadow_reads_as_it_does_in_the_light(face_pipeline, gamma):
    hopper = np.asarray(Image.open(cbook.get_sample_data("grace_hopper.jpg")))
    for photo, emotion in ((skimage.data.astronaut(), "happy"), (hopper, "neutral")):
        dark = (255 * (0.6 * photo / 255) ** (1 / gamma)).round().astype(np.uint8)
        assert [person.emotion for person in face_pipeline(dark).people] == [emotion]


def test_a_wider_smile_is_more_pleasant_and_more_aroused(face_pipeline, astronaut):
    analysis = face_pipeline.inspect(astronaut)
    (face,), scores = analysis.batch.cues["face_mesh"], analysis.readings[0]["face"].scores
    fitted, mouth = Resources().arrays("face-calibration"), [13, 14, 61, 291]

    def rated(size):
        mesh = face.mesh.copy()
        mesh[mouth] = mesh[mouth].mean(0) + (mesh[mouth] - mesh[mouth].mean(0)) * (size**0.2, size, 1)
        return list(ratings_of(scores, mesh, fitted).values())

    slight, broad, laughing = np.array([rated(0.2), rated(1), rated(2)])
    assert (slight + 0.2 < broad).all()
    assert (broad + 0.2 < laughing).all()


def test_a_profile_is_declined_unless_it_plainly_shows_an_emotion(face_pipeline, astronaut, monkeypatch):
    hopper = Image.open(cbook.get_sample_data("grace_hopper.jpg"))
    ahead = Head.of

    def answer(photo, **angles):
        """The pixels stay as they are, and the mesh reports these angles."""
        turned = {axis: np.radians(degrees) for axis, degrees in angles.items()}
        monkeypatch.setattr(Head, "of", lambda mesh: replace(ahead(mesh), **turned))
        return face_pipeline(photo).people[0].modalities["face"]

    # The mesh gives about 51 degrees for a full profile.
    assert answer(hopper, yaw=51).absent == answer(hopper, pitch=-45).absent == "face turned away"
    assert answer(astronaut, pitch=-45).emotion == "happy"
    assert 22 < answer(hopper, yaw=20).values["yaw"] < 28


def test_the_permissive_reader_tells_a_smile_and_declines_a_mask(astronaut):
    hopper = Image.open(cbook.get_sample_data("grace_hopper.jpg"))
    with Pipeline(preset="permissive", device="cpu") as pipeline:
        assert [pipeline(photo).people[0].emotion for photo in (astronaut, hopper)] == ["happy", "neutral"]
        masked = astronaut.copy()
        cv2.fillPoly(
            masked,
            [np.array([(184, 118), (224, 110), (264, 122), (258, 160), (222, 180), (188, 156)])],
            (190, 215, 235),
        )
        pleats = [[(186, y), (223, y + 4), (261, y + 3)] for y in (128, 140, 152)]
        straps = [[(184, 118), (174, 104), (174, 104)], [(264, 122), (274, 108), (274, 108)]]
        cv2.polylines(masked, np.array(pleats), False, (140, 165, 190), 1, cv2.LINE_AA)
        cv2.polylines(masked, np.array(straps), False, (250, 250, 250), 2, cv2.LINE_AA)
        assert pipeline(masked).people[0].modalities["face_siglip"].absent == "face hidden"
