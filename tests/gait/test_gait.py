from dataclasses import replace

import numpy as np
import pytest

from emocore import Pipeline
from emocore.labels import GAIT_EMOTIONS
from emocore.plugin import Absent, Batch
from emocore_plugins.gait.window import EMPTY

BLANK, BOX = np.zeros((64, 64, 3), np.uint8), [[8, 4, 56, 60]]
ARMS, LEGS = range(13, 23), range(25, 33)
OTHER_SIDE = [*range(7), 8, 7, 10, 9, *(joint + step for joint in range(11, 33, 2) for step in (1, 0))]


@pytest.fixture(scope="module")
def pipeline():
    with Pipeline(["gait"], explainers=[], device="cpu") as pipeline:
        yield pipeline


@pytest.fixture(scope="module")
def read(pipeline):
    """Gait's answers for some people, after they have been watched together."""

    def watch(*people, seconds=3, rate=10):
        windows = [EMPTY] * len(people)
        for time_s in np.arange(0, seconds, 1 / rate).tolist():
            windows = [
                window.extended(pose_at(time_s), time_s) for window, pose_at in zip(windows, people, strict=True)
            ]
        return pipeline.assembly.modalities["gait"].predict(Batch([], cues={"pose_window": windows}))

    return watch


def changed(pose_at, change):
    return lambda time_s: replace(pose_at(time_s), points=change(pose_at(time_s).points, time_s))


def test_a_photo_has_no_gait(pipeline, astronaut):
    assert pipeline(astronaut, boxes=[[20, 15, 365, 512]]).people[0].modalities["gait"].absent == "needs video"


def test_a_stream_is_too_short_then_read_then_stands_still(pipeline, walker):
    walking, standing, session = walker(), walker(swing=0, stride=0, speed=0), pipeline.session()
    stopped = changed(standing, lambda points, _: points + np.array([345, 0, 0]))
    poses = [(walking if step < 30 else stopped)(step / 10) for step in range(60)]
    people = [session.push(BLANK, pose.time_s, boxes=BOX, cues={"pose": [pose]}).people[0] for pose in poses]
    gaits = [person.modalities["gait"] for person in people]
    assert [gaits[step].absent for step in (5, 15, 29, 59)] == ["track too short", None, None, "not walking"]
    assert list(gaits[29].scores) == list(GAIT_EMOTIONS) and gaits[29].weight == 1
    assert people[59].scores is None


@pytest.mark.parametrize("rate", [7, 12, 30])
@pytest.mark.parametrize("strides_hz", [0.65, 1.05])
def test_the_cadence_follows_the_timestamps(read, walker, rate, strides_hz):
    (evidence,) = read(walker(strides_hz), rate=rate)
    assert evidence.details["steps_per_minute"] == pytest.approx(120 * strides_hz, rel=0.06)
    assert evidence.values == {"steps_per_minute": evidence.details["steps_per_minute"]}


@pytest.mark.parametrize("yaw", [0, 0.8, 3.6])
def test_a_trudge_reads_sad_and_a_swinging_walk_happy(read, walker, yaw):
    trudge, swinging = read(walker(0.6, 0.05, 0.3, 0.6, yaw), walker(0.9, 0.6, 0.45, 1.4, yaw))
    assert [GAIT_EMOTIONS[one.scores.argmax()] for one in (trudge, swinging)] == ["sad", "happy"]
    assert "slow steps" in trudge.details["described"] and "wide arm swing" in swinging.details["described"]


def test_someone_who_stands_is_not_walking_even_if_the_pose_jitters_or_the_camera_pans(read, walker):
    rng = np.random.default_rng(0)
    people = [walker(swing=swing, stride=0, speed=speed) for swing, speed in ((0, 0), (0.6, 0), (0, 1))]
    answers = read(*(changed(one, lambda points, _: points + rng.normal(0, 1.5, points.shape)) for one in people))
    assert answers == [Absent("not walking")] * 3


def test_legs_are_needed_and_arms_are_not(read, walker):
    legless, armless = read(walker(hidden=LEGS), walker(hidden=ARMS))
    assert legless == Absent("legs hidden")
    assert np.isfinite(armless.features).all() and not any("arm" in word for word in armless.details["described"])


def test_size_heading_sides_and_company_change_nothing(read, walker):
    changes = [lambda p, _: p * 3 + 50, lambda p, _: p * (-1, 1, 1), lambda p, _: p[OTHER_SIDE]]
    (alone,) = read(walker())
    for other in read(walker(0.6), *(changed(walker(), change) for change in changes))[1:]:
        assert other.scores == pytest.approx(alone.scores, abs=1e-3)


def test_sides_that_keep_swapping_leave_the_cadence(read, walker):
    (evidence,) = read(changed(walker(), lambda points, time_s: points[OTHER_SIDE] if time_s % 0.7 < 0.3 else points))
    assert evidence.details["steps_per_minute"] == pytest.approx(108, rel=0.06)


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_collapsed_pose_is_absent(read, walker, value):
    assert read(changed(walker(), lambda points, _: points * value)) == [Absent("pose too unsteady")]


def test_everyday_shares_only_reweigh_the_evidence(read, walker, pipeline):
    window = EMPTY
    for step in range(30):
        window = window.extended(walker(0.7, 0.12)(step / 10), step / 10)
    with Pipeline(["gait"], explainers=[], device="cpu", options={"gait": {"everyday": False}}) as acted:
        (equal,) = acted.assembly.modalities["gait"].predict(Batch([], cues={"pose_window": [window]}))
    (everyday,) = read(walker(0.7, 0.12))
    assert [GAIT_EMOTIONS[one.scores.argmax()] for one in (equal, everyday)] == ["sad", "neutral"]
    ratios = everyday.scores / pipeline.assembly.modalities["gait"].prior
    assert ratios / ratios.sum() == pytest.approx(equal.scores, abs=1e-4)


def test_a_limb_that_is_placed_but_hidden_still_counts(pipeline, walker):
    def last(visibility):
        session = pipeline.session()
        for step in range(20):
            pose = replace(walker()(step / 10), visibility=np.where(np.isin(range(33), LEGS), visibility, 1.0))
            result = session.push(BLANK, pose.time_s, boxes=BOX, cues={"pose": [pose]})
        return result.people[0].modalities["gait"]

    assert last(0.45).scores == last(1.0).scores
    assert last(0.2).absent == "legs hidden"
