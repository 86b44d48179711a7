import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import average_precision_score

from emocore.errors import UsageError
from emocore.evaluation.evaluator import evaluate
from emocore.evaluation.metrics import Outcomes, figures_of, mean_average_precision
from emocore.trained.space import LabelSpace, Scale
from emocore.training.trainer import train
from tests.training.toys import BLUE, GREEN, RED, TOY, picture


def test_figures_against_worked_values():
    space = LabelSpace(classes=("a", "b"), ratings={"pace": Scale(low=0, high=9, mean=4, spread=1)})
    truth = np.array([[1, 0, 1], [1, 0, 2], [1, 0, 6], [0, 1, np.nan], [0, 1, 5]])
    predicted = np.array([[0.9, 0.1, 2], [0.9, 0.1, 3], [0.1, 0.9, 4], [0.1, 0.9, 0], [np.nan] * 3])
    outcomes = Outcomes(space, truth, predicted, np.arange(5))
    figures = figures_of(outcomes)
    expected = {"accuracy": 3 / 4, "balanced accuracy": 5 / 6, "calibration error": 0.15, "pace error": 4 / 3}
    assert {name: figures[name].value for name in expected} == pytest.approx(expected)
    assert (figures["accuracy"].baseline, figures["pace error"].baseline) == pytest.approx((3 / 4, 5 / 3))
    assert outcomes.answered.tolist() == [True] * 4 + [False]


@pytest.mark.parametrize(
    ("hits", "groups", "shown"),
    [
        ([1] * 4, range(4), "1.000 (0.510 to 1.000)"),
        ([0] * 4, range(4), "0.000 (0.000 to 0.490)"),
        ([1] * 40, range(40), "1.000 (0.912 to 1.000)"),
        ([1] * 40, [0, 1, 2, 3] * 10, "1.000 (0.510 to 1.000)"),
        ([1] * 4, [0] * 4, "1.000"),
    ],
)
def test_a_few_examples_never_look_certain(hits, groups, shown):
    truth = np.eye(2)[np.arange(len(hits)) % 2]
    predicted = np.where(np.array(hits, bool)[:, None], truth, 1 - truth)
    figures = figures_of(Outcomes(LabelSpace(classes=("a", "b")), truth, predicted, np.array(groups)))
    assert str(figures["accuracy"]) == shown
    assert figures["mAP"].low is figures["balanced accuracy"].low is None


def test_mean_average_precision_is_scikit_learns_also_with_ties():
    rng = np.random.default_rng(0)
    truth, scores = rng.random((60, 5)) < 0.3, rng.integers(6, size=(60, 5)) / 5
    assert mean_average_precision(truth, scores) == pytest.approx(100 * average_precision_score(truth, scores))


def test_the_test_split_with_its_leaks_subgroups_and_ablation(tmp_path, save, manifest):
    lines = ["file,label,subject,split,gender"]
    for seed in range(36):
        save(f"{seed}.png", picture(GREEN if seed % 2 else RED, BLUE, seed))
        split = "train" if seed < 20 else "test"
        lines.append(f"{seed}.png,{'cool' if seed % 2 else 'warm'},{seed // 2},{split},{'FM'[seed // 2 % 2]}")
    save("dark.png", np.zeros((32, 32, 3), np.uint8))
    save("known.png", picture(RED, BLUE, 99))
    data = manifest(*lines, "dark.png,warm,50,test,F", "known.png,warm,0,test,F")
    model = train(data, tmp_path / "model", modalities=["tint", "hem"], **TOY)
    report = evaluate(data, model=model.folder, **TOY)
    assert (report.split, report.examples, list(report.left_out.values())) == ("test", 17, [1])
    assert (report.coverage, report.unanswered) == (pytest.approx(16 / 17), {"too dark": 1})
    assert (report.figures["accuracy"].value, report.confusion) == (1, [[8, 0], [0, 8]])
    assert {name: one.examples for name, one in report.subgroups["gender"].items()} == {"f": 9, "m": 8}
    assert report.ablation["tint alone"].change.value == 0 > report.ablation["hem alone"].change.high
    assert report.ablation["all"].cost_ms > report.ablation["hem alone"].cost_ms > 0

    report.save(tmp_path / "report")
    assert json.loads((tmp_path / "report/report.json").read_text())["classes"]["warm"]["average_precision"] == 1
    assert (np.asarray(Image.open(tmp_path / "report/confusion.png")) == (8, 69, 148)).all(-1).sum() > 2 * 50**2
    rows = pd.read_csv(tmp_path / "report/predictions.csv")
    assert (len(rows), rows["correct"].sum(), rows["gender"][0], rows["subject"][0]) == (17, 16, "F", 10)
    assert (rows["predicted"][:16] == np.where(rows["score_warm"][:16] > 0.5, "warm", "cool")).all()
    assert rows["file"][16].endswith("dark.png") and rows["absent"][16] == "too dark" and pd.isna(rows["predicted"][16])
    with pytest.raises(UsageError, match="--overwrite"):
        report.save(tmp_path / "report")


