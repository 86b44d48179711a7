"""Choosing a device, with stand-ins for the hardware; and the GPU code on torch's `meta` device."""

import logging
import pkgutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.fx.experimental import _config
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from emocore.datasets.cache import Cache
from emocore.errors import UsageError
from emocore.geometry import Region
from emocore.models.registry import registry
from emocore.runtime import device, torch_runner
from emocore.runtime.crops import Crop, Resized
from emocore.runtime.device import resolve_device
from emocore.runtime.resources import Resources
from emocore.runtime.tflite_graph import TfliteGraph
from emocore.runtime.torch_runner import TorchRunner, tensor_of
from emocore.trained.space import LabelledRows, LabelSpace
from emocore.training.graphs import shapes_of
from emocore.training.network_trainer import NetworkBuilder, NetworkTrainer
from tests.papers.test_architectures import MODALITIES

META = torch.device("meta")


class LikeAGpu(TorchDispatchMode):
    """`meta` computes nothing. With this it refuses tensors that were left on the CPU, and every value reads as 1."""

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        name, kwargs = operator.overloadpacket.__name__, kwargs or {}
        tensors = [one for one in tree_leaves((args, kwargs)) if isinstance(one, torch.Tensor)]
        if name in ("to", "item", "is_nonzero"):  # they arrive whole in inference mode
            with self:
                return operator.decompose(*args, **kwargs)
        if name == "_local_scalar_dense" and args[0].is_meta:
            return torch.ones((), dtype=args[0].dtype).item()
        if name == "_to_copy" and args[0].is_meta and kwargs.get("device") == torch.device("cpu"):
            return torch.ones(args[0].shape, dtype=kwargs.get("dtype") or args[0].dtype)
        may_mix = name in ("copy_", "_has_compatible_shallow_copy_type") or (
            name.startswith("index") and args[0].is_meta
        )
        assert may_mix or len({one.device for one in tensors if one.ndim}) < 2, f"{name} mixes devices"
        return operator(*args, **kwargs)


@pytest.fixture
def gpu():
    with _config.patch(meta_nonzero_assume_all_nonzero=True), LikeAGpu():
        yield


@pytest.fixture
def driver(monkeypatch, tmp_path, caplog):
    """An NVIDIA driver and two cards. It gives the names of the cards that fail."""
    failing, ones = set(), torch.ones

    def on_card(*shape, device):
        if device in failing:
            raise RuntimeError("CUDA error: no kernel image is available\nCompile with TORCH_USE_CUDA_DSA")
        return ones(*shape)

    monkeypatch.setattr(device, "_has_nvidia_driver", lambda: True)
    monkeypatch.setattr(device, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(device, "_best_device", device._best_device.__wrapped__)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch, "ones", on_card)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    caplog.set_level(logging.INFO)
    return failing


def test_auto_takes_the_first_card_that_works(driver, caplog):
    assert resolve_device("auto") == "cuda"
    driver.add("cuda:0")
    assert (resolve_device("auto"), caplog.messages) == ("cuda:1", [])
    driver.add("cuda:1")
    assert resolve_device("auto") == "cpu"
    assert caplog.messages == [
        "The CPU is used, since torch cannot run on the GPU: CUDA error: no kernel image is available"
    ]
    with pytest.raises(UsageError, match="no kernel image"):
        resolve_device("cuda:1")


def test_a_base_install_says_once_how_to_use_the_gpu(driver, caplog, monkeypatch):
    monkeypatch.setattr(device, "has_torch", lambda: False)
    assert [resolve_device("auto") for _ in range(2)] == ["cpu", "cpu"]
    assert len(caplog.messages) == 1 and '".[torch]"' in caplog.messages[0]


def test_a_torch_without_cuda_is_named(driver, caplog, monkeypatch):
    monkeypatch.setattr(torch.version, "cuda", None)
    assert resolve_device("auto") == "cpu" and "This torch has no CUDA" in caplog.text


