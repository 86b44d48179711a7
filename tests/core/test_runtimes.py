"""The GPU code path, run on torch's CPU device, against the default path."""

import pickle
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from emocore import Pipeline
from emocore.errors import UsageError
from emocore.geometry import Region
from emocore.runtime.crops import Crop, Resized, array_of
from emocore.runtime.device import resolve_device, torch_name
from emocore.runtime.resources import Resources
from emocore.runtime.torch_runner import TorchRunner, tensor_of
from emocore_plugins.perception.blazepose import PoseFitter
from emocore_plugins.perception.bodies import BodyDetector
from emocore_plugins.shared.facemesh import MeshFitter

DEVICES = ["torch-cpu", *["cuda"] * torch.cuda.is_available(), *["mps"] * torch.backends.mps.is_available()]


@pytest.mark.parametrize(("name", "side"), [("blazeface", 192), ("face-mesh", 192), ("blazepose", 256)])
def test_a_translated_graph_equals_litert(astronaut, name, side):
    images = np.stack([cv2.resize(part, (side, side)) for part in (astronaut, astronaut[40:210, 140:310])])
    expected, translated = (Resources(device=device).tflite(name)(images) for device in ("cpu", "torch-cpu"))
    for ours, theirs in zip(translated, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3 * max(np.abs(theirs).max(), 1))


@pytest.mark.parametrize(("device", "half_on"), [*((device, "cuda") for device in DEVICES), ("torch-cpu", "cpu")])
def test_every_device_gives_the_same_person(astronaut, default_pipeline, device, half_on, monkeypatch):
    monkeypatch.setattr(TorchRunner, "half_precision_on", half_on)
    with Pipeline(device=device) as pipeline:
        (ours,), (theirs,) = pipeline(astronaut).people, default_pipeline(astronaut).people
    assert ours.emotion == theirs.emotion
    assert ours.box == pytest.approx(theirs.box, abs=3)
    assert ours.scores == pytest.approx(theirs.scores, abs=0.02)
    assert ours.categories == pytest.approx(theirs.categories, abs=0.05)


@pytest.mark.parametrize("device", DEVICES)
@given(st.data())
@settings(derandomize=True, max_examples=25, deadline=None)
def test_cuts_on_a_device_equal_those_on_the_cpu(astronaut, no_people, device, data):
    regions = st.builds(Region, st.floats(-50, 500), st.floats(-50, 450), st.floats(10, 700), st.floats(-3, 3))
    images = st.sampled_from([astronaut, no_people])
    windows = st.sampled_from([None, np.s_[40:300, 90:200], np.s_[:900, -200:900]])
    shared = {"grey": st.just(data.draw(st.booleans())), "mirrored": st.booleans()}
    crops = st.builds(Crop, images, regions, st.just(32), st.booleans(), st.booleans(), windows, **shared)
    methods = st.sampled_from(["linear", "area", "bicubic"])
    resized = st.builds(Resized, images, st.just(32), st.just(32), methods, **shared)
    cuts = data.draw(st.lists(crops | resized, min_size=1, max_size=4))
    cuts += cuts[::2]  # rows may share one
    assert np.array_equal(array_of(cuts), [cut.pixels() for cut in cuts])
    assert np.abs(tensor_of(cuts, torch.device(torch_name(device))).cpu().numpy() - array_of(cuts)).mean() < 0.6


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("size", [(48, 48), (224, 133), (700, 600)])
def test_areas_are_averaged_on_a_device_as_on_the_cpu(astronaut, device, size):
    cuts = [Resized(astronaut, *size, "area")]
    assert np.abs(tensor_of(cuts, torch.device(torch_name(device))).cpu().numpy() - array_of(cuts)).max() <= 1


def rows_per_call(monkeypatch, kind, method):
    sizes, real = [], getattr(kind, method)
    monkeypatch.setattr(kind, method, lambda self, *given: sizes.append(len(given[0])) or real(self, *given))
    return sizes


@pytest.mark.parametrize("device", DEVICES)
def test_faces_are_followed_in_batches_with_the_same_answers(astronaut, write_video, tmp_path, device, monkeypatch):
    clip = write_video(tmp_path / "clip.mp4", [np.roll(astronaut, 5 * max(at - 12, 0), 1) for at in range(24)])
    theirs = [result.people[0] for result in Pipeline("face", device="cpu").stream(clip)]
    sizes = rows_per_call(monkeypatch, MeshFitter, "fit")
    ours = [result.people[0] for result in Pipeline("face", device=device, batch_size=24).stream(clip)]
    assert max(sizes) > 8
    assert np.allclose([one.face_box for one in ours], [one.face_box for one in theirs], atol=3)
    assert [one.scores["happy"] for one in ours] == pytest.approx([one.scores["happy"] for one in theirs], abs=0.02)


