import numpy as np
import pytest

from emocore import Pipeline
from emocore.datasets.layouts import read_dataset
from emocore.errors import UsageError
from emocore.evaluation.metrics import calibration_error
from emocore.trained.fitting import fit_head
from emocore.trained.space import LabelledRows, LabelSpace
from emocore.training.trainer import train
from emocore_plugins.perception.faces import Faces
from tests.training.toys import BLUE, GREEN, RED, TOY, Tint, picture


def person(model, image, **settings):
    with Pipeline(model=model.folder, **TOY, **settings) as pipeline:
        return pipeline(image).people[0]


def test_a_plugin_with_only_features_becomes_a_full_modality(folder, tmp_path):
    model = train(folder, tmp_path / "model", modalities="tint", **TOY)
    red, green = person(model, picture(RED, seed=99)), person(model, picture(GREEN, seed=99))
    assert (red.emotion, green.emotion, list(red.scores)) == ("warm", "cool", ["cool", "warm"])
    assert 0.8 < red.scores["warm"] < 0.999  # sixteen examples give no certainty
    assert person(model, np.zeros((32, 32, 3), np.uint8)).modalities["tint"].absent == "too dark"


def test_modalities_in_other_labels_do_not_vote(folder, tmp_path, astronaut):
    model = train(folder, tmp_path / "model", modalities="tint", **TOY)
    both = person(model, astronaut[60:185, 165:290], modalities=["face", "tint"])
    assert (both.modalities["face"].emotion, both.modalities["face"].weight) == ("happy", 0)
    assert both.scores == pytest.approx(both.modalities["tint"].scores, abs=1e-4)
    with pytest.raises(UsageError, match="trained on tint"):
        person(model, astronaut, modalities=["face"])


def test_several_labels_and_ratings(tmp_path, save, manifest):
    lines = ["file,labels,heat,valence"]
    for seed in range(40):
        red, blue = seed % 2, seed // 2 % 2
        save(f"{seed}.png", picture((60 + 130 * red, 100, 60 + 130 * blue), seed=seed))
        lines.append(f"{seed}.png,{';'.join(['red'] * red + ['blue'] * blue)},{-50 + 100 * red},{2 + 7 * blue}")
    dataset = read_dataset(manifest(*lines), labels="labels", ratings=["heat", "valence"])
    model = train(dataset, tmp_path / "model", modalities="tint", **TOY)
    both, neither = person(model, picture((190, 100, 190))), person(model, picture((60, 100, 60)))
    assert min(both.values["red"], both.values["blue"]) > 0.7 > 0.3 > max(neither.values["red"], neither.values["blue"])
    assert (both.emotion is None, neither.emotion) == (False, None)
    assert (both.values["heat"], neither.values["heat"]) == (pytest.approx(50, abs=15), pytest.approx(-50, abs=15))
    assert both.valence == pytest.approx(9, abs=1)


def test_clips_are_read_between_their_times(tmp_path, manifest, write_video):
    lines = ["file,start,end,label"]
    for take in range(2):
        colours = [RED, BLUE, GREEN] if take else [GREEN, BLUE, RED]
        write_video(tmp_path / f"{take}.mp4", [picture(colours[at // 5], seed=at + take) for at in range(15)], rate=5)
        lines += [f"{take}.mp4,{2 - 2 * take},{3 - 2 * take},warm", f"{take}.mp4,{2 * take},{1 + 2 * take},cool"]
    model = train(manifest(*lines), tmp_path / "model", modalities="tint", **TOY)
    assert model.description.training["figures"]["accuracy"]["value"] == 1
    assert person(model, picture(RED)).emotion == "warm"


def test_a_second_run_uses_the_cache_and_gives_the_same_model(folder, tmp_path, monkeypatch):
    first = train(folder, tmp_path / "first", modalities="tint", **TOY)
    monkeypatch.setattr(Faces, "provide", None)
    calls = Tint.calls
    second = train(folder, tmp_path / "second", modalities="tint", **TOY)
    assert (Tint.calls, second.description.files) == (calls, first.description.files)
    other = train(folder, tmp_path / "third", modalities="tint", options={"tint": {"channels": 2}}, **TOY)
    assert other.arrays("tint")["weights"].shape == (2, 2)  # new features, from the cached cues
    monkeypatch.undo()
    assert person(other, picture(RED)).emotion == "warm"


def test_damaged_files_are_named_and_counted(folder, tmp_path, caplog):
    (folder / "warm" / "broken.jpg").write_bytes(b"\xff\xd8\xff nothing")
    model = train(folder, tmp_path / "model", modalities="tint", **TOY)
    assert "broken.jpg" in caplog.text
    assert model.description.training["left_out"] == {"unreadable file": 1}


def test_too_little_to_learn_from_is_refused(folder, tmp_path, save):
    with pytest.raises(UsageError, match=r"Evidence\(features"):
        train(folder, tmp_path / "model", modalities="mute", **TOY)
    save("data/rare/1.png", picture(BLUE))
    with pytest.raises(UsageError, match="'rare' has 1 usable"):
        train(folder, tmp_path / "model", modalities="tint", **TOY)
    assert not (tmp_path / "model").exists()


def test_a_head_is_calibrated_on_noisy_labels():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(3400, 40))
    classes = (1.5 * features[:, :3] + rng.gumbel(size=(3400, 3))).argmax(1)
    space = LabelSpace(classes=("a", "b", "c"))
    fitted = fit_head(features[:400], LabelledRows(space, np.eye(3)[classes[:400]], np.ones(400), np.arange(400) % 5))
    scores = space.targets_of(features[400:] @ fitted.weights + fitted.bias)
    assert (scores.argmax(1) == classes[400:]).mean() > 0.6
    assert calibration_error(classes[400:], scores) < 0.05
