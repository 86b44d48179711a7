"""The papers' networks with their bundled weights, by name."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from emocore import SAMPLE_PHOTO, Pipeline
from emocore.geometry import Region
from emocore.labels import CATEGORIES, EMOTIONS, GAIT_EMOTIONS
from emocore.testing import contract_checks
from emocore_plugins.gait.emersk.modality import FRAMES, SIDE, centred
from emocore_plugins.gait.recipe.emersk import rendered
from emocore_plugins.gait.recipe.motion import Clip

ARCHITECTURES = [("face", "emersk"), ("face", "group"), ("posture", "emersk"), ("gait", "emersk")]
BOX = [[20, 15, 365, 512]]


def chosen(name, architecture):
    return {"options": {name: {"architecture": architecture}}}


@pytest.mark.parametrize(
    "check", [check for one in ARCHITECTURES for check in contract_checks(one[0], **chosen(*one))], ids=str
)
def test_each_architecture_keeps_the_contract(check):
    check()


@pytest.mark.parametrize(("name", "settings"), [("peri", {}), ("mcaer", {}), ("posture", chosen("posture", "emersk"))])
def test_emotics_categories_on_either_path(astronaut, name, settings):
    ours, in_torch = (
        Pipeline(name, device=device, **settings)(astronaut, boxes=BOX).people[0] for device in ("cpu", "torch-cpu")
    )
    assert tuple(ours.categories) == CATEGORIES and 1 < ours.valence < 10
    assert ours.categories["Engagement"] > ours.categories["Anger"]
    assert ours.categories == pytest.approx(in_torch.categories, abs=0.02)
    if name == "peri":
        top = max(ours.categories, key=ours.categories.get)
        assert ours.scores is None and f"{top} ({ours.categories[top]:.0%})" in ours.explanation
    else:
        assert tuple(ours.scores) == EMOTIONS and ours.scores == pytest.approx(in_torch.scores, abs=0.02)


def test_mcaer_alone_names_the_smile(astronaut):
    (person,) = Pipeline("mcaer")(astronaut, boxes=BOX).people
    assert (person.emotion, person.pictures) == ("happy", None) and person.valence > 6.5
    assert person.scores == pytest.approx(person.modalities["mcaer"].scores, abs=1e-3)


def test_the_face_networks_see_the_smile(emocore):
    (emersk,), (group,) = (
        emocore("run", "--modalities", "face", "--set", f"face.architecture={name}").records()
        for name in ("emersk", "group")
    )
    assert emersk["people"][0]["emotion"] == "happy"
    assert (group["people"][0]["modalities"]["face"]["emotion"], group["group"]["label"]) == ("positive", "positive")


def test_a_learned_fusion_pools_an_architecture_that_it_never_saw(astronaut):
    person = Pipeline("face,posture", fusion="adaptive", **chosen("posture", "emersk"))(astronaut, boxes=BOX).people[0]
    assert [name for name, one in person.modalities.items() if "attention" in one.details] == ["face"]
    assert (person.emotion, person.modalities["posture"].absent) == ("happy", None)


def test_the_torch_path_prints_nothing(emocore):
    outcome = emocore("run", SAMPLE_PHOTO, "--device", "torch-cpu")
    assert (outcome.returncode, outcome.stderr) == (0, "")


def test_mcaer_gives_no_weight_to_a_missing_face_and_can_keep_to_the_lead(astronaut):
    faceless = astronaut.copy()
    faceless[40:200, 150:300] = 0
    pair, boxes = np.hstack([astronaut, faceless]), [BOX[0], [532, 15, 877, 512]]
    seen, hidden = (one.modalities["mcaer"].details["streams"] for one in Pipeline("mcaer")(pair, boxes=boxes).people)
    assert seen["face"] > 0 == hidden["face"] and sum(hidden.values()) == pytest.approx(1, abs=0.01)
    people = Pipeline("mcaer", options={"mcaer": {"lead_only": True}})(pair, boxes=boxes).people
    assert [one.modalities["mcaer"].absent for one in people] == [None, "not the lead"]


def test_gait_reads_the_masks_of_someone_who_walks(walker):
    def masked(pose):
        region, mask = Region(*pose.points[23, :2], 220), np.zeros((256, 256), np.uint8)
        points = ((pose.points[:, :2] - (region.x, region.y)) * 256 / 220 + 128).astype(np.int32)
        cv2.polylines(mask, [points[[15, 13, 11, 0, 12, 14, 16]], points[[27, 25, 23, 11, 24, 26, 28]]], False, 255, 16)
        return replace(pose, silhouette=mask, region=region)

    def watched(pose_at):
        session = Pipeline("gait", explainers=[], **chosen("gait", "emersk")).session()
        poses, blank = [masked(pose_at(step / 7)) for step in range(21)], np.zeros((64, 64, 3), np.uint8)
        results = [session.push(blank, one.time_s, boxes=[[8, 4, 56, 60]], cues={"pose": [one]}) for one in poses]
        return [result.people[0].modalities["gait"] for result in results]

    brisk, slow = watched(walker(1.1, swing=0.6, stride=0.5)), watched(walker(0.65, swing=0.05, stride=0.3))
    assert (brisk[9].absent, tuple(brisk[-1].scores)) == ("track too short", GAIT_EMOTIONS)
    assert slow[-1].scores["sad"] > brisk[-1].scores["sad"]
    assert watched(walker(swing=0, stride=0, speed=0))[-1].absent == "not walking"


@pytest.mark.parametrize(("left", "top", "scale"), [(10, 5, 1), (90, 60, 2), (30, 100, 3)])
def test_a_silhouette_is_the_same_wherever_and_however_large_it_was(left, top, scale):
    mask = np.zeros((256, 256), np.uint8)
    mask[top : top + 40 * scale, left : left + 10 * scale] = 255
    assert cv2.boundingRect((centred(mask) > 127).astype(np.uint8)) == pytest.approx((24, 2, 16, 60), abs=1)


def test_rendered_walks_are_framed_like_real_masks():
    heights = np.array([0.85, 0.62, 0.3, 0.05, 0, -0.43, -0.85])
    joints = np.stack(np.broadcast_arrays([[-0.15, 0.15]], heights[:, None], 0), -1)
    films = rendered(Clip(np.stack([joints] * 2), cyclic=True), 2, np.random.default_rng(0))
    assert films.shape == (2, FRAMES, SIDE, SIDE)
    assert np.flatnonzero((films[0, 0] > 127).any(1))[[0, -1]] == pytest.approx((2, 61), abs=1)