def test_training_pictures_never_pass_for_held_out(folder, tmp_path, save):
    model = train(folder, tmp_path / "model", modalities="tint", **TOY)
    assert "NOT held out" in str(evaluate(folder, model=model.folder, **TOY))
    save("data/warm/new.png", picture(RED, seed=99))
    report = evaluate(folder, model=model.folder, **TOY)
    assert (report.held_out, report.examples) == (True, 1)


@pytest.mark.parametrize("fusion", [None, "concat"])
def test_without_a_split_the_ablation_is_cross_validated(tmp_path, save, manifest, fusion):
    """Two subjects of opposite labels share each hem, so a head that has not seen one of them gets that one wrong."""
    hems = [(190, 190, 60), (60, 190, 190), (190, 60, 190), (120, 120, 120)] * 2 + [BLUE] * 2
    lines = ["file,label,subject"]
    for seed in range(40):
        subject = seed // 4
        is_cool = subject in (0, 2, 5, 7, 8)
        save(f"{seed}.png", picture(GREEN if is_cool else RED, hems[subject], seed))
        lines.append(f"{seed}.png,{'cool' if is_cool else 'warm'},{subject}")
    save("dark.png", np.zeros((32, 32, 3), np.uint8))
    data = manifest(*lines, "dark.png,warm,50")
    model = train(data, tmp_path / "model", modalities=["tint", "hem"], fusion=fusion, **TOY)
    report = evaluate(data, model=model.folder, **TOY)
    assert report.ablation_fusion == (fusion and "pool")
    assert (report.held_out, report.examples, report.ablation_folds) == (False, 41, 5)
    accuracies = {name: one.figures["accuracy"].value for name, one in report.ablation.items()}
    assert accuracies["tint alone"] == 40 / 41 and accuracies["hem alone"] < 0.45
    assert "Cross-validated in 5 folds" in str(report) and report.predictions[0]["cross_validated"] == "cool"


def test_a_whole_network_never_passes_for_cross_validated(folder, tmp_path):
    model = train(folder, tmp_path / "model", modalities="swatch", network={"epochs": 1}, **TOY)
    report = evaluate(folder, model=model.folder, **TOY)
    assert (report.held_out, report.ablation_folds, report.ablation) == (False, None, {})


def test_the_command_scores_the_bundled_face_on_other_spellings(tmp_path, save, astronaut, no_people, emocore):
    save("photos/Happiness/1.png", astronaut)
    save("photos/Anger/2.png", no_people)
    outcome = emocore("eval", tmp_path / "photos", "--modalities", "face", "-o", tmp_path / "report")
    assert outcome.returncode == 0, outcome.stderr
    report = json.loads((tmp_path / "report/report.json").read_text())
    assert (report["coverage"], report["unanswered"]) == (0.5, {"nobody found": 1})
    assert report["classes"]["happy"]["recall"] == 1


def test_the_labels_of_groups_need_an_explainer_that_writes_them(tmp_path, save, astronaut):
    save("photos/positive/1.png", astronaut)
    with pytest.raises(UsageError, match="Add the explainer `group`"):
        evaluate(tmp_path / "photos", modalities="face", explainers=["anomaly"], device="cpu")
    assert evaluate(tmp_path / "photos", modalities="face", device="cpu").figures["accuracy"].value == 1


def test_labels_that_the_pipeline_lacks_are_refused(folder):
    with pytest.raises(UsageError, match="--model"):
        evaluate(folder, modalities="face", device="cpu")
