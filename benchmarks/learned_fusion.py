"""The learned fusions against `pool` and the best single modality, on EMOTIC's people with photos."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd

from benchmarks.command import cache_option, data_argument, print_table, recipe_run
from benchmarks.emotic import FIGURES, Predictions, blanked, cells, figure, pooled_by_fold
from emocore import Pipeline
from emocore.labels import EMOTIONS
from emocore.plugin import Evidence, Readings, Resources, Verdict
from emocore_plugins.fusion.learned import Adaptive, Concat, LearnedOptions
from emocore_plugins.fusion.recipe import MODALITIES, held_out_readings, modalities
from emocore_plugins.shared.embedding_fit import trainings
from emocore_plugins.shared.emotic import CachedEmbeddings, EmoticLabels, frames_of, labelled_rows, read_people


def compare(
    fused: Mapping[str, Sequence[Verdict]], readings: Sequence[Readings], people: pd.DataFrame, usual: EmoticLabels
) -> None:
    truth, everyone = EmoticLabels.of(people), range(len(FIGURES))
    guesses = {name: Predictions.filled(verdicts, usual) for name, verdicts in fused.items()}
    singles = [Predictions.filled([one[name] for one in readings], usual) for name in MODALITIES]

    def best(rivals: Sequence[Predictions]) -> list[Predictions]:
        return [(min if at else max)(rivals, key=lambda one: figure(at, truth, one)) for at in everyone]

    def level(rivals: Sequence[Predictions]) -> list[str]:
        return [f"{figure(at, truth, one):.{2 if at else 1}f}" for at, one in enumerate(best(rivals))]

    def lead(rivals: Sequence[Predictions]) -> Iterator[str]:
        own, others = guesses["adaptive"], best(rivals)
        return cells(
            lambda at, rows: figure(at, truth[rows], own[rows]) - figure(at, truth[rows], others[at][rows]), people, "+"
        )

    rows = [["Prior", *level([Predictions.filled([Evidence()] * len(people), usual)])]]
    rows += [["Best single modality", *level(singles)], *([f"`{n}`", *level([one])] for n, one in guesses.items())]
    rows += [
        ["`adaptive` less the best single", *lead(singles)],
        ["`adaptive` less `concat`", *lead([guesses["concat"]])],
    ]
    print_table(["", *FIGURES], rows)


def validation(data: Path, cache: Path) -> None:
    people, usual = read_people(data, "val"), EmoticLabels.of(read_people(data, "train"))
    embeddings, frames = CachedEmbeddings(recipe_run(data, cache)), list(frames_of(data, people))
    with Pipeline(MODALITIES, explainers=[]) as pipeline:
        readings, hidden = (
            [
                one
                for frame in shown
                for one in pipeline.inspect(frame.image, boxes=frame.boxes, cues=embeddings.cues(frame)).readings
            ]
            for shown in (frames, [blanked(frame, people) for frame in frames])
        )
    assemblies = {name: Pipeline(MODALITIES, fusion=name).assembly for name in ("pool", "concat", "adaptive")}

    def fused(name: str, shown: Sequence[Readings]) -> Sequence[Verdict]:
        return assemblies[name].fusion.fuse(shown, assemblies[name].modalities, EMOTIONS)

    click.echo(f"{len(people)} validation people\n")
    compare({name: fused(name, readings) for name in assemblies}, readings, people, usual)
    faced = [row for row, one in enumerate(readings) if isinstance(one["face"], Evidence)]
    rows = []
    for title, shown in (("As they are", readings), ("Faces blanked", hidden)):
        told = [one.details for one in fused("adaptive", shown)]
        shares = np.array([[one.get(name, {}).get("attention", 0) for name in MODALITIES] for one in told])
        rows.append([title, *(f"{column.mean():.2f} ± {column.std():.2f}" for column in shares[faced].T)])
    print_table([f"Attention, {len(faced)} people with a readable face", *MODALITIES], rows)


def cross_validation(data: Path, cache: Path) -> None:
    run = recipe_run(data, cache)
    people, known = read_people(data, "train"), modalities(run)
    readings, labelled = held_out_readings(run, people, trainings(run, people)), labelled_rows(people)
    fused = {"pool": pooled_by_fold(readings, people, known)}
    with TemporaryDirectory() as scratch:
        for kind in (Concat, Adaptive):
            _, targets = kind(LearnedOptions(), Resources()).fit(readings, known, labelled, 0, Path(scratch, kind.name))
            fused[kind.name] = [
                Verdict() if np.isnan(one[0]) else Verdict(**labelled.space.fields(one)) for one in targets
            ]
    click.echo(f"{len(people)} training people, five folds by photo\n")
    compare(fused, readings, people, EmoticLabels.of(people))


@click.command()
@data_argument
@cache_option
@click.option("--cross-validate", is_flag=True, help="Measure on the training people, fold by fold, instead.")
def main(data: Path, cache: Path, cross_validate: bool) -> None:
    """DATA holds emotic/."""
    (cross_validation if cross_validate else validation)(data, cache)


if __name__ == "__main__":
    main()