@pytest.mark.parametrize("device", DEVICES)
def test_bodies_and_poses_are_followed_in_batches_with_the_same_answers(
    astronaut, write_video, tmp_path, device, monkeypatch
):
    clip = write_video(tmp_path / "clip.mp4", [np.roll(astronaut, 3 * max(at - 6, 0), 1) for at in range(16)])
    options = {"bodies": {"latest_s": 0.2, "size": 256}}

    def poses(**settings):
        analyses = Pipeline("posture", options=options, **settings).analyse([clip])
        return np.array([pose.points[:13, :2] for one in analyses for pose in one.batch.cues["pose"]])

    on_cpu, singly = poses(device="cpu", batch_size=1), poses(device=device, batch_size=1)
    detected, fitted = rows_per_call(monkeypatch, BodyDetector, "detect"), rows_per_call(monkeypatch, PoseFitter, "fit")
    batched = poses(device=device, batch_size=16)
    assert max(detected) > 2 and max(fitted) > 2  # one at a time, without guessing
    # A GPU works in half precision, and its sums depend on the size of the batch.
    between_batches, between_devices = (0.01, 0.5) if device == "torch-cpu" else (2, 2)
    assert len(batched) == 16 and np.abs(batched - singly).mean() < between_batches
    # Each pose aims the next, which magnifies the devices' rounding, so only the first says how well they agree.
    assert np.abs(batched[0] - on_cpu[0]).mean() < between_devices


@pytest.mark.parametrize("device", DEVICES)
def test_photos_of_several_shapes_are_searched_together(astronaut, no_people, tmp_path, device, monkeypatch):
    for name, photo in enumerate([astronaut, no_people, astronaut[:400], astronaut[:, ::-1]]):
        Image.fromarray(photo).save(tmp_path / f"{name}.png")
    theirs = [[one.box for one in result.people] for result in Pipeline("posture", device="cpu").run(tmp_path)]
    sizes = rows_per_call(monkeypatch, BodyDetector, "detect")
    ours = [[one.box for one in result.people] for result in Pipeline("posture", device=device).run(tmp_path)]
    assert sizes == [4] and list(map(len, ours)) == [1, 0, 1, 1]
    assert np.allclose(list(chain(*ours)), list(chain(*theirs)), atol=3)


def test_a_pruned_graph_gives_the_same_outputs(astronaut):
    crops, resources = [Resized(astronaut, 256, 256)], Resources()
    whole, (heat, presence) = resources.tflite("blazepose")(crops), resources.tflite("blazepose", outputs=(3, 1))(crops)
    assert np.array_equal(heat, whole[3]) and np.array_equal(presence, whole[1])


def test_a_mask_that_is_first_read_later_shows_its_own_frame(astronaut):
    pipeline, buffer, boxes = Pipeline("posture", device="cpu"), astronaut.copy(), [[20, 15, 365, 512]]
    early, late = (pipeline.inspect(image, boxes=boxes).batch.cues["pose"][0] for image in (astronaut, buffer))
    buffer[:] = 0
    assert early.silhouette.any() and np.array_equal(pickle.loads(pickle.dumps(late)).silhouette, early.silhouette)


def test_running_out_of_memory_shrinks_the_batch():
    class Greedy(torch.nn.Module):
        def forward(self, rows):
            if len(rows) > 3:
                raise torch.OutOfMemoryError
            return (rows * 2,)

    assert TorchRunner(Greedy(), "torch-cpu")([np.arange(13)])[0].tolist() == list(range(0, 26, 2))


def test_a_missing_device_is_refused():
    with pytest.raises(UsageError, match="not available"):
        resolve_device("cuda:99")


def test_a_mirrored_cut_is_flipped_and_not_cut_again(astronaut, monkeypatch):
    crop, twin = (Crop(astronaut, Region(200, 120, 100), 32, window=np.s_[:300, :300]) for _ in range(2))
    other, sampled, real = Crop(astronaut.copy(), Region(200, 120, 100), 32), [], Crop._sampled
    monkeypatch.setattr(Crop, "_sampled", lambda self: sampled.append(self) or real(self))
    plain, mirrored, *_ = array_of([crop, replace(crop, mirrored=True), twin, other])
    assert sampled == [crop, other] and crop != other
    assert np.array_equal(mirrored, plain[:, ::-1])


def test_the_graph_for_masks_is_loaded_only_when_one_is_read(astronaut):
    with Pipeline("posture", device="cpu").load() as pipeline:
        masking = pipeline.resources.tflite("blazepose", preload=False)
        (pose,) = pipeline.inspect(astronaut, boxes=[[20, 15, 365, 512]]).batch.cues["pose"]
        assert masking._runner is None
        assert pose.silhouette.any() and masking._runner is not None
