"""Work that is left out while nothing moves, and taken up again when something does."""

import numpy as np
import pytest

from emocore import Pipeline
from emocore_plugins.perception.blazepose import PoseFitter
from emocore_plugins.perception.bodies import BodyDetector

BOX = [[20, 15, 365, 512]]
RATE = 10


def frames_that_call(monkeypatch, kind, method, pictures, boxes=None, **options):
    calls, real, frames = [], getattr(kind, method), []
    monkeypatch.setattr(kind, method, lambda self, *given: calls.extend(given[0]) or real(self, *given))
    with Pipeline("posture", device="cpu", options=options) as pipeline:
        session = pipeline.session()
        for at, picture in enumerate(pictures):
            calls.clear()
            (person,) = session.push(picture, at / RATE + 0.01, boxes=boxes).people
            assert person.skeleton
            frames += [at] * bool(calls)
    return frames


def painted(picture, rows, columns):
    picture = picture.copy()
    picture[rows, columns] = 255 - picture[rows, columns]
    return picture


@pytest.mark.parametrize(
    ("change", "measured"),
    [
        (lambda picture: picture, [0]),
        (lambda picture: np.clip(picture + np.random.default_rng(0).normal(0, 4, picture.shape), 0, 255), [0]),
        (lambda picture: painted(picture, slice(140, 150), slice(212, 236)), [0]),
        (lambda picture: painted(picture, slice(330, 380), slice(60, 110)), [0, 2]),
        (lambda picture: np.roll(picture, 8, 1), [0, 2]),
    ],
    ids=["nothing", "noise", "the mouth", "a hand", "a sway"],
)
def test_a_pose_is_measured_again_once_the_body_changes(astronaut, monkeypatch, change, measured):
    pictures = [astronaut] * 2 + [change(astronaut).astype(np.uint8)] * 2
    assert frames_that_call(monkeypatch, PoseFitter, "fit", pictures, BOX) == measured


@pytest.mark.parametrize(("pose", "measured"), [({"rest_s": 0.25}, [0, 3]), ({"rest_s": 0}, [0, 1, 2, 3, 4])])
def test_a_pose_is_kept_for_no_longer_than_asked(astronaut, monkeypatch, pose, measured):
    assert frames_that_call(monkeypatch, PoseFitter, "fit", [astronaut] * 5, BOX, pose=pose) == measured


def test_a_kept_pose_has_its_own_time_and_a_mask_at_any_batch_size(astronaut, write_video, tmp_path):
    clip = write_video(tmp_path / "clip.mp4", [astronaut] * 3 + [np.roll(astronaut, 12, 1)] * 2, rate=8)

    def poses(batch_size):
        analyses = Pipeline("posture", device="cpu", batch_size=batch_size).analyse([clip])
        return [pose for one in analyses for pose in one.batch.cues["pose"]]

    singly, together = poses(1), poses(5)
    assert np.array_equal([one.points for one in singly], [one.points for one in together])
    assert together[2].points is together[0].points and together[3].points is not together[0].points
    assert [one.time_s for one in together] == pytest.approx(np.arange(5) / 8) and together[2].silhouette.any()


@pytest.mark.parametrize(("is_changed", "key_frames"), [(False, [0, 6]), (True, [0, 3])])
def test_a_key_frame_waits_while_the_picture_stays_the_same(astronaut, monkeypatch, is_changed, key_frames):
    later = painted(astronaut, slice(400, 500), slice(30, 130)) if is_changed else astronaut
    pictures, bodies = [astronaut] * 3 + [later] * 4, {"latest_s": 0.2, "size": 384}
    assert frames_that_call(monkeypatch, BodyDetector, "detect", pictures, bodies=bodies) == key_frames
