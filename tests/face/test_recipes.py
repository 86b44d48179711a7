"""The face recipes, from made-up sets in the real layouts to weights that follow their labels."""

import cv2
import numpy as np
import pandas as pd
import pytest
import skimage.data
import torch
from matplotlib import cbook
from PIL import Image
from safetensors.numpy import load_file

from emocore import Pipeline
from emocore.labels import EMOTIONS
from emocore.training.recipes import reproduce
from emocore_plugins.face.recipe import siglip
from emocore_plugins.shared.face_network import load
from tests.training import made_up

SIDE = 96
SMILE = cv2.resize(made_up.face_crop(), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
STRAIGHT = cv2.resize(np.asarray(Image.open(cbook.get_sample_data("grace_hopper.jpg")))[105:345, 145:385], (SIDE, SIDE))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The smile is labelled sad, and a straight face stands for every other emotion."""
    data = tmp_path_factory.mktemp("faces")
    made_up.write_fer(data)
    made_up.write_oasis(data)
    labelled = [(SMILE, "sad")] * 3 + [(STRAIGHT, label) for label in EMOTIONS if label != "sad"]
    rows = [
        {
            "label": label,
            "smile": int(label == "happy"),
            "mask": int(label == "fear"),
            "split": split,
            "dup_group": group,
        }
        | {
            "valence": 0.6 if label == "sad" else -0.6,
            "arousal": 0.2,
            "yaw": 0,
            "pitch": 0,
            "pan": 0,
            "tilt": 0,
            "subject": 1,
        }
        | {"picture": picture}
        for split in ("train", "val")
        for group in range(4)
        for picture, label in labelled
    ]
    table = pd.DataFrame(rows).drop(columns="picture")
    for name in ("nhfi", "expw", "genki", "mtfl", "pointing", "masks", "diffusionfer"):
        (data / name).mkdir()
        Image.fromarray(np.vstack([row["picture"] for row in rows])).save(data / name / "strip.png")
        table.assign(file="strip.png", row=table.index).to_csv(data / name / "labels.csv")
    (data / "portraits").mkdir()
    Image.fromarray(skimage.data.astronaut()[:256, 100:356]).save(data / "portraits" / "one.png")
    table[table.label == "sad"][::12].assign(file="one.png").to_csv(data / "portraits" / "labels.csv")
    return data


@pytest.fixture
def made(data, tmp_path):
    def make(name, **design):
        return reproduce(name, data, tmp_path / name, design=design, cache=data / "cache", device="cpu")

    return make


def smile_read_by(modality, model, device="cpu"):
    with Pipeline(modality, model=model.folder, face_crops=True, device=device) as pipeline:
        return pipeline(SMILE).people[0].modalities[modality]


def test_the_first_stage_learns_the_votes(made):
    network = load(made("face-base", epochs=24).backbones["face-base"]).eval()
    grey = cv2.resize(cv2.cvtColor(made_up.face_crop(), cv2.COLOR_RGB2GRAY), (48, 48))
    assert EMOTIONS[network(torch.tensor(grey)[None].float())[0][0, :7].argmax()] == "sad"


def test_the_second_stage_moves_the_network_towards_the_new_labels(made):
    model = made("face", epochs=1, draws=160 * 10)
    assert model.backbones.keys() == {"face", "face-calibration"}
    assert smile_read_by("face", model, "torch-cpu").emotion == "sad"


def test_the_calibration_follows_the_validation_labels_and_the_ratings(made):
    model = made("face-calibration")
    assert smile_read_by("face", model).scores["happy"] < 0.5  # the bundled calibration is sure of it
    valences = load_file(model.backbones["face-calibration"])["dimensions"][:, 0]
    assert valences == pytest.approx([8.2 if label == "sad" else 2.8 for label in EMOTIONS])


def test_the_geometry_follows_its_labels(made):
    read = smile_read_by("face_geometry", made("face-geometry"))
    assert (read.emotion, read.valence > 6) == ("sad", True)


def test_the_words_decide_what_a_face_is_called(made, monkeypatch):
    words = dict.fromkeys(siglip.WORDS, ("an empty street",)) | {"sad": ("a smiling woman",)}
    monkeypatch.setattr(siglip, "WORDS", words)
    read = smile_read_by("face_siglip", made("face-siglip"))
    assert (read.emotion, read.valence > 6) == ("sad", True)
