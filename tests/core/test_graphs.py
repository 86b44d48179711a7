"""The graphs without weights, against the torch networks that they stand for."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import emocore_plugins
from emocore.errors import ModelError
from emocore.models.store import ModelStore
from emocore.runtime.network import NetworkInput, NetworkSpec
from emocore.runtime.preparing import fitting_graph
from emocore.runtime.resources import Resources
from emocore.training.graphs import shape_of, shapes_of

SHAPES = shapes_of()
BUILDER = """
import torch
from safetensors.torch import load_file

class Scaler(torch.nn.Module):
    def __init__(self, weights):
        super().__init__()
        stored = load_file(weights)
        self.matrix, self.shift = torch.nn.Parameter({matrix}), torch.nn.Parameter(stored["bias"])

    def forward(self, rows):
        return (rows @ self.matrix {sign} self.shift,)
"""


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.path.stem)
def test_each_graph_is_in_step_with_its_torch_network(shape):
    assert shape.fault() is None, "Run `python -m emocore.training.graphs`."


def test_the_graphs_hold_no_weights_and_no_paths_and_are_all_in_use():
    paths = set(Path(emocore_plugins.__file__).parent.rglob("*.onnx"))
    assert paths == {shape.path for shape in SHAPES}
    assert all(path.stat().st_size < 300_000 and b".py" not in path.read_bytes() for path in paths)


def test_the_face_network_of_0_2_0_has_a_graph():
    spec = next(shape.spec for shape in SHAPES if shape.spec.weights == ("face",))
    assert fitting_graph(spec, [ModelStore().file("face-base")])


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Writes a third party's network and its weights, and gives its spec."""

    def write(matrix='stored["weight"].float()', sign="+", width=3, fill=0.0):
        (tmp_path / "scaler.py").write_text(BUILDER.format(matrix=matrix, sign=sign))
        sys.modules.pop("scaler", None)
        arrays = {"weight": np.full((2, width), fill, np.float16), "bias": np.full(width, fill, np.float32)}
        save_file(arrays, tmp_path / "toy.safetensors")
        return NetworkSpec("scaler:Scaler", (tmp_path / "toy.safetensors",), (NetworkInput((2,)),))

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    yield write
    sys.modules.pop("scaler", None)


def test_retrained_weights_fill_the_same_graph_without_torch(toy, tmp_path):
    shape_of(toy()).write()
    spec = toy(fill=2)
    (tmp_path / "scaler.py").write_text("raise ImportError")
    (answer,) = Resources(ModelStore(tmp_path / "models")).network(spec)(np.array([[1, 3]], np.uint8))
    assert answer.tolist() == [[10, 10, 10]]


def test_a_graph_is_not_used_for_another_shape_revision_or_design(toy):
    shape_of(spec := toy()).write()
    assert fitting_graph(spec, spec.weights)
    assert not any(
        fitting_graph(replace(spec, **change), spec.weights) for change in ({"revision": 2}, {"design": "b"})
    )
    assert not fitting_graph(toy(width=4), spec.weights)


def test_a_changed_definition_is_noticed(toy):
    shape_of(toy()).write()
    assert shape_of(toy()).fault() is None
    assert shape_of(toy(sign="-")).fault() == "it gives other answers than torch"


def test_weights_that_a_builder_alters_are_never_shipped_in_a_graph(toy):
    with pytest.raises(ModelError, match="in no file as it is"):
        shape_of(toy(matrix='2 * stored["weight"].float()', width=3000)).write()
    shape_of(spec := toy(matrix='2 * stored["weight"].float()')).write()
    assert shape_of(spec).fault()
