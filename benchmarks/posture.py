"""Posture on EMOTIC: from COCO's keypoints on the test split, and from BlazePose on photos that it never trained on."""

from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

from benchmarks.command import data_argument, print_table
from emocore import Pipeline
from emocore.cues import COCO_JOINTS
from emocore.evaluation.metrics import calibration_error, mean_average_precision
from emocore.labels import CATEGORIES, DIMENSIONS, EMOTIONS
from emocore.plugin import Batch, Evidence, Face, Figure, Frame, Pose, Row
from emocore_plugins.posture.recipe import Skeletons
from emocore_plugins.shared import skeleton as at
from emocore_plugins.shared.emotic import EmoticLabels, people_file, read_skeletons

HEADERS = ["Scores from", "Read", "mAP", *(f"{name} r" for name in DIMENSIONS)]


def from_keypoints(modality, keypoints):
    points, visibility = np.zeros((len(keypoints), 33, 3)), np.zeros((len(keypoints), 33))
    points[:, COCO_JOINTS, :2] = np.nan_to_num(np.stack([keypoints.real, keypoints.imag], -1))
    visibility[:, COCO_JOINTS] = ~np.isnan(keypoints)
    frame, box = Frame(np.zeros((1, 1, 3), np.uint8), "keypoints"), np.zeros(4)
    rows = [Row(frame, 0, Figure(1, box, Face(box, 1)))] * len(keypoints)
    return modality.predict(Batch([frame], rows, {"pose": list(map(Pose, points, visibility, strict=True))}))


def from_photos(pipeline, folder, table):
    answers = {}
    for file, people in table.groupby("file"):
        readings = pipeline.inspect(folder / file, boxes=people[["x1", "y1", "x2", "y2"]]).readings
        answers.update(zip(people.index, (reading["posture"] for reading in readings), strict=True))
    return [answers[index] for index in table.index]


def figures(name, read, truth, predicted):
    """`predicted` has the 26 categories, then the three dimensions."""
    categories, dimensions = np.split(predicted, [len(CATEGORIES)], axis=1)
    varies = np.ptp(dimensions, axis=0).all()
    related = pd.DataFrame(dimensions).corrwith(pd.DataFrame(truth.dimensions)) if varies else [0, 0, 0]
    return [name, read, f"{mean_average_precision(truth.categories, categories):.1f}", *(f"{r:.2f}" for r in related)]


def modality_figures(name, answers, truth, prior):
    """A person for whom posture is absent gets the prior."""
    read = [isinstance(answer, Evidence) for answer in answers]
    predicted = [[*a.categories, *a.dimensions.values()] if isinstance(a, Evidence) else prior for a in answers]
    return figures(name, f"{np.mean(read):.0%}", truth, np.array(predicted))


def chance_figures(truth, prior):
    random = np.random.default_rng(0).random((len(truth.categories), len(prior)))
    return [figures("Prior", "", truth, np.tile(prior, (len(random), 1))), figures("Random", "", truth, random)]


def extra_trees(training, test, targets):
    def raw(table):
        x, y, state = (table.filter(regex=f"_{column}$").to_numpy() for column in "xyv")
        left, top, right, bottom = table[["x1", "y1", "x2", "y2"]].to_numpy().T[..., None]
        return np.hstack([(x - left) / (right - left) * (state > 0), (y - top) / (bottom - top) * (state > 0), state])

    scale = np.repeat([1, 5], [len(CATEGORIES), len(DIMENSIONS)])
    trees = ExtraTreesRegressor(min_samples_leaf=10, max_features=0.3, random_state=0)
    return trees.fit(raw(training), targets.fillna(targets.mean()) / scale).predict(raw(test)) * scale


def emotion_figures(answers, truth, prior):
    read = np.array([isinstance(answer, Evidence) for answer in answers])
    shares = truth.emotions[read]
    # A person with several emotions counts for one of them, drawn evenly.
    drawn = (shares * np.random.default_rng(0).random(shares.shape)).argmax(1)
    posture = np.array([answer.scores for answer in answers if isinstance(answer, Evidence)])
    for name, scores in (("Prior", np.tile(prior, (len(shares), 1))), ("`posture`", posture)):
        yield name, f"{-(shares * np.log(scores)).sum(1).mean():.3f}", f"{calibration_error(drawn, scores):.3f}"


@click.command(help=__doc__)
@data_argument
def main(data: Path):
    folder = data / "emotic"
    table = read_skeletons(data)
    training, test = table[table.split == "train"], table[table.split == "test"]
    labels = EmoticLabels.of(training)
    targets = pd.DataFrame(np.hstack([labels.categories, labels.dimensions]))
    prior = targets.mean().to_numpy()
    pipeline = Pipeline(["posture"], explainers=[])
    modality = pipeline.assembly.modalities["posture"]

    people, joints = Skeletons.of(test), np.arange(at.KEYPOINTS)
    views = {
        "`posture`": people.visible,
        "`posture`, hips and legs removed": np.where(joints < at.L_HIP, people.visible, at.UNSEEN),
        "`posture`, no face, sides swapped": np.where(joints >= at.L_EAR, people.visible[:, at.OTHER_SIDE], at.UNSEEN),
    }
    rows = chance_figures(people.labels, prior)
    rows.append(figures("Extra trees on raw keypoints", "", people.labels, extra_trees(training, test, targets)))
    rows += [modality_figures(n, from_keypoints(modality, seen), people.labels, prior) for n, seen in views.items()]
    click.echo(f"Test split, {len(test)} people\n")
    print_table(HEADERS, rows)

    photographed = pd.read_csv(people_file(data)).query("split == 'train'")
    people, estimated = Skeletons.of(photographed), from_photos(pipeline, folder, photographed)
    sources = {"COCO's keypoints": from_keypoints(modality, people.visible), "BlazePose": estimated}
    rows = [modality_figures(f"`posture` on {name}", one, people.labels, prior) for name, one in sources.items()]
    click.echo(f"Photos, {len(photographed)} people\n")
    print_table(HEADERS, chance_figures(people.labels, prior) + rows)
    headers = [f"{len(EMOTIONS)} emotions, on BlazePose", "Log loss", "Calibration error"]
    print_table(headers, emotion_figures(estimated, people.labels, modality.prior))


if __name__ == "__main__":
    main()
