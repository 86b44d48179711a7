"""`emocore train --network`."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emocore import Pipeline, read_dataset, train
from emocore.errors import ModelError, UsageError
from emocore.trained.calibration import network_scaling
from emocore.trained.network import NetworkFile
from emocore.trained.space import LabelledRows, LabelSpace
from emocore.training.network_trainer import NetworkTrainer
from tests.training.toy_network import SwatchNet
from tests.training.toys import GREEN, RED, TOY, picture

IN_TORCH = TOY | {"device": "torch-cpu"}  # which spares each new model an export
NETWORK_FORMAT_1 = Path(__file__).with_name("network_format_1")  # never write this folder again


def trained(data, output, **settings):
    return train(data, output, **{"modalities": "swatch", "network": True} | TOY | settings)


def test_a_plugin_without_weights_answers_only_once_it_is_trained(folder, tmp_path):
    with pytest.raises(ModelError, match="no weights 'swatch'"):
        Pipeline("swatch", **TOY)(picture(RED))
    model = trained(folder, tmp_path / "model", network={"paper": True})
    assert "whole network" in model.card and model.description.training["design"]["width"] == 32
    with Pipeline(model=model.folder, **TOY) as pipeline:
        red, green, black = (pipeline(one).people[0] for one in (picture(RED), picture(GREEN), picture(RED) * 0))
    assert (red.emotion, green.emotion, black.modalities["swatch"].absent) == ("warm", "cool", "black")
    assert 0.6 < red.scores["warm"] < 0.99  # a handful of held-back examples give no certainty


def test_a_network_that_is_trained_again_gets_a_calibration_of_its_own(folder, tmp_path, monkeypatch):
    fitted, shifts = NetworkTrainer.fitted, iter((30.0, -30.0))

    def shifted(self, chosen):
        network, head = fitted(self, chosen)
        head.bias.data[0] += next(shifts)
        return network, head

    monkeypatch.setattr(NetworkTrainer, "fitted", shifted)
    with Pipeline(model=trained(folder, tmp_path / "model").folder, **IN_TORCH) as pipeline:
        assert [pipeline(picture(one)).people[0].emotion for one in (RED, GREEN)] == ["warm", "cool"]


def test_several_labels_ratings_and_a_validation_split(tmp_path, save, manifest):
    lines = ["file,labels,heat,split"]
    for seed in range(48):
        red, blue = seed % 2, seed // 2 % 2
        save(f"{seed}.png", picture((60 + 130 * red, 100, 60 + 130 * blue), seed=seed))
        heat, split = "" if seed == 5 else 100 * red, "val" if seed >= 40 else "train"
        lines.append(f"{seed}.png,{';'.join(['red'] * red + ['blue'] * blue)},{heat},{split}")
    model = trained(read_dataset(manifest(*lines), labels="labels", ratings=["heat"]), tmp_path / "model")
    assert (model.description.training["held_out"], model.description.training["figures"]["mAP"]["value"]) == (8, 1)
    values = Pipeline(model=model.folder, **IN_TORCH)(picture((190, 100, 60))).people[0].values
    assert values["red"] > 0.7 > 0.3 > values["blue"] and values["heat"] > 75


def test_a_stopped_training_continues_to_the_same_weights(folder, tmp_path, monkeypatch):
    whole, steps, varied = trained(folder, tmp_path / "whole", cache=False), [], SwatchNet.varied

    def counted(self, fixed, progress):
        steps.append(progress)
        if len(steps) == 70:
            raise KeyboardInterrupt
        return varied(self, fixed, progress)

    monkeypatch.setattr(SwatchNet, "varied", counted)
    with pytest.raises(KeyboardInterrupt):
        trained(folder, tmp_path / "resumed")
    assert trained(folder, tmp_path / "resumed").description.files == whole.description.files
    assert steps[70] > 0.5


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"modalities": "face"}, "face.architecture=NAME: emersk, group"),
        ({"modalities": "tint"}, "no network to train"),
        ({"modalities": "swatch,tint"}, "one modality"),
        ({"network": {"epoks": 3}}, "epoks"),
        ({"network": {"epochs": 0}}, "epochs"),
    ],
)
def test_wrong_usage_is_refused_before_anything_is_written(folder, tmp_path, settings, cause):
    with pytest.raises(UsageError, match=cause):
        trained(folder, tmp_path / "model", **settings)
    assert not (tmp_path / "model").exists()


def test_a_network_of_format_1_answers_as_it_did():
    person = Pipeline(model=NETWORK_FORMAT_1, **IN_TORCH)(np.full((32, 32, 3), (140, 115, 60), np.uint8)).people[0]
    assert person.scores["warm"] == pytest.approx(0.47095, abs=1e-4)


def test_a_newer_network_file_is_refused(tmp_path):
    content = (NETWORK_FORMAT_1 / "backbones" / "swatch" / "swatch.safetensors").read_bytes()
    (tmp_path / "newer").write_bytes(content.replace(rb"format\": 1", rb"format\": 2"))
    with pytest.raises(ModelError, match="newer emocore"):
        NetworkFile.read(tmp_path / "newer")


@given(st.integers(0, 99), st.booleans(), st.floats(0.01, 100))
@settings(derandomize=True, max_examples=12, deadline=None)
def test_calibration_recovers_chances_from_outputs_of_any_scale(seed, multiple, scale):
    rng, space = np.random.default_rng(seed), LabelSpace(classes=("a", "b", "c"), multiple=multiple)
    logits = 1.5 * rng.normal(size=(3000, 3)) + (1, 0, -1)
    chances = space.targets_of(logits)
    truth = rng.random(chances.shape) < chances if multiple else rng.multinomial(1, chances)
    outputs = scale * (logits + rng.normal(size=3))
    slopes, offsets = network_scaling(
        outputs, LabelledRows(space, truth * 1.0, np.ones(3000), np.zeros(3000)), truth.mean(0)
    )
    assert np.abs(space.targets_of(outputs * slopes + offsets) - chances).mean() < 0.025
