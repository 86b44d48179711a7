"""Accuracy on faces, through the pipeline. The top score counts, and a missed or declined face is wrong."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import compress
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.metrics import recall_score

from benchmarks.command import data_argument, print_table
from emocore import Person, Pipeline, Result
from emocore.evaluation.metrics import calibration_error
from emocore.labels import EMOTIONS
from emocore_plugins.shared.anchors import RATINGS
from emocore_plugins.shared.face_sets import WHOLE_PHOTOS, one_hot, read_set
from emocore_plugins.shared.ferplus import read_split

MISSED = -1
HAPPY = EMOTIONS.index("happy")
Read = Callable[[Iterable[np.ndarray]], list[Person | None]]
Rows = Iterator[list[object]]

BACKLIGHT = (255 * np.linspace(0, 1, 256) ** (1 / 0.3)).round().astype(np.uint8)
CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    **{f"turned by {90 * turns}°": partial(np.rot90, k=turns) for turns in (1, 2, 3)},
    "at gamma 0.3": BACKLIGHT.take,
}


def subject_of(result: Result) -> Person | None:
    """The person with the largest face."""
    with_faces = {person.face_box[3] - person.face_box[1]: person for person in result.people if person.face_box}
    return with_faces[max(with_faces)] if with_faces else None


def scores_of(people: Iterable[Person | None]) -> np.ndarray:
    """(N, 7), with zeros where there is no answer."""
    return np.array([list(one.scores.values()) if one and one.scores else [0.0] * len(EMOTIONS) for one in people])


def guesses_of(scores: np.ndarray) -> np.ndarray:
    return np.where(scores.any(1), scores.argmax(1), MISSED)


def accuracy_row(name: str, truth: np.ndarray, scores: np.ndarray, balanced: bool = False) -> list[object]:
    guesses, classes, read = guesses_of(scores), np.unique(truth), scores.any(1)
    if balanced:
        accuracy, baseline = recall_score(truth, guesses, labels=classes, average="macro"), 1 / len(classes)
    else:
        accuracy, baseline = np.mean(guesses == truth), np.bincount(truth).max() / len(truth)
    low, high = binomtest(round(accuracy * len(truth)), len(truth)).proportion_ci(method="wilson")
    error = calibration_error(truth[read], scores[read]) if read.any() else np.nan
    shown = [f"{accuracy:.1%} ({100 * low:.0f} to {100 * high:.0f})", f"{baseline:.1%}", f"{1 - read.mean():.1%}"]
    return [name + ", balanced" * balanced, len(truth), *shown, f"{error:.3f}"]


def print_recalls(name: str, truth: np.ndarray, scores: np.ndarray) -> None:
    classes, counts = np.unique(truth, return_counts=True)
    recalls = recall_score(truth, guesses_of(scores), labels=classes, average=None)
    print_table([name, *np.take(EMOTIONS, classes)], [["Recall", *map("{:.0%}".format, recalls)], ["Faces", *counts]])


def fer(read: Read, data: Path, split_name: str, every: int) -> Rows:
    split = read_split(data / "fer", split_name)
    truth, clear = split.votes.argmax(1), split.table.clear_label.notna().to_numpy()
    wanted = np.isin(np.arange(len(truth)), np.flatnonzero(clear)[::every]) if every > 1 else split.has_top_vote | clear
    scores = np.zeros((len(truth), len(EMOTIONS)))
    scores[wanted] = scores_of(read(compress(read_set(data, "fer", split_name)[1], wanted)))
    print_recalls("FER+, clear labels", truth[clear & wanted], scores[clear & wanted])
    yield accuracy_row("FER+, clear labels", truth[clear & wanted], scores[clear & wanted])
    if every == 1:
        yield accuracy_row("FER+, any top vote", truth[split.has_top_vote], scores[split.has_top_vote])


def emotions(name: str, read: Read, table: pd.DataFrame, pictures: list[np.ndarray]) -> Rows:
    labels = one_hot(table)
    truth, scores = labels.argmax(1)[labels.any(1)], scores_of(read(compress(pictures, labels.any(1))))
    yield accuracy_row(name, truth, scores, balanced=name in ("portraits", "nhfi", "expw"))
    print_recalls(name, truth, scores)
    for column in table.columns.intersection(["face_gender", "face_eth"]):
        for value, rows in table.groupby(column).indices.items():
            yield accuracy_row(f"{name}, {value}", truth[rows], scores[rows])


def changed(name: str, read: Read, table: pd.DataFrame, pictures: list[np.ndarray]) -> Rows:
    for how, change in CHANGES.items():
        yield accuracy_row(f"london, {how}", one_hot(table).argmax(1), scores_of(read(map(change, pictures))))


def smiles(name: str, read: Read, table: pd.DataFrame, pictures: list[np.ndarray]) -> Rows:
    people = read(pictures)
    scores = scores_of(people)
    row = accuracy_row(
        f"{name}, happy or not", table.smile.to_numpy(), np.c_[scores.sum(1) - scores[:, HAPPY], scores[:, HAPPY]]
    )
    right = np.mean(((guesses_of(scores) == HAPPY) == table.smile) & scores.any(1))
    yield [*row[:2], f"{right:.1%}", *row[3:]]  # the top of the seven scores counts here too
    if "yaw" in table:
        poses = pd.DataFrame([(one and next(iter(one.modalities.values())).values) or {} for one in people])
        errors = [
            [f"{(angles[axis] - table[axis]).abs().mean():.1f}°" for axis in poses] for angles in (poses, poses * 0)
        ]
        print_table([f"{name}, mean error", *poses], [["Head pose", *errors[0]], ["Always 0°", *errors[1]]])


def masks(name: str, read: Read, table: pd.DataFrame, pictures: list[np.ndarray]) -> Rows:
    answered = pd.Series(scores_of(read(pictures)).any(1)).groupby(table["mask"].map({0: "bare", 1: "masked"}))
    print_table(["masks", "Read", "Faces"], answered.agg(["sum", "size"]).itertuples())
    yield from ()


def turned_heads(name: str, read: Read, table: pd.DataFrame, pictures: list[np.ndarray]) -> Rows:
    """The sitters show no emotion, so any but neutral is wrong."""
    guesses = guesses_of(scores_of(read(pictures)))
    table = table.assign(declined=guesses == MISSED, wrong=~np.isin(guesses, (MISSED, EMOTIONS.index("neutral"))))
    for angle, rows in (("pan", table[table.tilt.abs() <= 30]), ("tilt", table[table.pan.abs() <= 30])):
        shares = rows.groupby(rows.pan.abs() if angle == "pan" else rows.tilt)[["declined", "wrong"]].mean()
        print_table([f"pointing, {angle}", *map(str, shares.index)], shares.map("{:.0%}".format).T.itertuples())
    yield from ()


def ratings(name: str, read: Read, table: pd.DataFrame, pictures: list[np.ndarray]) -> Rows:
    ours = pd.DataFrame(
        [{one: getattr(person, one, None) for one in RATINGS} for person in read(pictures)], dtype=float
    )
    rows = []
    for one in RATINGS:
        within = (frame[one] - frame[one].groupby(table.label).transform("mean") for frame in (ours, table))
        errors = ((guess - table[one]).abs().mean() for guess in (ours[one], table[one].mean()))
        rows.append([one, *map("{:.2f}".format, (ours[one].corr(table[one]), pd.Series.corr(*within), *errors))])
    print_table([name, "r", "r within an emotion", "Mean error", "Error of a constant"], rows)
    yield from ()


REPORTS = {
    **dict.fromkeys(("portraits", "nhfi", "expw", "lfw", "london"), emotions),
    "london-changed": changed,
    "genki": smiles,
    "mtfl": smiles,
    "masks": masks,
    "pointing": turned_heads,
    "diffusionfer": ratings,
}


@click.command()
@data_argument
@click.option("--sets", default=",".join(["fer", *REPORTS]), show_default=True)
@click.option("--modalities", help="[default: the preset's]")
@click.option("--preset", default="default", show_default=True)
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="A recipe's model folder.")
@click.option("--split", default="test", show_default=True, help="Choose settings on `val`.")
@click.option("--every", default=1, help="Take only every Nth face.")
def main(
    data: Path, sets: str, modalities: str | None, preset: str, model: Path | None, split: str, every: int
) -> None:
    """DATA holds the named sets."""
    rows = []
    for name in sets.split(","):
        folder = name.removesuffix("-changed")
        with Pipeline(
            modalities, preset=preset, model=model, explainers=[], face_crops=folder not in WHOLE_PHOTOS
        ) as pipeline:

            def read(pictures: Iterable[np.ndarray], pipeline: Pipeline = pipeline) -> list[Person | None]:
                return [subject_of(pipeline(picture)) for picture in pictures]

            if name == "fer":
                rows += fer(read, data, split, every)
                continue
            table, pictures = read_set(data, folder, None if folder in ("lfw", "london") else split)
            rows += REPORTS[name](name, read, table[::every].reset_index(drop=True), list(pictures)[::every])
    print_table(["Set", "Faces", "Accuracy (95% interval)", "Baseline", "Unread", "Calibration error"], rows)


if __name__ == "__main__":
    main()
