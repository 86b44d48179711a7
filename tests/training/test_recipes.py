"""`emocore train --recipe`."""

import pytest

from emocore import Pipeline
from emocore.errors import UsageError
from emocore.models.registry import registry
from emocore.models.store import ModelStore
from emocore.training.recipes import recipe_named
from tests.training import made_up


@pytest.mark.parametrize("name", [name for name, entry in registry().models.items() if entry.source.bundled])
def test_all_bundled_weights_have_a_recipe(name):
    assert callable(recipe_named(name, ModelStore()))
    assert registry().model(name).recipe == f"emocore train --recipe {name} DATA -o MODEL"


def test_a_recipes_weights_take_the_place_of_the_bundled_ones(emocore, tmp_path):
    made_up.write_fer(data := tmp_path / "data")
    outcome = emocore("train", "--recipe", "face-group", data, "-o", tmp_path / "model", "--design", "epochs=20")
    assert outcome.returncode == 0, outcome.stderr

    def mood(**model):
        settings = {"options": {"face": {"architecture": "group"}}, "face_crops": True, "device": "torch-cpu"}
        return Pipeline("face", **settings, **model)(made_up.face_crop()).people[0].modalities["face"].emotion

    assert (mood(), mood(model=tmp_path / "model")) == ("positive", "negative")
    whole = Pipeline(model=tmp_path / "model", options={"face": {"architecture": "group"}})
    assert whole.assembly.modalities.keys() == Pipeline().assembly.modalities.keys()
    with pytest.raises(UsageError, match="none of the weights"):
        Pipeline(model=tmp_path / "model")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fase"], "face"),
        (["gait"], "skeletons"),
        (["face", "--modality", "face"], "A recipe fixes"),
        (["gait", "--design", "epochs=3"], "no design"),
        (["face", "--design", "epoch=3"], "design.epochs"),
        (["face", "--design", "epochs"], "--design takes"),
    ],
)
def test_wrong_usage(emocore, tmp_path, arguments, cause):
    outcome = emocore("train", tmp_path, "-o", tmp_path / "model", "--recipe", *arguments)
    assert (outcome.returncode, cause in outcome.stderr, "Traceback" in outcome.stderr) == (2, True, False)
