"""`emocore train` and `emocore eval`."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emocore.cli.options import pipeline_options, pipeline_options_but, settings_from

if TYPE_CHECKING:
    from emocore.datasets.examples import Dataset
    from emocore.trained.folder import Model

_FOR_RECIPES = {"overwrite", "cache", "device", "threads", "models_dir"}


def data_options[F: Callable[..., Any]](command: F) -> F:
    options: list[Callable[[F], F]] = [
        click.argument("data", type=click.Path(path_type=Path)),
        click.option("--labels", metavar="COLUMN", help="A manifest's column of classes.  [default: label or labels]"),
        click.option("--ratings", metavar="A,B", help="Its columns of numbers.  [default: valence,arousal,dominance]"),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def dataset_from(options: dict[str, Any]) -> Dataset:
    from emocore.datasets.layouts import read_dataset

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
@click.option("--network", is_flag=True, help="Train the modality's whole network, not only a head.")
@click.option(
    "--design", multiple=True, metavar="KEY=VALUE", help="Change that network, as in epochs=10 or paper=true."
)
@click.option("--recipe", metavar="NAME", help="Make these bundled weights again; see `emocore models`.")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, help="Of the folds and all training.  [default: 0]")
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
    from emocore.pipeline.settings import assignment, merged

    if bare := [one for one in options["design"] if "=" not in one]:
        raise click.UsageError(f"--design takes KEY=VALUE, such as epochs=10, not '{bare[0]}'.")
    modalities = {"modalities": ",".join(options["chosen"])} if options["chosen"] else {}
    settings = settings_from(options | modalities)
    design = merged({"options": {"design": {}}}, *(assignment(f"design.{one}") for one in options["design"]))
    shared = {"overwrite": options["overwrite"], "cache": False if options["no_cache"] else options["cache"] or True}
    model = (_reproduced if options["recipe"] else _trained)(options, design["options"]["design"], shared | settings)
    click.echo(f"\nUse it with: emocore run INPUT --model {shlex.quote(str(model.folder))}", err=True)


def _trained(options: dict[str, Any], design: dict[str, Any], settings: dict[str, Any]) -> Model:
    from emocore.training import trainer
    from emocore.training.card import Training

    network, seed = design or options["network"], options["seed"]
    model = trainer.train(
        dataset_from(options), options["output"], network=network, seed=seed, progress=True, **settings
    )
    click.echo(Training.model_validate(model.description.training).summary())
    return model


def _reproduced(options: dict[str, Any], design: dict[str, Any], settings: dict[str, Any]) -> Model:
    from emocore.training.recipes import reproduce

    if settings.keys() - _FOR_RECIPES or any(options[name] for name in ("seed", "labels", "ratings", "network")):
        raise click.UsageError("A recipe fixes what is trained and how. It takes --device and --threads.")
    return reproduce(options["recipe"], options["data"], options["output"], design=design, **settings)


@click.command("eval")
@data_options
@click.option("-o", "--output", metavar="DIR", type=click.Path(path_type=Path), help="Save the report and predictions.")
@click.option("--overwrite", is_flag=True, help="Replace the report that is in DIR.")
@click.option("--split", metavar="NAME", help="train, val or test.  [default: test, or else val, or else everything]")
@click.option("--by", metavar="A,B", help="Columns of subgroups.  [default: those of gender, age and ethnicity]")
@pipeline_options
def evaluate(output: Path | None, overwrite: bool, split: str | None, by: str | None, **options: Any) -> None:
    """Measure a pipeline or a trained model on labelled DATA, in any layout that `emocore train` reads."""
    from emocore.evaluation import evaluator
    from emocore.evaluation.report import check_report_folder

    if output:
        check_report_folder(output, overwrite)
    settings = settings_from(options)
    report = evaluator.evaluate(dataset_from(options), split=split, by=names_in(by), progress=True, **settings)
    click.echo(report)
    if output:
        report.save(output, overwrite=overwrite)
