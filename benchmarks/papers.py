"""Each paper's network on held-out data, beside the 95th percentile of random scores on the same examples."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path

import click
import cv2
import numpy as np
import pandas as pd
from PIL import Image
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from benchmarks.command import cache_option, data_argument, print_table, recipe_run
from benchmarks.emotic import Predictions, cells, figure, random_maps
from benchmarks.people import covered, interval, labelled
from emocore import Pipeline
from emocore.geometry import areas
from emocore.labels import EMOTIONS
from emocore.plugin import Absent, Evidence, Readings, Verdict
from emocore_plugins.face.recipe.papers import moods, original_labels
from emocore_plugins.gait.recipe.emersk import TEST_FOLD, films_of
from emocore_plugins.gait.recipe.motion import read_clips
from emocore_plugins.shared.emotic import EmoticLabels, frames_of, read_people
from emocore_plugins.shared.ferplus import read_split
from emocore_plugins.shared.picture_sets import NEGATIVE

Row = list[object]
_DRAWS, _VIEWS = 500, 12
_ON_PEOPLE = {"mcaer": "MCAER-Net", "posture": "EMERSK posture"}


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


def faces(data: Path, split_name: str, _: Path) -> Iterator[Row]:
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


def emotic(data: Path, _: str, cache: Path) -> Iterator[Row]:
    people, usual = read_people(data, "val"), EmoticLabels.of(read_people(data, "train"))
    titles, options = {"peri": "PERI", **_ON_PEOPLE}, {"posture": {"architecture": "emersk"}}
    with recipe_run(data, cache).caching_pipeline(list(titles), options=options) as pipeline:
        analyses = [pipeline.inspect(frame.image, boxes=frame.boxes) for frame in frames_of(data, people)]
    for name, title in titles.items():
        answers = [readings[name] for analysis in analyses for readings in analysis.readings]
        read = people[[isinstance(one, Evidence) for one in answers]].reset_index()
        truth, guess = (
            EmoticLabels.of(read),
            Predictions.filled([one for one in answers if isinstance(one, Evidence)], usual),
        )
        value, *errors = cells(lambda at, rows, truth=truth, guess=guess: figure(at, truth[rows], guess[rows]), read)
        chance = np.percentile(random_maps(truth.categories), 95)
        yield [title, "EMOTIC validation people that it reads", len(read), f"mAP {value}", f"{chance:.1f}"]
        constant = np.abs(truth.dimensions - np.nanmean(usual.dimensions, 0)).mean(0)
        against = "a constant: " + ", ".join(f"{one:.2f}" for one in constant)
        yield ["", "Errors of valence, arousal and dominance", len(read), ", ".join(errors), against]


def portraits(data: Path, split: str, cache: Path) -> Iterator[Row]:
    """A portrait's subject is its largest person. Each network runs alone, and to say nothing is wrong."""
    run, (table, pictures) = recipe_run(data, cache), labelled(data, "portraits", split)
    hidden = map(covered, pictures, table.face_x, table.face_y, table.face_px, strict=True)
    sitters, london = labelled(data, "london", None)
    everyday = (np.asarray(Image.open(one).convert("RGB")) for one in sorted((data / "coco" / "images").iterdir()))
    with run.caching_pipeline(list(_ON_PEOPLE), options={"posture": {"architecture": "emersk"}}) as pipeline:
        assembly = pipeline.assembly

        def verdicts(shown: Iterable[np.ndarray], most: int | None = 1) -> dict[str, Sequence[Verdict]]:
            found: list[Readings] = []
            for seen in map(pipeline.inspect, shown):
                order = np.argsort([-areas(row.figure.box) for row in seen.batch.rows])
                found += [seen.readings[row] for row in order[:most]] or [{}] * (most or 0)
            return {
                title: assembly.fusion.fuse(found, {name: assembly.modalities[name]}, EMOTIONS)
                for name, title in _ON_PEOPLE.items()
            }

        posed = {"Portraits without pain": verdicts(pictures), "The same, faces covered": verdicts(hidden)}
        ordinary = {"COCO's people": verdicts(everyday, None)}
        ordinary["London's neutral sitters"] = verdicts(compress(london, sitters.label == "neutral"))
    truth = table.label.to_numpy(str)
    for title in _ON_PEOPLE.values():
        for name, answers in posed.items():
            tops = np.array(["" if one.scores is None else EMOTIONS[one.scores.argmax()] for one in answers[title]])
            yield [title, name, *_balanced(truth, tops)]
            yield ["", "Those that it reads", *_balanced(truth[tops != ""], tops[tops != ""])]
        for name, answers in ordinary.items():
            named = np.array([one.emotion or "" for one in answers[title] if one.scores is not None])
            yield ["", f"{name} that it reads", len(named), _named_negative(named), ""]


def _balanced(truth: np.ndarray, guesses: np.ndarray) -> Row:
    def accuracy(rows: np.ndarray) -> float:
        return float(pd.Series(truth[rows] == guesses[rows]).groupby(truth[rows]).mean().mean())

    chance = scored(truth, truth, balanced=True)[-1]
    return [len(truth), f"{interval(accuracy, len(truth), '.1%')} balanced accuracy", chance]


def _named_negative(named: np.ndarray) -> str:
    if not len(named):
        return ""
    test = binomtest(np.isin(named, list(compress(EMOTIONS, NEGATIVE))).sum(), len(named))
    low, high = test.proportion_ci(method="wilson")
    return f"{test.statistic:.1%} ({low:.1%} to {high:.1%}) named negative; {np.mean(named == ''):.1%} no emotion"


def gait(data: Path, *_: object) -> Iterator[Row]:
    clips = read_clips(data / "skeletons", "emotion_gait")
    clips = clips[clips.fold == TEST_FOLD]
    with pipeline_of("gait", "emersk") as pipeline:
        modality = pipeline.assembly.modalities["gait"]
        guesses = top_labels(
            modality.read([(film,) for film in films_of(clips, _VIEWS)]), modality.labels, modality.prior
        )
    figures = scored(np.repeat(clips.label.to_numpy(str), _VIEWS), guesses, balanced=True, repeats=_VIEWS)
    yield ["EMERSK gait", f"Walks of held-out actors, rendered {_VIEWS} times each", *figures]


_PARTS = {"faces": faces, "portraits": portraits, "emotic": emotic, "gait": gait}


@click.command()
@data_argument
@cache_option
@click.option("--parts", default=",".join(_PARTS), show_default=True)
@click.option(
    "--split", default="test", show_default=True, help="Of FER-2013 and the portraits; choose settings on `val`."
)
def main(data: Path, cache: Path, parts: str, split: str) -> None:
    """DATA holds fer/, portraits/, coco/, london/, emotic/ and skeletons/."""
    rows = [row for part in parts.split(",") for row in _PARTS[part](data, split, cache)]
    print_table(["Network", "Held-out data", "Examples", "Ours", "Random, 95th percentile"], rows)


if __name__ == "__main__":
    main()
