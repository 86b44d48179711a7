"""`emocore report`."""

from pathlib import Path

import click


@click.command()
@click.argument("results", type=click.Path(dir_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="[default: RESULTS as .html]")
@click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
@click.option(
    "--media",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder in which the run was started.  [default: this one, then that of RESULTS]",
)
@click.option("--no-pictures", is_flag=True, help="Leave every photo and piece of visual evidence out of the page.")
def report(results: Path, output: Path | None, overwrite: bool, media: Path | None, no_pictures: bool) -> None:
    """Make one offline web page from the results of `emocore run`."""
    from emocore.report.writing import write_report

    output = output or results.with_suffix(".html")
    folders = [media] if media else [Path(), results.parent]
    write_report(results, output, None if no_pictures else folders, overwrite)
    click.echo(f"Wrote {output}", err=True)
