import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from emocore import Pipeline
from emocore.cues import COCO_JOINTS
from emocore.labels import CATEGORIES, EMOTIONS
from emocore.plugin import Absent, Batch, Evidence, Face, Figure, Frame, Pose, Row
from emocore_plugins.shared.skeleton import OTHER_SIDE

HEAD = [(0, -40), (5, -50), (-5, -50), (10, -45), (-10, -45), (35, 0), (-35, 0)]
RESTING = np.array([
    *HEAD, (40, 55), (-40, 55), (8, 90), (-8, 90),
    (20, 100), (-20, 100), (35, 125), (-35, 125), (30, 205), (-30, 205),
])  # fmt: skip
LEAPING = np.array([
    *HEAD, (85, -20), (-80, 20), (125, -55), (-130, 10),
    (40, 95), (0, 100), (105, 130), (-50, 160), (130, 205), (-125, 190),
])  # fmt: skip
ALL = np.ones(17, bool)
BOX = np.array([20.0, 15, 365, 512])


@pytest.fixture(scope="module")
def pipeline():
    with Pipeline(["posture"], explainers=[], device="cpu") as pipeline:
        yield pipeline


def pose(keypoints, seen=ALL):
    points, visibility = np.zeros((33, 3)), np.zeros(33)
    points[COCO_JOINTS, :2], visibility[list(COCO_JOINTS)] = keypoints, np.where(seen, 0.95, 0.3)
    return Pose(points, visibility)


def read(pipeline, *poses, has_face=True):
    frame = Frame(np.zeros((1, 1, 3), np.uint8), "test")
    rows = [Row(frame, 0, Figure(1, BOX, Face(BOX, 1) if has_face else None))] * len(poses)
    return pipeline.assembly.modalities["posture"].predict(Batch([frame], rows, {"pose": poses}))


def numbers(evidence):
    return np.concatenate([evidence.scores, evidence.categories, list(evidence.dimensions.values())])


def test_a_real_photo_gets_every_kind_of_evidence(pipeline, astronaut):
    person = pipeline(astronaut, boxes=[BOX]).people[0]
    assert list(person.categories) == list(CATEGORIES) and list(person.modalities["posture"].scores) == list(EMOTIONS)
    assert all(3 < value < 8 for value in (person.valence, person.arousal, person.dominance))
    assert person.categories["Engagement"] > 10 * person.categories["Pain"]


def test_a_real_portrait_is_absent(pipeline, astronaut):
    portrait = astronaut[:235, 90:340]
    person = pipeline(portrait, boxes=[[10, 15, 240, 235]]).people[0]
    assert person.modalities["posture"].absent in ("only the head and shoulders in view", "no pose found")
    assert person.scores is None


def test_a_leap_reads_as_more_excited_than_sitting(pipeline):
    resting, leaping = read(pipeline, pose(RESTING), pose(LEAPING))
    excitement = CATEGORIES.index("Excitement")
    assert leaping.dimensions["arousal"] > resting.dimensions["arousal"] + 1.5
    assert leaping.categories[excitement] > 2 * resting.categories[excitement]
    assert "feet wide apart" in leaping.details["described"]


def test_the_upper_body_is_enough(pipeline):
    upper = np.arange(17) < 11
    resting, leaping = read(pipeline, pose(RESTING, upper), pose(LEAPING, upper))
    assert leaping.dimensions["arousal"] > resting.dimensions["arousal"] + 0.5


def test_reasons_keep_their_rows(pipeline):
    joints = np.arange(17)
    answers = read(
        pipeline, Absent("no pose found"), pose(RESTING, joints < 7), pose(RESTING), pose(RESTING, joints > 10)
    )
    assert [getattr(answer, "reason", None) for answer in answers] == [
        "no pose found", "only the head and shoulders in view", None, "too little of the body in view",
    ]  # fmt: skip
    assert numbers(answers[2]) == pytest.approx(numbers(read(pipeline, pose(RESTING))[0]), abs=1e-5)


def test_hands_at_the_face_raise_the_negative_emotions(pipeline):
    hiding, upper = RESTING.copy(), np.arange(17) < 11
    hiding[7:11] = [(38, 40), (-38, 40), (12, -20), (-12, -20)]
    resting, upset = (
        one.scores[[0, 1, 2, 4]].sum() for one in read(pipeline, pose(RESTING, upper), pose(hiding, upper))
    )
    assert upset > 0.6 and upset > 1.5 * resting


def test_surprise_which_too_few_people_showed_keeps_its_prior(pipeline):
    ratios = read(pipeline, pose(LEAPING))[0].scores / pipeline.assembly.modalities["posture"].prior
    assert [emotion for emotion, ratio in zip(EMOTIONS, ratios, strict=True) if abs(ratio - 1) < 1e-6] == ["surprise"]


def test_eyes_and_nose_count_only_where_a_face_was_found(pipeline):
    moved = RESTING.copy()
    moved[:3] += (15, 20)
    behind, facing = (read(pipeline, pose(RESTING), pose(moved), has_face=has_face) for has_face in (False, True))
    assert numbers(behind[0]) == pytest.approx(numbers(behind[1]), abs=1e-5)
    assert numbers(facing[0]) != pytest.approx(numbers(facing[1]), abs=1e-2)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(arrays(np.int64, (17, 2), elements=st.integers(-200, 200)), arrays(bool, 17, fill=st.nothing()))
def test_place_size_sides_and_hidden_joints_change_nothing(pipeline, keypoints, seen):
    first, *others = read(
        pipeline,
        pose(keypoints, seen),
        pose(keypoints * 4 + 1024, seen),
        pose(keypoints * (-1, 1), seen),
        pose(keypoints[OTHER_SIDE], seen[OTHER_SIDE]),
        pose(np.where(seen[:, None], keypoints, np.nan), seen),
    )
    for other in others:
        if isinstance(first, Evidence):
            assert np.isfinite(other.features).all()
            assert numbers(other) == pytest.approx(numbers(first), abs=1e-4)
        else:
            assert other == first
