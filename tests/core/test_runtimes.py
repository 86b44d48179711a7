"""The GPU code path, run on torch's CPU device, against the default path."""

import cv2
import numpy as np
import pytest
import torch

from emocore import Pipeline
from emocore.errors import UsageError
from emocore.runtime.device import resolve_device
from emocore.runtime.resources import Resources
from emocore.runtime.torch_runner import TorchRunner

DEVICES = ["torch-cpu", *["cuda"] * torch.cuda.is_available(), *["mps"] * torch.backends.mps.is_available()]


@pytest.mark.parametrize(("name", "side"), [("blazeface", 192), ("face-mesh", 192), ("blazepose", 256)])
def test_a_translated_graph_equals_litert(astronaut, name, side):
    images = np.stack([cv2.resize(part, (side, side)) for part in (astronaut, astronaut[40:210, 140:310])])
    expected, translated = (Resources(device=device).tflite(name)(images) for device in ("cpu", "torch-cpu"))
    for ours, theirs in zip(translated, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3 * max(np.abs(theirs).max(), 1))


@pytest.mark.parametrize("device", DEVICES)
def test_every_device_gives_the_same_person(astronaut, default_pipeline, device):
    with Pipeline(device=device) as pipeline:
        (ours,), (theirs,) = pipeline(astronaut).people, default_pipeline(astronaut).people
    assert ours.emotion == theirs.emotion
    assert ours.box == pytest.approx(theirs.box, abs=3)
    assert ours.scores == pytest.approx(theirs.scores, abs=0.02)
    assert ours.categories == pytest.approx(theirs.categories, abs=0.05)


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
