import pickle
import pkgutil
from pathlib import Path

import numpy as np
import pytest

from emocore.datasets.cache import Cache, fingerprint
from emocore.plugin import Evidence, Resources
from emocore.training.features import Extractor
from emocore.training.recipes import RecipeRun, code_digest
from emocore_plugins.perception.blazepose import PoseFitter


@pytest.fixture
def run(tmp_path):
    return RecipeRun(tmp_path, Cache(tmp_path / "cache"), Resources())


def test_a_result_is_computed_once_for_each_key(run):
    counts = iter(range(9))
    assert [run.cache.remembered(lambda: next(counts), "count", key) for key in "aba"] == [0, 1, 0]


def test_an_entry_opens_wherever_its_class_was_defined_and_builds_nothing_else(run):
    key, written = fingerprint("entry"), pickle.dumps(Evidence(features=np.ones(2)), 3)  # it names modules in lines
    run.cache.path(key).write_bytes(written.replace(Evidence.__module__.encode(), b"emocore.evidence"))  # as in 0.2.0
    assert run.cache.get(key).features.tolist() == [1, 1]
    run.cache.path(key).write_bytes(pickle.dumps(Path("other")))
    assert run.cache.get(key) is None


def test_a_cached_pose_gets_its_mask_only_when_that_is_read(run, astronaut, monkeypatch):
    def pose():
        return pipeline.inspect(astronaut, boxes=[[20, 15, 365, 512]]).batch.cues["pose"][0]

    pipeline = run.caching_pipeline("posture")

    with monkeypatch.context() as unmasked:
        unmasked.setattr(PoseFitter, "_silhouette", lambda *_: pytest.fail("a mask was computed"))
        points = pose().points
    mask = pose().silhouette
    monkeypatch.setattr(PoseFitter, "fit", None)
    assert mask.any() and np.array_equal(pose().silhouette, mask) and np.array_equal(pose().points, points)


def test_features_are_first_sought_with_the_quick_options_of_the_providers(run):
    with run.pipeline("face") as pipeline:
        extractor = Extractor(pipeline, None)
        zooms = [one._assembly.providers["faces"].options.most_zoom for one in (extractor._glance, extractor._thorough)]
    assert zooms[0] < zooms[1]


def test_a_change_to_code_that_plugins_share_makes_new_keys(tmp_path, monkeypatch):
    for name, code in {
        "own/reader": "from kit.shared.used import f\nclass Reader: ...",
        "shared/used": "def f(): ...",
    }.items():
        (path := tmp_path / "kit" / f"{name}.py").parent.mkdir(parents=True)
        path.write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    reader = pkgutil.resolve_name("kit.own.reader:Reader")()
    before = code_digest(reader)
    path.with_name("unused.py").write_text("def g(): ...")
    assert code_digest(reader) == before
    path.write_text("def f(): return 1")
    assert code_digest(reader) != before
