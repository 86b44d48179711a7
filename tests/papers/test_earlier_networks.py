"""Stored models hold network files with EMOTIC's labels alone, which must be read as they were."""

from pathlib import Path

import numpy as np
import pytest

from emocore.models.store import ModelStore
from emocore.plugin import Resources
from emocore.runtime.preparing import fitting_graph
from emocore_plugins.mcaer.modality import McaerModality
from emocore_plugins.posture.emersk import EmerskPosture

WEIGHTS = Path(__file__).with_name("weights_0_2_0")  # never write these again


def pattern(kind):
    waves = 127 + 120 * np.sin(np.arange(np.prod(kind.shape)) / 7).reshape(kind.shape)
    return waves.astype(np.uint8) if kind.dtype == "uint8" else np.full(kind.shape, 0.5, np.float32)


@pytest.mark.parametrize(
    ("kind", "categories", "dimensions"),
    [
        (McaerModality, [0.03359, 0.00501, 0.01218, 0.19764], [6.7443, 6.9469, 7.3742]),
        (EmerskPosture, [0.02543, 0.00288, 0.00355, 0.05802], [5.8895, 7.8226, 10]),
    ],
)
def test_they_keep_their_answers_and_need_no_torch(kind, categories, dimensions):
    resources = Resources(ModelStore().preferring({kind.weights: WEIGHTS / f"{kind.weights}.safetensors"}))
    modality = kind(kind.Options(), resources)
    (answer,), (spec,) = modality.read([[*map(pattern, kind.inputs)]]), resources.specs.values()
    assert (answer.scores, modality.weight) == (None, 0.5)
    assert answer.categories[:4] == pytest.approx(categories, abs=1e-4)
    assert list(answer.dimensions.values()) == pytest.approx(dimensions, abs=1e-3)
    assert fitting_graph(spec, resources.files_of(spec))