def test_auto_is_the_cpu_on_a_mac(driver, monkeypatch):
    monkeypatch.setattr(device, "_has_nvidia_driver", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert (resolve_device("auto"), resolve_device("mps")) == ("cpu", "mps")


def test_threads_take_turns_on_mps_and_its_lack_of_memory_shrinks_the_batch(monkeypatch):
    class Small(torch.nn.Module):
        def forward(self, rows):
            assert torch_runner._MPS_TURN.locked()
            if len(rows) > 3:
                raise RuntimeError("MPS backend out of memory (MPS allocated: 9.01 GB)")
            return (rows * 2,)

    monkeypatch.setattr(torch_runner, "torch_name", lambda _: "cpu")
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(lambda _: TorchRunner(Small(), "mps")([np.arange(9.0)])[0].tolist(), range(2)))
    assert answers == [list(range(0, 18, 2))] * 2


def test_another_error_is_not_taken_for_a_lack_of_memory():
    with pytest.raises(RuntimeError, match="shapes cannot be multiplied"):
        TorchRunner(torch.nn.Linear(2, 2), "torch-cpu")([np.zeros((4, 3))])


def test_the_stand_in_refuses_what_was_left_on_the_cpu(gpu):
    with pytest.raises(AssertionError, match="mixes devices"):
        torch.conv2d(torch.ones(1, 1, 3, 3, device=META), torch.ones(1, 1, 3, 3))


@pytest.mark.parametrize("spec", [one.spec for one in shapes_of() if one.is_current], ids=lambda spec: spec.weights[0])
def test_each_network_keeps_to_its_device(spec, request):
    runner = TorchRunner(pkgutil.resolve_name(spec.builder)(*Resources().files_of(spec)), "meta")
    request.getfixturevalue("gpu")
    assert {len(output) for output in runner([np.zeros((2, *one.shape), one.dtype) for one in spec.inputs])} == {2}


@pytest.mark.parametrize("name", [name for name, entry in registry().models.items() if entry.source.wheel])
def test_each_translated_graph_keeps_to_its_device(name, gpu):
    path = Resources().file(name)
    side = {"blazepose": 256, "iris": 64}.get(name, 192)
    outputs = TfliteGraph(path, (0, 1)).to(META)(torch.zeros(2, side, side, 3, device=META))
    assert {(output.device, len(output)) for output in outputs} == {(META, 2)}


@pytest.mark.parametrize("grey", [False, True])
def test_cropping_keeps_to_its_device(astronaut, no_people, grey, gpu):
    crop = Crop(astronaut, Region(200, 120, 300, 0.3), 32, grey=grey)
    cuts = [crop, replace(crop, mirrored=True), replace(crop, image=no_people, antialias=True, window=np.s_[:90, :90])]
    cuts += [Resized(astronaut, 32, 32, method, grey=grey) for method in ("linear", "area", "bicubic")]
    pictures = tensor_of(cuts, META)
    assert (pictures.device, pictures.shape) == (META, (6, 32, 32) if grey else (6, 32, 32, 3))


@pytest.mark.parametrize("modality", MODALITIES)
def test_a_training_step_keeps_to_its_device(modality, tmp_path, gpu):
    space = LabelSpace(classes=("a", "b"), ratings={"x": {"low": 1, "high": 10, "mean": 5, "spread": 3}})
    labelled = LabelledRows(space, np.array([[1, 0, 4.0], [0, 1, np.nan]]), np.ones(2), np.zeros(2))
    inputs = [np.ones((2, *one.shape), one.dtype) for one in modality.inputs]
    builder = NetworkBuilder(modality, {"epochs": 1, "batch_size": 2}, resources := Resources())
    trainer = NetworkTrainer(builder, inputs, labelled, 0, Cache(tmp_path))
    resources.device = "meta"
    network, head = trainer.fitted(np.ones(2, bool))
    learning = [weight for weight in (*network.parameters(), *head.parameters()) if weight.requires_grad]
    assert {weight.grad.device for weight in learning} == {META}
    assert trainer.outputs(network, head, np.ones(2, bool)).shape == (2, 3)
