"""Accuracy on faces, through the pipeline. The top score counts, and a missed or declined face is wrong."""

from collections.abc import Iterable
from pathlib import Path

import click
import cv2
import numpy as np
import pandas as pd
from sklearn.metrics import recall_score

from benchmarks.command import data_argument, print_table
from emocore import Person, Pipeline, Result
from emocore.evaluation.metrics import calibration_error
from emocore.labels import EMOTIONS
from emocore_plugins.face.recipe.diffusionfer import DIMENSIONS, read_ratings
from emocore_plugins.face.recipe.ferplus import read_split

MISSED = -1


def subject_of(result: Result) -> Person | None:
    """The person with the largest face."""
    with_faces = {person.face_box[3] - person.face_box[1]: person for person in result.people if person.face_box}
    return with_faces[max(with_faces)] if with_faces else None


def scores_of(results: Iterable[Result]) -> np.ndarray:
    """(N, 7), with zeros where there is no answer."""
    people = map(subject_of, results)
    return np.array([list(one.scores.values()) if one and one.scores else [0.0] * len(EMOTIONS) for one in people])


def guesses_of(scores: np.ndarray) -> np.ndarray:
    return np.where(scores.any(1), scores.argmax(1), MISSED)


def accuracy_row(name: str, truth: np.ndarray, guesses: np.ndarray) -> list[object]:
    majority = np.bincount(truth).max() / len(truth)
    return [
        name,
        len(truth),
        *(f"{one:.1%}" for one in (np.mean(guesses == truth), np.mean(guesses == MISSED), majority)),
    ]


def report_fer(pipeline: Pipeline, data: Path, split_name: str) -> list[list[object]]:
    split = read_split(data / "fer", split_name)
    scores = scores_of(pipeline(cv2.cvtColor(face, cv2.COLOR_GRAY2RGB)) for face in split.faces)
    guesses, truth, clear = guesses_of(scores), split.votes.argmax(1), split.table.clear_label.notna().to_numpy()
    recalls = recall_score(truth[clear], guesses[clear], labels=range(len(EMOTIONS)), average=None)
    counts = np.bincount(truth[clear])
    print_table(["Clear labels", *EMOTIONS], [["Recall", *(f"{one:.1%}" for one in recalls)], ["Faces", *counts]])
    answered = split.has_top_vote & (guesses != MISSED)
    error = calibration_error(truth[answered], scores[answered])
    click.echo(f"Calibration error: {error:.3f} on {answered.sum()} of {split.has_top_vote.sum()} faces\n")

    # FER+'s own protocol: lone votes are dropped, a majority of the rest is needed, contempt is a class, copies stay.
    votes = np.column_stack([split.votes, split.table[["votes_contempt", "votes_unknown", "votes_NF"]]])
    votes = votes * (votes > 1)
    usual = (votes.max(1) > votes.sum(1) / 2) & (votes.argmax(1) <= len(EMOTIONS))
    return [
        accuracy_row("FER+, clear labels", truth[clear], guesses[clear]),
        accuracy_row("FER+, usual protocol (8 classes)", votes.argmax(1)[usual], guesses[usual]),
    ]


def report_photos(pipeline: Pipeline, folder: Path, groups: list[str]) -> list[list[object]]:
    table = pd.read_csv(folder / "labels.csv")
    truth = np.array([EMOTIONS.index(label) for label in table.label])
    guesses = guesses_of(scores_of(pipeline(folder / file) for file in table.file))
    parts = {f", {value}": rows for column in groups for value, rows in table.groupby(column).indices.items()}
    return [accuracy_row(folder.name + name, truth[rows], guesses[rows]) for name, rows in ({"": ...} | parts).items()]


def report_dimensions(pipeline: Pipeline, data: Path) -> None:
    rated, means = read_ratings(data, "test"), read_ratings(data, "train")[DIMENSIONS].mean()
    people = [pipeline(file).people[0] for file in rated.file]
    read, rows = rated[[person.valence is not None for person in people]], []
    for name in DIMENSIONS:
        ours = np.array([getattr(person, name) for person in people if person.valence is not None])
        figures = (
            np.corrcoef(ours, read[name])[0, 1],
            (read[name] - ours).abs().mean(),
            (read[name] - means[name]).abs().mean(),
        )
        rows.append([name, f"{len(read)} of {len(rated)}", *(f"{figure:.2f}" for figure in figures)])
    print_table(["DiffusionFER test", "Faces read", "r", "Mean error", "Error of the mean"], rows)


@click.command()
@data_argument
@click.option("--sets", default="fer,lfw,london,diffusionfer", show_default=True)
@click.option("--modalities", help="[default: the preset's]")
@click.option("--preset", default="default", show_default=True)
@click.option("--split", default="test", show_default=True, help="Of FER+; choose settings on `val`.")
def main(data: Path, sets: str, modalities: str | None, preset: str, split: str) -> None:
    """DATA holds the named sets."""
    rows = []
    for name in sets.split(","):
        with Pipeline(modalities, preset=preset, explainers=[], face_crops=name.endswith("fer")) as pipeline:
            if name == "fer":
                rows += report_fer(pipeline, data, split)
            elif name == "diffusionfer":
                report_dimensions(pipeline, data)
            else:
                rows += report_photos(pipeline, data / name, ["label", "face_gender", "face_eth"] * (name == "london"))
    print_table(["Set", "Faces", "Accuracy", "Missed or declined", "Majority class"], rows)


if __name__ == "__main__":
    main()
