"""Each paper's network on held-out data, beside the 95th percentile of random scores on the same examples."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import cv2
import numpy as np
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from benchmarks.command import data_argument, print_table
from benchmarks.emotic import Predictions, cells, figure, random_maps
from emocore import Pipeline
from emocore.plugin import Absent, Evidence
from emocore_plugins.face.recipe.papers import moods, original_labels
from emocore_plugins.gait.recipe.emersk import TEST_FOLD, films_of
from emocore_plugins.gait.recipe.motion import read_clips
from emocore_plugins.shared.emotic import EmoticLabels, frames_of, read_people
from emocore_plugins.shared.ferplus import read_split

Row = list[object]
_DRAWS, _VIEWS = 500, 12


def pipeline_of(name: str, architecture: str | None = None, **settings: object) -> Pipeline:
    return Pipeline(
        name, explainers=[], options={name: {"architecture": architecture}} if architecture else {}, **settings
    )


def top_labels(answers: Sequence[Evidence | Absent], labels: Sequence[str], prior: np.ndarray | int = 1) -> np.ndarray:
    return np.array([labels[np.argmax(one.scores / prior)] if isinstance(one, Evidence) else "" for one in answers])


def scored(truth: np.ndarray, guesses: np.ndarray, *, balanced: bool = False, repeats: int = 1) -> Row:
    """Random answers are drawn once for each `repeats` rows, which show the same example."""
    score, labels, rng = (
        balanced_accuracy_score if balanced else accuracy_score,
        np.unique(truth),
        np.random.default_rng(0),
    )
    chance = [score(truth[::repeats], rng.choice(labels, len(truth) // repeats)) for _ in range(_DRAWS)]
    measure = "balanced accuracy" if balanced else "accuracy"
    return [len(truth) // repeats, f"{score(truth, guesses):.1%} {measure}", f"{np.percentile(chance, 95):.1%}"]


def faces(data: Path, split_name: str) -> Iterator[Row]:
    split = read_split(data / "fer", split_name)
    pictures, new = [cv2.cvtColor(face, cv2.COLOR_GRAY2RGB) for face in split.faces], split.table.copy_of_train == 0
    with pipeline_of("face", "emersk", face_crops=True) as pipeline:
        modality, truth = pipeline.assembly.modalities["face"], original_labels(split)
        alone = top_labels(modality.read([(face,) for face in split.faces]), modality.labels)
        whole = top_labels([pipeline.inspect(one).readings[0]["face"] for one in pictures], modality.labels)
    yield ["EMERSK face", "FER-2013, original labels", *scored(truth, alone)]
    yield ["", "Without copies of training faces", *scored(truth[new], alone[new])]
    yield ["", "All, through the pipeline; declined is wrong", *scored(truth, whole)]
    with pipeline_of("face", "group", face_crops=True) as pipeline:
        known = np.flatnonzero(moods(split) != "")
        answers = [pipeline.inspect(pictures[row]).readings[0]["face"] for row in known]
        guesses = top_labels(answers, pipeline.assembly.modalities["face"].labels)
    yield ["Group face CNN", "FER+ as three moods, through the pipeline", *scored(moods(split)[known], guesses)]


def emotic(data: Path, _: str) -> Iterator[Row]:
    people, usual = read_people(data, "val"), EmoticLabels.of(read_people(data, "train"))
    for title, name, architecture in (
        ("PERI", "peri", None),
        ("MCAER-Net", "mcaer", None),
        ("EMERSK posture", "posture", "emersk"),
    ):
        with pipeline_of(name, architecture) as pipeline:
            analyses = [pipeline.inspect(frame.image, boxes=frame.boxes) for frame in frames_of(data, people)]
        answers = [readings[name] for analysis in analyses for readings in analysis.readings]
        read = people[[isinstance(one, Evidence) for one in answers]].reset_index()
        truth, guess = (
            EmoticLabels.of(read),
            Predictions.filled([one for one in answers if isinstance(one, Evidence)], usual),
        )
        value = next(cells(lambda at, rows, truth=truth, guess=guess: figure(at, truth[rows], guess[rows]), read))
        chance = np.percentile(random_maps(truth.categories), 95)
        yield [title, "EMOTIC validation people that it reads", len(read), f"mAP {value}", f"{chance:.1f}"]


def gait(data: Path, _: str) -> Iterator[Row]:
    clips = read_clips(data / "skeletons", "emotion_gait")
    clips = clips[clips.fold == TEST_FOLD]
    with pipeline_of("gait", "emersk") as pipeline:
        modality = pipeline.assembly.modalities["gait"]
        guesses = top_labels(
            modality.read([(film,) for film in films_of(clips, _VIEWS)]), modality.labels, modality.prior
        )
    figures = scored(np.repeat(clips.label.to_numpy(str), _VIEWS), guesses, balanced=True, repeats=_VIEWS)
    yield ["EMERSK gait", f"Walks of held-out actors, rendered {_VIEWS} times each", *figures]


_PARTS = {"faces": faces, "emotic": emotic, "gait": gait}


@click.command()
@data_argument
@click.option("--parts", default=",".join(_PARTS), show_default=True)
@click.option("--split", default="test", show_default=True, help="Of FER-2013; choose settings on `val`.")
def main(data: Path, parts: str, split: str) -> None:
    """DATA holds fer/, emotic/ and skeletons/."""
    rows = [row for part in parts.split(",") for row in _PARTS[part](data, split)]
    print_table(["Network", "Held-out data", "Examples", "Ours", "Random, 95th percentile"], rows)


if __name__ == "__main__":
    main()
