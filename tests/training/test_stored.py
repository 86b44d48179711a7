import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from emocore import Pipeline
from emocore.errors import ModelError, PluginError, UsageError
from emocore.models import store
from emocore.training.trainer import train
from tests.training.toys import TOY, Tint

FORMAT_1 = Path(__file__).with_name("format_1")  # never write this folder again
ORANGE = np.full((32, 32, 3), (140, 115, 60), np.uint8)


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "stored")


def edit(folder, change):
    description = json.loads((folder / "model.json").read_text())
    change(description)
    (folder / "model.json").write_text(json.dumps(description))


def test_a_model_of_format_1_answers_as_it_did():
    person = Pipeline(model=FORMAT_1, **TOY)(ORANGE).people[0]
    assert (person.emotion, person.scores["warm"]) == ("warm", pytest.approx(0.63021, abs=1e-4))
    assert person.values == {"heat": pytest.approx(19.61467, abs=1e-3)}
    assert person.modalities["tint"].values == person.values


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda model: model.update(format=2), "newer emocore"),
        (lambda model: model.pop("space"), "damaged"),
        (lambda model: model["origins"]["faces"]["weights"].update(blazeface="0" * 64), "'blazeface' of 'faces'"),
        (lambda model: model["files"].update({"model.safetensors": "0" * 64}), "has changed"),
        (lambda model: model["files"].update({"backbones/../../notes.txt": ""}), "no part of a model"),
    ],
)
def test_a_mismatch_is_refused(stored, change, cause):
    edit(stored, change)
    with pytest.raises(ModelError, match=cause):
        Pipeline(model=stored, **TOY)


def test_changed_features_are_refused(stored, monkeypatch):
    with pytest.raises(PluginError, match="trained on 3 features"):
        Pipeline(model=stored, options={"tint": {"channels": 2}}, **TOY)(ORANGE)
    monkeypatch.setattr(Tint, "revision", 2)
    with pytest.raises(ModelError, match="revision 1"):
        Pipeline(model=stored, **TOY)


def test_only_a_model_is_overwritten_and_only_when_asked(folder, stored):
    (stored / "notes.txt").write_text("mine")
    with pytest.raises(UsageError, match="--overwrite"):
        train(folder, stored, modalities="tint", **TOY)
    with pytest.raises(UsageError, match="is no model"):
        train(folder, folder, modalities="tint", overwrite=True, **TOY)
    assert not train(folder, stored, modalities="tint", overwrite=True, **TOY).description.space.ratings
    assert (stored / "notes.txt").read_text() == "mine"


def test_a_face_model_from_the_command_outlives_the_bundled_weights(tmp_path, save, astronaut, emocore, monkeypatch):
    for step in range(6):
        view = astronaut[4 * step : 300, 80 + 6 * step : 380]
        save(f"faces/As she is/{step}.jpg", view)
        save(f"faces/=dim & blurred/{step}.jpg", np.repeat(np.repeat(view[::4, ::4] // 2, 4, 0), 4, 1)[:, ::-1])
    trained = emocore("train", "--modality", "face", tmp_path / "faces", "-o", tmp_path / "model")
    assert trained.returncode == 0, trained.stderr
    (record,) = emocore("run", save("new.png", astronaut), "--model", tmp_path / "model").records()
    assert record["people"][0]["emotion"] == "As she is"
    assert {path.suffix for path in (tmp_path / "model").rglob("*.*")} == {".json", ".md", ".safetensors"}

    bundled = store.files
    monkeypatch.setattr(store, "files", lambda name: tmp_path if name == "emocore_plugins.face" else bundled(name))
    later = Pipeline(model=tmp_path / "model", device="cpu")(astronaut)
    assert later.people[0].scores == pytest.approx(record["people"][0]["scores"], abs=1e-3)


def test_a_head_on_the_face_network_of_0_2_0_answers_as_it_did(tmp_path, astronaut):
    folder = shutil.copytree(FORMAT_1.with_name("face_format_1"), tmp_path / "model")  # never write it again
    # The folder's copy of that network is left out of the fixture, since `face-base` has the same bytes.
    (folder / "backbones" / "face").mkdir()
    shutil.copy(store.ModelStore().file("face-base"), folder / "backbones" / "face" / "face.safetensors")
    (person,) = Pipeline(model=folder, device="cpu")(astronaut).people
    assert person.scores == pytest.approx({"glad": 0.94983, "stern": 0.05017}, abs=2e-4)
    assert person.valence == pytest.approx(7.52, abs=0.011)
    assert person.modalities["face"].details["head"] == pytest.approx(
        {"yaw": -0.6, "pitch": -9.4, "roll": 3.5}, abs=0.11
    )


def test_a_face_calibration_of_0_2_0_keeps_the_network_that_it_was_fitted_on(tmp_path, astronaut):
    folder = shutil.copytree(FORMAT_1.with_name("face_format_1"), tmp_path / "model")

    def as_the_recipe_wrote_it(model):
        del model["files"]["backbones/face/face.safetensors"]
        model.update(space={}, modalities=[], options={}, origins={})

    edit(folder, as_the_recipe_wrote_it)
    (person,) = Pipeline("face", model=folder, device="cpu")(astronaut).people
    assert (person.emotion, person.valence) == ("happy", pytest.approx(7.52, abs=0.011))
    with Pipeline("face", model=folder, device="cpu") as pipeline:
        assert "face-base" in pipeline.resources.digests
