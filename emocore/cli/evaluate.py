"""`emocore eval`."""

from pathlib import Path
from typing import Any

import click

from emocore.cli.settings import pipeline_options, settings_from
from emocore.cli.train import data_options, dataset_from, names_in


@click.command("eval")
@data_options
@click.option("-o", "--output", metavar="DIR", type=click.Path(path_type=Path), help="Also save the report into DIR.")
@click.option("--overwrite", is_flag=True, help="Replace the report that is in DIR.")
@click.option("--split", metavar="NAME", help="train, val or test.  [default: test, or else val, or else everything]")
@click.option("--by", metavar="A,B", help="Columns of subgroups.  [default: those of gender, age and ethnicity]")
@pipeline_options
def evaluate(output: Path | None, overwrite: bool, split: str | None, by: str | None, **options: Any) -> None:
    """Measure a pipeline or a trained model on labelled DATA, in any layout that `emocore train` reads."""
    from emocore.training import evaluation
    from emocore.training.report import check_report_folder

    if output:
        check_report_folder(output, overwrite)
    settings = settings_from(options)
    report = evaluation.evaluate(dataset_from(options), split=split, by=names_in(by), progress=True, **settings)
    click.echo(report)
    if output:
        report.save(output, overwrite=overwrite)
