"""The commands that read results: `emocore summary`, `emocore report` and `emocore export`."""

import math
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from emocore.cli.options import output_options, output_path, quiet_on_closed_pipe
from emocore.errors import UsageError
from emocore.outputs.formats import choose_format, is_device, terminal_width

if TYPE_CHECKING:
    from emocore.analysis.people import People
    from emocore.outputs.summaries import Sums
    from emocore.results.record import Record

_FILE = click.Path(dir_okay=False, path_type=Path)
_people_option = click.option("--people", type=_FILE, help="A CSV with file, name, and id or a seat as x1,y1,x2,y2.")
_media_option = click.option(
    "--media",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder in which the run was started.  [default: this one, then that of RESULTS]",
)
# The other tables of `summary`, with the options that each has no use for.
_UNUSED = {"quality": ("synchrony", "intervals", "baseline", "undisturbed"), "synchrony": ("baseline", "undisturbed")}


@click.command()
@click.argument("results", nargs=-1, required=True, type=_FILE)
@_people_option
@click.option("--intervals", type=_FILE, help="A CSV with start and end, and optionally file and your own columns.")
@click.option("--baseline", metavar="NAME", help="Add each mean's change from the interval called NAME.")
@click.option(
    "--undisturbed", is_flag=True, help="Leave each person's speech, and any state like it, out of the means."
)
@click.option("--quality", is_flag=True, help="Instead, tell which videos deserve a look, the worst first.")
@click.option(
    "--synchrony", metavar="A,B", multiple=True, help="Instead, correlate these measures between named people."
)
@click.option(
    "--max-lag",
    type=click.FloatRange(0, 60),
    metavar="SECONDS",
    help="How far one may lag behind the other in --synchrony.  [default: 5]",
)
@output_options
def summary(results: tuple[Path, ...], **options: Any) -> None:
    """Sum up the results of `emocore run` for each person, over each video or over your own intervals."""
    from emocore.outputs.summaries import summary_table, write_summary

    for table, unused in _UNUSED.items():
        if options[table] and (other := next((name for name in unused if options[name]), None)):
            raise UsageError(f"--{table} makes a table of its own, which --{other} has no part in. Run them apart.")
    if options["max_lag"] is not None and (math.isnan(options["max_lag"]) or not options["synchrony"]):
        raise UsageError("--max-lag takes seconds, and goes with --synchrony MEASURE.")
    output = output_path(options)
    form = choose_format(options["format"], output, sys.stdout.isatty())
    with _opened(output, options["overwrite"], [*results, options["intervals"], options["people"]]) as target:
        made = _sums(results, options)
        if form == "table":
            encoding, width = ("utf-8", None) if output else (sys.stdout.encoding, terminal_width())
            target.writelines(line.encode(encoding, "backslashreplace") for line in summary_table(made, width))
        else:
            write_summary(made, form, target)


def _sums(results: Sequence[Path], options: dict[str, Any]) -> Sums:
    from emocore.analysis.intervals import Intervals
    from emocore.analysis.quality_table import QualityTable
    from emocore.analysis.summary import Summary
    from emocore.analysis.synchrony import MAX_LAG_S, Synchrony
    from emocore.outputs.meta import declared_measures

    intervals, people = options["intervals"] and Intervals(options["intervals"]), _people(options["people"])
    records, measures = _records(results, people), declared_measures(*results)
    if options["synchrony"]:
        wanted = [name.strip() for name in ",".join(options["synchrony"]).split(",")]
        max_lag_s = MAX_LAG_S if options["max_lag"] is None else options["max_lag"]
        return Synchrony(records, wanted, intervals, measures, people=people, max_lag_s=max_lag_s)
    if options["quality"]:
        return QualityTable(records, measures, people=people, lengths_s=_lengths_s(results))
    chosen = {name: options[name] for name in ("baseline", "undisturbed")}
    return Summary(records, intervals, measures, people=people, lengths_s=_lengths_s(results), **chosen)


