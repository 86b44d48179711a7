"""A model folder holds copies of the bundled weights of its day, which must be read as they were then."""

from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from emocore_plugins.posture.modality import PostureReader
from emocore_plugins.shared.embedding_head import Head

WEIGHTS = Path(__file__).with_name("weights_0_2_0")  # never write these again


def test_body():
    answer = Head(load_file(WEIGHTS / "body.safetensors")).read(np.sin(np.arange(768)) / 20)
    assert answer.scores == pytest.approx([0.01082, 0.00624, 0.00708, 0.55337, 0.00541, 0.01873, 0.39834], abs=1e-5)
    assert list(answer.dimensions.values()) == pytest.approx([6.62953, 6.617, 5.97884], abs=1e-4)


def test_posture():
    joints = np.arange(17)
    read = PostureReader(load_file(WEIGHTS / "posture.safetensors")).read(
        (30 * np.cos(3 * joints) + 12j * joints)[None]
    )
    assert read.scores[0] == pytest.approx([0.01182, 0.00313, 0.00303, 0.31284, 0.0066, 0.00984, 0.65273], abs=1e-5)
    assert read.dimensions[0] == pytest.approx([6.27091, 5.60625, 6.74161], abs=1e-4)
