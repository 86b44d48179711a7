"""`emocore run` and `emocore serve`."""

import logging
import os
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emocore.cli.options import output_options, output_path, pipeline_options, quiet_on_closed_pipe, settings_from
from emocore.errors import UsageError
from emocore.outputs.formats import choose_format

if TYPE_CHECKING:
    from emocore.media.inputs import Input

logger = logging.getLogger(__name__)


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@output_options
@click.option("--resume", is_flag=True, help="Continue the -o file of a run that was stopped.")
@click.option(
    "--boxes",
    type=click.Path(dir_okay=False, path_type=Path),
    help="People as CSV: file,x1,y1,x2,y2, and optionally name.",
)
@click.option(
    "--annotate", metavar="DIR", type=click.Path(file_okay=False, path_type=Path), help="Draw the results into DIR."
)
@click.option("--blur-faces", is_flag=True, help="Blur the faces in what --annotate draws.")
@pipeline_options
@click.option("--workers", type=click.IntRange(min=1), metavar="N", help="Analyse N files at once.  [default: 1]")
@click.option("--executor", type=click.Choice(["local", "ray"]), default="local", help="Where the workers run.")
@click.option(
    "--ray-address", metavar="HOST:PORT", help="The cluster to join.  [default: $RAY_ADDRESS, or a local one]"
)
@click.option(
    "--reconnect",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="How long to keep trying a lost camera or stream; inf for ever.  [default: 30]",
)
def run(inputs: tuple[str, ...], **options: Any) -> None:
    """Analyse photos, videos, folders, a camera (camera:0) or a stream URL.

    With no INPUT, a sample photo is analysed. Exit status: 0 all done, 1 some input failed, 2 wrong usage.
    """
    from emocore.jobs.job import Job
    from emocore.jobs.plan import Plan
    from emocore.jobs.worker import Annotation

    output, on_ray = output_path(options), options["executor"] == "ray"
    if options["blur_faces"] and not options["annotate"]:
        raise UsageError("--blur-faces changes what --annotate draws. Add --annotate DIR.")
    if output and not inputs:
        raise UsageError(f"Name what to analyse into {output}: a photo, a video, a folder, camera:0 or a URL.")
    plan = Plan(
        inputs=_found(inputs, options),
        settings=settings_from(options),
        output=output,
        format=choose_format(options["format"], output, sys.stdout.isatty()),
        boxes=options["boxes"],
        resume=options["resume"],
        overwrite=options["overwrite"],
        workers=options["workers"],
        ray=on_ray,
        ray_address=options["ray_address"] or (os.environ.get("RAY_ADDRESS") if on_ray else None),
        annotation=options["annotate"] and Annotation(options["annotate"], options["blur_faces"]),
    )
    with quiet_on_closed_pipe():
        sys.exit(Job(plan).run())


def _found(typed: tuple[str, ...], options: dict[str, Any]) -> list[Input]:
    from emocore.media.boxes import with_boxes
    from emocore.media.inputs import SAMPLE_PHOTO, find_inputs

    if not typed:
        logger.info("No INPUT was given, so this is the bundled sample photo. Try: emocore run YOUR_PHOTO.jpg")
    inputs = list(find_inputs(typed or [SAMPLE_PHOTO]))
    if options["annotate"]:
        inputs = _without_drawings(inputs, typed, options["annotate"])
    if options["reconnect"] is not None:
        inputs = [replace(entry, reconnect_s=options["reconnect"]) for entry in inputs]
    return with_boxes(inputs, options["boxes"]) if options["boxes"] else inputs


def _without_drawings(inputs: list[Input], typed: tuple[str, ...], folder: Path) -> list[Input]:
    """Drawings below an input folder would be taken for inputs when the command is run again or resumed."""
    drawings = folder.resolve()
    for name in typed:
        if os.path.isdir(name) and drawings.is_relative_to(Path(name).resolve()):  # noqa: PTH112  (it never raises)
            if drawings == Path(name).resolve():
                raise UsageError(f"{folder} is an input, where drawings would pass for media. Annotate into another.")
            others = [entry for entry in inputs if not entry.path.resolve().is_relative_to(drawings)] or inputs
            if len(others) < len(inputs):
                logger.info("The files in %s are not analysed, since the drawings go there.", folder)
            return others
    return inputs


@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="The address to listen on. Any but loopback needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free port.")
@click.option("--token", envvar="EMOCORE_TOKEN", show_envvar=True, help="What clients must send as a bearer token.")
@click.option(
    "--max-upload", type=click.FloatRange(0, 1e6, min_open=True), default=200, metavar="MB", help="Largest file."
)
@click.option(
    "--max-megapixels", type=click.FloatRange(0.1, 250), default=52, metavar="N", help="Largest picture or frame."
)
@click.option("--workers", type=click.IntRange(1), default=1, help="Requests analysed at the same instant.")
@click.option("--queue", type=click.IntRange(0), default=8, help="Further requests that may wait; the rest get 503.")
@pipeline_options
def serve(host: str, port: int, token: str | None, max_upload: float, workers: int, queue: int, **options: Any) -> None:
    """Serve a REST API, a page on which to drop a photo or video, and a live view from the browser's camera."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "python_multipart", "websockets"))):
        raise UsageError('The server is an extra. In a clone of emocore, run: pip install ".[serve]"')
    from emocore.server import app
    from emocore.server.gate import Limits

    limits = Limits(max_upload, workers, queue, megapixels=options["max_megapixels"])
    app.serve(settings_from(options), host, port, limits, token)
