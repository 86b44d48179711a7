"""Each modality and their pool on EMOTIC's people with photos, with the boxes given."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.command import cache_option, data_argument, print_table, recipe_run
from emocore import Pipeline
from emocore.evaluation.metrics import bootstrap_interval, mean_average_precision
from emocore.geometry import Region
from emocore.labels import DIMENSIONS, EMOTIONS
from emocore.plugin import Absent, Evidence, Frame, Modality, Readings, Resources, Verdict
from emocore_plugins.fusion.pool import Pool, PoolOptions
from emocore_plugins.fusion.recipe import MODALITIES, fit_weights, held_out_readings, modalities
from emocore_plugins.shared.embedding_fit import log_loss, trainings
from emocore_plugins.shared.emotic import CachedEmbeddings, EmoticLabels, folds, frames_of, read_people
from emocore_plugins.shared.views import without

FIGURES = ["mAP", *(f"{name.capitalize()} error" for name in DIMENSIONS)]
_DRAWS = 500
_FEWER_GUESSES = [("prompts",), ("probe",), ("prompts", "probe")]


@dataclass(frozen=True)
class Predictions(EmoticLabels):
    @classmethod
    def filled(cls, answers: Sequence[Evidence | Verdict | Absent], usual: EmoticLabels) -> Predictions:
        """Whatever an answer lacks is the training people's mean, so that every row is scored on all people."""
        columns = vars(usual).values()
        categories, emotions, dimensions = (np.tile(one.mean(0, float), (len(answers), 1)) for one in columns)
        for row, answer in enumerate(answers):
            if not isinstance(answer, Absent):
                categories[row] = categories[row] if answer.categories is None else answer.categories
                emotions[row] = emotions[row] if answer.scores is None else answer.scores
                dimensions[row] = [
                    answer.dimensions.get(*pair) for pair in zip(DIMENSIONS, dimensions[row], strict=True)
                ]
        return cls(categories, emotions, dimensions)


def figure(column: int, truth: EmoticLabels, guess: EmoticLabels) -> float:
    """One of `FIGURES`."""
    if column == 0:
        return mean_average_precision(truth.categories, guess.categories)
    return float(np.abs(truth.dimensions - guess.dimensions)[:, column - 1].mean())


def cells(measure: Callable[[int, np.ndarray], float], people: pd.DataFrame, sign: str = "") -> Iterator[str]:
    """`measure(column, rows)` for each figure, with half the width of its 95% interval over resampled photos.

    The interval's own ends would mislead: repeated people and lost rare categories raise every draw's mAP.
    """
    photos = list(people.groupby("file").indices.values())
    for column in range(len(FIGURES)):

        def on(drawn: np.ndarray, column: int = column) -> float:
            return measure(column, np.concatenate([photos[at] for at in drawn]))

        (low, high), digits = bootstrap_interval(on, len(photos), _DRAWS), 2 if column else 1
        yield f"{on(np.arange(len(photos))):{sign}.{digits}f} ± {(high - low) / 2:.{digits}f}"


def random_maps(categories: np.ndarray) -> list[float]:
    draws = np.random.default_rng(0).random((_DRAWS, *categories.shape))
    return [mean_average_precision(categories, scores) for scores in draws]


def blanked(frame: Frame, people: pd.DataFrame) -> Frame:
    """Fills a square over each face that COCO's keypoints mark, whether or not a detector would find it."""
    squares = []
    for box, (_, person) in zip(frame.boxes, people[people.file == frame.source].iterrows(), strict=True):
        x, y, state = person.filter(regex="^nose_|_eye_|_ear_").to_numpy(float).reshape(-1, 3).T
        if len(points := np.column_stack([x, y])[state > 0]):
            face = Region.around(np.concatenate([points.min(0), points.max(0)]), 1.8)
            half = max(face.size, 0.2 * (box[2:] - box[:2]).max()) / 2
            square = np.array([face.x - half, face.y - half, face.x + half, face.y + half])
            squares.append(square.clip(np.tile(box[:2], 2), np.tile(box[2:], 2)))
    return replace(frame, image=without(frame.image, np.array(squares)))


