"""PERI's ablation: each variant is trained on EMOTIC's training people, and scored on the validation people."""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.command import cache_option, data_argument, print_table, recipe_run
from benchmarks.emotic import FIGURES, cells, figure
from emocore_plugins.shared.emotic import EmoticLabels, people_file

VARIANTS = {
    "No PAS image": {"pas": "none"},
    "Early fusion": {"pas": "early"},
    "Late fusion": {"pas": "late"},
    **{f"Cont-In, σ = {sigma}": {"sigma": sigma} for sigma in (1, 3, 5, 7)},
    "Cont-In on both streams": {"pas": "both"},
}


def as_labels(targets: np.ndarray) -> EmoticLabels:
    return EmoticLabels(targets[:, :-3], np.empty((len(targets), 0)), targets[:, -3:])


@click.command()
@data_argument
@cache_option
@click.option("--device", default="auto", show_default=True)
def main(data: Path, cache: Path, device: str) -> None:
    """DATA holds emotic/. Run it again to continue after a stop."""
    rows, baseline = [], None
    for title, design in VARIANTS.items():
        run = replace(recipe_run(data, cache, device=device), design=design)
        trainer, prepared = run.trainer_on(people_file(data), "peri")
        trained = np.arange(len(prepared.train.people) + len(prepared.val.people)) < len(prepared.train.people)
        guess = as_labels(prepared.space.targets_of(trainer.outputs(*trainer.fitted(trained), ~trained)))
        truth, baseline = as_labels(prepared.val.dataset.targets(prepared.space)), baseline or guess
        people = pd.DataFrame({"file": prepared.val.groups})

        def level(at: int, drawn: np.ndarray, guess: EmoticLabels = guess, truth: EmoticLabels = truth) -> float:
            return figure(at, truth[drawn], guess[drawn])

        gain = next(cells(lambda at, drawn, other=baseline: level(at, drawn) - level(at, drawn, other), people, "+"))
        mean_ap, *errors = cells(level, people)
        rows.append([title, mean_ap, "" if guess is baseline else gain, *errors])
        click.echo(rows[-1], err=True)
    print_table(["", FIGURES[0], "Less the first row", *FIGURES[1:]], rows)


if __name__ == "__main__":
    main()
