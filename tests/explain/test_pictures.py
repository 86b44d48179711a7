import base64
import io

import numpy as np
import pytest
from PIL import Image

from emocore import Pipeline
from emocore.plugin import Absent, Face, Pose
from emocore_plugins.explain.occlusion import Probe, alike, face_probe, occlusion_map
from emocore_plugins.explain.pictures import FACE_GRID
from emocore_plugins.shared.pas import body_crop, landmarks, pas_image
from tests.explain.readers import Fixed


def decoded(picture):
    return Image.open(io.BytesIO(base64.b64decode(picture.image.partition(",")[2])))


def test_a_caption_names_all_the_emotions_that_a_modality_cannot_tell_apart():
    modality = Fixed([0.25] * 4, labels=("happy", "sad", "angry", "neutral"), prior=[0.2, 0.1, 0.05, 0.65])
    assert alike(modality, {"happy": 0.1, "sad": 0.3, "angry": 0.15, "neutral": 0.45}, "sad") == ["sad", "angry"]


def test_a_map_finds_the_place_that_a_score_depends_on():
    picture = np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint8)
    area = np.ones((64, 96), bool)
    probe = Probe(picture, area, picture, "x", lambda some: np.array([one[10:14, 70:80].std() / 100 for one in some]))
    row, column = np.unravel_index(occlusion_map(probe, 8, 2).argmax(), (64, 96))
    assert row < 20
    assert 60 < column < 90


def test_blanking_what_the_face_map_highlights_costs_more_than_blanking_elsewhere(face_pipeline, astronaut):
    analysis = face_pipeline.inspect(astronaut)
    row = analysis.batch.rows[0]
    probe = face_probe(analysis.modalities["face"], "happy", row.frame, row.figure.face)
    assert probe.score([probe.picture])[0] == pytest.approx(analysis.results[0].people[0].scores["happy"], abs=0.05)
    heat = occlusion_map(probe, *FACE_GRID)
    hot = heat > np.quantile(heat[probe.area], 0.85)
    assert np.argwhere(hot)[:, 0].mean() > len(hot) / 2  # the smile
    fill = probe.picture[probe.area].mean(0).astype(np.uint8)
    highlighted, elsewhere = probe.score([np.where(mask[..., None], fill, probe.picture) for mask in (hot, hot[::-1])])
    assert highlighted < elsewhere


def test_pictures_come_only_on_request_and_change_nothing_else(astronaut):
    with Pipeline(["face", "posture", "context"], explainers=["pictures"]) as pipeline:
        small = astronaut[::2, ::2]
        (person,) = pipeline(small, boxes=[[10, 8, 180, 255]]).people
    as_photo = Image.fromarray(small)
    assert [picture.name for picture in person.pictures] == ["face", "context", "pas", "skeleton"]
    for picture in person.pictures:
        assert max(decoded(picture).size) == 256
    # The context's map lies on the photo, and not on the flat block that hides the person from the modality.
    shown, photo = (np.asarray(one.convert("L"))[20:240, 20:170] for one in (decoded(person.pictures[1]), as_photo))
    assert np.corrcoef(shown.ravel(), photo.ravel())[0, 1] > 0.6
    assert "(striped) are hidden" in person.pictures[1].caption
    with Pipeline(["face"]) as pipeline:
        (plain,) = pipeline(small).people
    assert plain.pictures is None
    assert plain.modalities["face"].scores == pytest.approx(person.modalities["face"].scores, abs=1e-4)


def test_a_video_gets_pictures_on_a_grid_of_media_time(astronaut):
    with Pipeline(["face"], explainers=["pictures"]) as pipeline:
        results = pipeline.stream([(astronaut[:256, 100:356], time_s) for time_s in (0, 1, 4.9, 5, 6)])
        assert [bool(result.people[0].pictures) for result in results] == [True, False, False, True, False]


def test_pas_keeps_discs_of_two_sigma_around_the_landmarks(astronaut):
    box, bright = np.array([100.0, 0, 356, 512]), astronaut | 1
    pas = pas_image(bright, box, np.array([[228.0, 128.0]]))
    kept = pas.any(-1)
    assert np.argwhere(kept).mean(0) == pytest.approx((31.5, 63.5), abs=0.6)
    assert kept.sum() == pytest.approx(np.pi * 6**2, rel=0.2)
    assert (pas[kept] == body_crop(bright, box).pixels()[kept]).all()


def test_pas_uses_only_landmarks_that_were_seen(astronaut):
    pose = Pose(np.ones((33, 3)), np.r_[np.ones(5), np.zeros(28)])
    assert len(landmarks(pose, Face(np.zeros(4), 1, np.ones((468, 3))))) == 5 + 468
    assert not pas_image(astronaut, np.array([0.0, 0, 100, 100]), landmarks(Absent("no pose"), None)).any()
