"""The commands that read results: `emocore summary` and `emocore report`."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from emocore.cli.options import output_options, output_path, quiet_on_closed_pipe
from emocore.errors import UsageError
from emocore.outputs.formats import choose_format, is_device, terminal_width

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("results", nargs=-1, required=True, type=_FILE)
@click.option("--intervals", type=_FILE, help="A CSV with start and end, and optionally file and your own columns.")
@output_options
def summary(results: tuple[Path, ...], intervals: Path | None, **options: Any) -> None:
    """Sum up the results of `emocore run` for each person, over each video or over your own intervals."""
    from tqdm import tqdm

    from emocore.analysis.intervals import Intervals
    from emocore.analysis.summary import Summary
    from emocore.files import replacing
    from emocore.outputs.destinations import claimed, writing
    from emocore.outputs.meta import declared_measures
    from emocore.outputs.reading import read_records
    from emocore.outputs.summaries import summary_table, write_summary

    output = output_path(options)
    form = choose_format(options["format"], output, sys.stdout.isatty())
    file = output if output and not is_device(output) else None
    if file and os.path.realpath(file) in [os.path.realpath(path) for path in (*results, intervals) if path]:
        raise UsageError(f"{file} is also an input. Choose another -o.")
    with quiet_on_closed_pipe(), writing(output or "stdout"), ExitStack() as stack:
        if file:
            stack.enter_context(claimed(file, options["overwrite"], "Add --overwrite, or choose another file."))
        table = Intervals(intervals) if intervals else None
        records = (record for path in results for record in read_records(path))
        with tqdm(records, unit=" frames", delay=1, leave=False, disable=None) as counted:
            made = Summary(counted, table, declared_measures(*results))
        target = stack.enter_context(replacing(file) if file else output.open("ab")) if output else sys.stdout.buffer
        if form == "table":
            encoding, width = ("utf-8", None) if output else (sys.stdout.encoding, terminal_width())
            target.writelines(line.encode(encoding, "backslashreplace") for line in summary_table(made, width))
        else:
            write_summary(made, form, target)
        target.flush()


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
    from emocore.report.page import write_report

    output = output or results.with_suffix(".html")
    folders = [media] if media else [Path(), results.parent]
    write_report(results, output, None if no_pictures else folders, overwrite)
    click.echo(f"Wrote {output}", err=True)
