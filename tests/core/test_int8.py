"""Convolutions in int8 with measured ranges, against the same networks in floats."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
from safetensors.numpy import load_file, save_file

from emocore import Pipeline
from emocore.geometry import Region, ious
from emocore.plugin import Frame
from emocore.runtime import onnx_runner
from emocore.runtime.crops import Crop
from emocore.runtime.ranges import Ranges
from emocore.runtime.resources import Resources
from emocore.scores import softmax
from emocore.training.ranges import write_ranges
from emocore_plugins.face import reader
from emocore_plugins.perception import bodies


@pytest.fixture(scope="module")
def faces(astronaut):
    regions = [Region(225 + shift, 120, 110 + 3 * shift, shift / 40) for shift in range(-8, 9)]
    return np.array([Crop(astronaut, region, 48, antialias=True, grey=True).pixels() for region in regions])


def scores(spec, faces):
    return softmax(Resources().network(spec)(faces)[0])


@pytest.mark.parametrize("spec", [reader.SPEC, bodies.SPEC], ids=["face", "detr"])
def test_the_ranges_belong_to_the_bundled_weights(spec):
    assert Ranges.read(spec.ranges).weights == tuple(map(Resources().store.digest, spec.weights))


def test_faces_are_read_much_as_in_floats(faces):
    difference = np.abs(scores(reader.SPEC, faces) - scores(replace(reader.SPEC, ranges=None), faces)).max()
    assert 0 < difference < 0.03


def test_a_face_is_read_alike_in_any_batch(faces):
    network = Resources().network(reader.SPEC)
    alone = np.concatenate([network(face[None])[0] for face in faces])
    assert np.allclose(alone, network(np.concatenate([faces, 255 - faces]))[0][: len(faces)], atol=1e-4)


@pytest.mark.parametrize("time_s", [None, 0.0])
def test_only_video_is_read_in_int8(astronaut, time_s):
    def features(int8):
        session = Pipeline("face", device="cpu", options={"face": {"int8": int8}}).session()
        return session.analyse([Frame(astronaut, "frame", time_s=time_s)]).readings[0]["face"].features

    assert np.array_equal(features(True), features(False)) == (time_s is None)


def test_people_are_found_much_as_in_floats(astronaut):
    picture = bodies.resized_for_detector(astronaut, 384)
    ours, theirs = (bodies.BodyDetector(Resources(), int8=one).detect([picture])[0][:1] for one in (True, False))
    assert 0.95 < ious(ours, theirs).item() < 1 and ours[0, 4] == pytest.approx(theirs[0, 4], abs=0.03)


def test_the_kernels_for_a_cpu_without_vnni_give_the_same_answers(faces, monkeypatch):
    usual = scores(reader.SPEC, faces)
    monkeypatch.setattr(onnx_runner, "sums_overflow", lambda: True)
    assert scores(reader.SPEC, faces) == pytest.approx(usual, abs=1e-5)


def test_overflow_is_tried_on_a_plain_product_of_integers():
    source = """<ir_version: 8, opset_import: ["" : 13]>
    product (uint8[16, 16] a, int8[16, 16] b) => (int32[16, 16] sums) { sums = MatMulInteger(a, b) }"""
    assert onnx.load(onnx_runner.INTEGER_PRODUCT) == onnx.parser.parse_model(source)


@pytest.fixture
def other_weights(tmp_path):
    """With activations far beyond the bundled ranges, and a norm that turns a channel over."""
    arrays = load_file(Resources().file("face"))
    arrays["trunk.1.weight"] *= 4
    arrays["trunk.4.2.weight"][0] *= -1
    save_file(arrays, tmp_path / "face.safetensors")
    return replace(reader.SPEC, weights=(tmp_path / "face.safetensors",))


def test_other_weights_stay_in_floats(other_weights):
    resources = Resources()
    assert resources.network(other_weights) is resources.network(replace(other_weights, ranges=None))


def test_ranges_can_be_measured_for_other_weights(other_weights, faces, tmp_path):
    spec = replace(other_weights, ranges=tmp_path / "ranges.json")
    write_ranges(spec, [faces], slice(None))
    ours, theirs = (Resources().network(one)(faces)[1] for one in (spec, replace(spec, ranges=None)))
    assert 0 < np.linalg.norm(ours - theirs) < 0.05 * np.linalg.norm(theirs)