def ablation(pipeline: Pipeline, readings: list[Readings], people: pd.DataFrame, usual: EmoticLabels) -> None:
    truth, assembly = EmoticLabels.of(people), pipeline.assembly

    def pooled(names: Sequence[str]) -> Predictions:
        chosen = [{name: one[name] for name in names} for one in readings]
        return Predictions.filled(assembly.fusion.fuse(chosen, assembly.modalities, assembly.labels), usual)

    def level(guess: Predictions) -> Iterator[str]:
        return cells(lambda column, rows: figure(column, truth[rows], guess[rows]), people)

    def gain(others: Sequence[Predictions]) -> Iterator[str]:
        """Paired, against whichever of `others` is best on that figure."""
        rivals = [(min if at else max)(others, key=lambda one: figure(at, truth, one)) for at in range(len(FIGURES))]
        return cells(
            lambda at, rows: figure(at, truth[rows], fused[rows]) - figure(at, truth[rows], rivals[at][rows]),
            people,
            "+",
        )

    prior, fused, singles = pooled([]), pooled(MODALITIES), {name: pooled([name]) for name in MODALITIES}
    read = {name: sum(isinstance(one[name], Evidence) for one in readings) for name in MODALITIES}
    rows = [["Prior", *level(prior)]]
    rows += [[f"`{name}` ({read[name]} read)", *level(guess)] for name, guess in singles.items()]
    rows += [[f"All but `{name}`", *level(pooled([n for n in MODALITIES if n != name]))] for name in MODALITIES]
    rows += [["All four", *level(fused)], ["All four less the prior", *gain([prior])]]
    print_table(["", *FIGURES], [*rows, ["All four less the best one", *gain(list(singles.values()))]])


def validation(data: Path, cache: Path) -> None:
    people, usual = read_people(data, "val"), EmoticLabels.of(read_people(data, "train"))
    embeddings, truth = CachedEmbeddings(recipe_run(data, cache)), EmoticLabels.of(people).categories
    chance = random_maps(truth)
    click.echo(f"{len(people)} validation people. Random scores: mAP {np.mean(chance):.1f} ± {np.std(chance):.1f}\n")
    with Pipeline(MODALITIES, explainers=[]) as pipeline:
        for title, shown in (("As they are", lambda frame: frame), ("Faces blanked", lambda one: blanked(one, people))):
            readings: list[Readings] = []
            for frame in map(shown, frames_of(data, people)):
                readings += pipeline.inspect(frame.image, boxes=frame.boxes, cues=embeddings.cues(frame)).readings
            click.echo(f"{title}\n")
            ablation(pipeline, readings, people, usual)


def pooled_by_fold(readings: list[Readings], people: pd.DataFrame, known: Mapping[str, Modality]) -> list[Verdict]:
    """Each person's verdict from weights that were fitted without that person's photo."""
    labels, verdicts = EmoticLabels.of(people), {}
    for seen, unseen in folds(people.file.to_numpy()):
        pool = Pool(PoolOptions(), Resources(), fit_weights([readings[row] for row in seen], labels[seen], known))
        verdicts |= dict(zip(unseen, pool.fuse([readings[row] for row in unseen], known, EMOTIONS), strict=True))
    return [verdicts[row] for row in range(len(readings))]


def cross_validation(data: Path, cache: Path) -> None:
    run = recipe_run(data, cache)
    people, known = read_people(data, "train"), modalities(run)
    truth, heads = EmoticLabels.of(people), trainings(run, people)
    readings = held_out_readings(run, people, heads)
    variants = {"Prior": [Evidence()] * len(people), "`posture`": [one["posture"] for one in readings]}
    for name, training in heads.items():
        variants |= {f"`{name}`, {' and '.join(some)} only": training.held_out(some) for some in _FEWER_GUESSES}
        variants[f"`{name}`"] = [one[name] for one in readings]
    variants["All four, own weights"] = Pool(PoolOptions(fitted=False), Resources()).fuse(readings, known, EMOTIONS)
    variants["All four, fitted weights"] = pooled_by_fold(readings, people, known)
    unseen = [rows for _, rows in folds(people.file.to_numpy())]

    def row(answers: Sequence[Evidence | Verdict | Absent]) -> list[str]:
        guess, happy = Predictions.filled(answers, truth), EMOTIONS.index("happy")
        # Each fold's heads have their own base rates, which would upset a ranking across folds.
        by_fold = [mean_average_precision(truth.categories[rows], guess.categories[rows]) for rows in unseen]
        return [
            f"{np.mean(by_fold):.1f}",
            *(f"{figure(column, truth, guess):.2f}" for column in range(1, len(FIGURES))),
            f"{log_loss(truth.categories, guess.categories):.4f}",
            f"{log_loss(truth.emotions[:, happy], guess.emotions[:, happy]):.3f}",
        ]

    click.echo(f"{len(people)} training people, five folds by photo\n")
    headers = ["", *FIGURES, "Category log loss", "Happy log loss"]
    print_table(headers, [[title, *row(answers)] for title, answers in variants.items()])


@click.command()
@data_argument
@cache_option
@click.option("--cross-validate", is_flag=True, help="Compare the design's variants on the training people instead.")
def main(data: Path, cache: Path, cross_validate: bool) -> None:
    """DATA holds emotic/."""
    (cross_validation if cross_validate else validation)(data, cache)


if __name__ == "__main__":
    main()