@click.command()
@click.argument("results", type=click.Path(dir_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="[default: RESULTS as .html]")
@click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
@_media_option
@click.option("--no-pictures", is_flag=True, help="Leave every photo and piece of visual evidence out of the page.")
@_people_option
def report(
    results: Path, output: Path | None, overwrite: bool, media: Path | None, no_pictures: bool, people: Path | None
) -> None:
    """Make one offline web page from the results of `emocore run`."""
    from emocore.report.page import write_report

    output = output or results.with_suffix(".html")
    write_report(results, output, None if no_pictures else _folders(media, [results]), overwrite, _people(people))
    click.echo(f"Wrote {output}", err=True)


@click.command()
@click.argument("results", nargs=-1, required=True, type=_FILE)
@click.option(
    "-o",
    "--output",
    type=click.Path(allow_dash=True, readable=False, path_type=Path),
    help="FILE.eaf for one video, a folder for a file each, or a text file for --methods.",
)
@click.option("--overwrite", is_flag=True, help="Replace files that exist.")
@_people_option
@click.option("--video", metavar="NAME", help="Export only this video.")
@_media_option
@click.option("--methods", is_flag=True, help="Instead, write a methods paragraph, with versions, models and credits.")
def export(results: tuple[Path, ...], **options: Any) -> None:
    """Write the results of `emocore run` for ELAN, with tiers for each person; or say how they were made."""
    output = output_path(options)
    if options["methods"] or (output and output.suffix.lower() in (".txt", ".md")):
        _export_methods(results, output, options["overwrite"], options["people"])
        return
    if not output:
        raise UsageError("Add -o FILE.eaf for one video, -o FOLDER for a file each, or --methods.")
    from emocore.analysis.recordings import of_video, recordings
    from emocore.outputs.exporting import export_elan
    from emocore.outputs.meta import declared_measures, recorded_media

    _check_apart(output, [*results, options["people"]])
    people = _people(options["people"])
    found = recordings(_records(results, people), _lengths_s(results))
    files = export_elan(
        of_video(found, options["video"]) if options["video"] else found,
        output,
        measures=declared_measures(*results),
        people=people,
        media=recorded_media(*results),
        folders=_folders(options["media"], results),
        overwrite=options["overwrite"],
    )
    click.echo(f"Wrote {files[0] if len(files) == 1 else f'{len(files)} files into {output}'}", err=True)


def _export_methods(results: Sequence[Path], output: Path | None, overwrite: bool, people: Path | None) -> None:
    from emocore.outputs.meta import meta_path, read_meta
    from emocore.outputs.methods import methods_text

    if output and (output.suffix.lower() == ".eaf" or os.path.isdir(output)):  # noqa: PTH112  (it never raises)
        raise UsageError("--methods writes text. Use -o FILE.md, and export for ELAN in a command of its own.")
    texts = []
    for path in results:
        if not (meta := read_meta(path)):
            raise UsageError(f"{meta_path(path)} is missing or damaged, and only it tells how the results were made.")
        texts.append(methods_text(meta))
    with _opened(output, overwrite, [*results, people]) as target:
        target.write("\n".join(texts).encode())


def _people(table: Path | None) -> People | None:
    from emocore.analysis.people import People

    return People(table) if table else None


def _records(results: Sequence[Path], people: People | None) -> Iterator[Record]:
    from tqdm import tqdm

    from emocore.outputs.reading import read_records

    records = (record for path in results for record in read_records(path))
    with tqdm(records, unit=" frames", delay=1, leave=False, disable=None) as counted:
        yield from people.named(counted) if people else counted


def _lengths_s(results: Sequence[Path]) -> dict[str, float | None]:
    from emocore.outputs.meta import recorded_media

    return {source: media.duration_s for source, media in recorded_media(*results).items()}


def _folders(media: Path | None, results: Sequence[Path]) -> list[Path]:
    return [media] if media else [Path(), *(path.parent for path in results)]


def _check_apart(output: Path, inputs: Sequence[Path | None]) -> None:
    read = [name for path in inputs if path for name in (path, f"{path}.meta.json")]
    if os.path.realpath(output) in map(os.path.realpath, read):
        raise UsageError(f"{output} is also an input. Choose another -o.")


@contextmanager
def _opened(output: Path | None, overwrite: bool, inputs: Sequence[Path | None]) -> Iterator[BinaryIO]:
    """Stdout, a device, or a file that takes the place of an earlier one only once it is whole."""
    from emocore.files import replacing
    from emocore.outputs.destinations import claimed, writing

    file = output if output and not is_device(output) else None
    with quiet_on_closed_pipe(), writing(output or "stdout"), ExitStack() as stack:
        if file:
            _check_apart(file, inputs)
            stack.enter_context(claimed(file, overwrite, "Add --overwrite, or choose another file."))
        target = stack.enter_context(replacing(file) if file else output.open("ab")) if output else sys.stdout.buffer
        yield target
        target.flush()
