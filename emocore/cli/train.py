"""`emocore train`."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emocore.cli.settings import F, pipeline_options_but, settings_from

if TYPE_CHECKING:
    from emocore.training.examples import Dataset


def data_options(command: F) -> F:
    options: list[Callable[[F], F]] = [
        click.argument("data", type=click.Path(path_type=Path)),
        click.option("--labels", metavar="COLUMN", help="A manifest's column of classes.  [default: label or labels]"),
        click.option("--ratings", metavar="A,B", help="Its columns of numbers.  [default: valence,arousal,dominance]"),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def dataset_from(options: dict[str, Any]) -> "Dataset":
    from emocore.training.layouts import read_dataset

    return read_dataset(options["data"], labels=options["labels"], ratings=names_in(options["ratings"]))


def names_in(text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]


@click.command()
@data_options
@click.option("-o", "--output", required=True, metavar="DIR", type=click.Path(path_type=Path), help="The new model.")
@click.option("--overwrite", is_flag=True, help="Replace the model that is in DIR.")
@click.option(
    "--modality", "--modalities", "chosen", multiple=True, metavar="A,B", help="What to read.  [default: face]"
)
@click.option("--fusion", metavar="NAME", help="Also train this fusion of them: adaptive or concat.")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, help="Of the folds and the fusion.  [default: 0]")
@click.option(
    "--cache",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="For features.  [default: $EMOCORE_CACHE or a cache]",
)
@click.option("--no-cache", is_flag=True, help="Keep nothing about the pictures on disk.")
@pipeline_options_but("modalities", "fusion", "model", "explainers", "smoothing_s")
def train(**options: Any) -> None:
    """Train a model on your own labels.

    DATA is a folder with a folder for each class, a CSV or JSONL manifest, or the label file of FER-2013, FER+ or
    EMOTIC. Run the same command again to continue after a stop.
    """
    from emocore.training import trainer
    from emocore.training.card import Training

    modalities = {"modalities": ",".join(options["chosen"])} if options["chosen"] else {}
    model = trainer.train(
        dataset_from(options),
        options["output"],
        seed=options["seed"],
        overwrite=options["overwrite"],
        cache=False if options["no_cache"] else options["cache"] or True,
        progress=True,
        **settings_from(options | modalities),
    )
    click.echo(Training.model_validate(model.description.training).summary())
    click.echo(f"\nUse it with: emocore run INPUT --model {shlex.quote(str(model.folder))}", err=True)
