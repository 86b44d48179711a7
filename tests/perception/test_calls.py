"""Ids in calls. A script is a row of scenes, and a scene has a letter for each tile."""

from itertools import groupby

import cv2
import numpy as np
import pytest

from emocore import Pipeline
from emocore.plugin import Frame
from emocore_plugins.perception.shots import ShotOptions

RATE = 5


def call(portraits, script, frames=3):
    """The tiles sit in one large room, so that a change of tile is no cut of the whole picture."""

    def picture(scene, shift):
        tiles = np.hstack([np.roll(portraits[name], shift, axis=1) for name in scene])
        return np.pad(tiles, ((20, 20), (20, 340 - tiles.shape[1]), (0, 0)), constant_values=110)

    return [picture(scene, at % 3) for scene in script.split() for at in range(frames)]


def ids(pipeline, frames, rate=RATE):
    """From left to right, once for each stretch in which they stay the same."""
    results = pipeline.stream(frames, frame_rate=rate)
    rows = ([person.id for person in sorted(result.people, key=lambda person: person.box)] for result in results)
    return [row for row, _ in groupby(rows)]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a h a h", [[1], [2], [1], [2]]),
        ("ah .h ah a.", [[1, 2], [2], [1, 2], [1]]),
        ("ah .. ah", [[1, 2], [], [1, 2]]),
        ("a . h . a", [[1], [], [2], [], [1]]),
        ("ah ha", [[1, 2], [2, 1]]),
        ("ah h", [[1, 2], [2]]),
    ],
)
def test_each_person_keeps_an_id_of_their_own(face_pipeline, portraits, script, expected):
    assert ids(face_pipeline, call(portraits, script)) == expected


def test_people_are_told_apart_where_no_cut_is_seen(portraits):
    with Pipeline(["face"], device="cpu", options={"shot": {"threshold": 1000}}) as pipeline:
        assert ids(pipeline, call(portraits, "a h a")) == [[1], [2], [1]]


def test_a_faint_cut_out_of_calm_is_a_cut(face_pipeline, portraits):
    hazy = [frame // 2 + 60 for frame in call(portraits, "a h")]
    frames = [Frame(image, "call", at, at / RATE) for at, image in enumerate(hazy)]
    assert np.abs(hazy[3].astype(int) - hazy[2]).mean() < ShotOptions().threshold
    assert face_pipeline.session().perceive(frames).cues["shot"] == [0, 0, 0, 1, 1, 1]


def test_ids_hold_when_the_resolution_changes(face_pipeline, portraits):
    scales = [1, 1, 0.6, 0.6, 2, 2]
    frames = [
        cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for frame, scale in zip(call(portraits, "ah ah"), scales, strict=True)
    ]
    assert ids(face_pipeline, frames) == [[1, 2]]


def test_a_covered_mouth_is_no_new_person(face_pipeline, portraits):
    frames = call(portraits, "a a a")
    for frame in frames[3:6]:
        frame[100:180, 70:130] = (230, 230, 240)
    assert ids(face_pipeline, frames) == [[1]]


def test_a_speaker_is_remembered_for_as_long_as_is_set(face_pipeline, portraits):
    frames = call(portraits, "a h h a", frames=1)
    assert ids(face_pipeline, frames, rate=1 / 100) == [[1], [2], [1]]
    with Pipeline(["face"], device="cpu", options={"people": {"return_s": 150}}) as pipeline:
        assert ids(pipeline, frames, rate=1 / 100) == [[1], [2], [3]]


def test_nobody_is_known_in_another_video(face_pipeline, portraits):
    assert ids(face_pipeline, call(portraits, "a h", frames=1)) == [[1], [2]]
    assert ids(face_pipeline, call(portraits, "h a", frames=1)) == [[1], [2]]


def test_fixed_boxes_give_fixed_ids(face_pipeline, portraits):
    session, seats = face_pipeline.session(), [[180, 20, 340, 180], [20, 20, 180, 180], [20, 20, 180, 180]]
    for at, frame in enumerate(call(portraits, "ah .h .. ha", frames=2)):
        assert [person.id for person in session.push(frame, at / RATE, boxes=seats).people] == [1, 2, 3]


def test_face_crops_of_two_people_get_two_ids(portraits):
    crops = [portraits[name][20 : 120 + at, 30:130] for at, name in enumerate("aahhaa")]
    with Pipeline(["face"], face_crops=True, device="cpu") as pipeline:
        assert ids(pipeline, crops) == [[1], [2], [1]]


def test_a_dark_tile_keeps_no_body(portraits):
    with Pipeline(["face", "posture"], device="cpu", options={"shot": {"threshold": 1000}}) as pipeline:
        assert ids(pipeline, call(portraits, "ah .h", frames=2), rate=25) == [[1, 2], [2]]


@pytest.mark.parametrize(("comer", "last"), [("a", [1, 2]), ("h", [1, 3])])
def test_whoever_walks_out_keeps_their_id_and_leaves_it_to_nobody(face_pipeline, portraits, comer, last):
    def picture(name, shift):
        return np.hstack([portraits["h"], np.pad(portraits[name], ((0, 0), (shift, 0), (0, 0)), "edge")[:, :160]])

    frames = [picture("a", shift) for shift in [0] * 10 + [*range(0, 160, 12)]] + [picture(".", 0)] * 50
    seen = ids(face_pipeline, frames + [picture(comer, 0)] * 8, rate=10)
    assert seen == [[1, 2], [1], last]
