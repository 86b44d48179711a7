"""`emocore run`."""

import sys
from pathlib import Path
from typing import Any

import click


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@click.option("--modalities", metavar="A,B", help="What to read; see `emocore plugins`.  [default: the preset's]")
@click.option("--fusion", metavar="NAME", help="How to join the modalities.  [default: pool]")
@click.option("--device", metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.  [default: auto]")
@click.option("--boxes", type=click.Path(dir_okay=False, path_type=Path), help="People as CSV: file,x1,y1,x2,y2.")
@click.option("--face-crops", is_flag=True, default=None, help="Each image is one face, already cut out.")
@click.option("--fps", type=float, help="Analyse at most this many frames a second.  [default: every frame]")
def run(inputs: tuple[str, ...], boxes: Path | None, **settings: Any) -> None:
    """Analyse photos, videos and folders."""
    from emocore.media.boxes import with_boxes
    from emocore.media.inputs import SAMPLE_PHOTO, find_inputs
    from emocore.pipeline.pipeline import Pipeline
    from emocore.results.record import Failure

    found = list(find_inputs(inputs or [SAMPLE_PHOTO]))
    failed = False
    with Pipeline(progress=True, **{key: value for key, value in settings.items() if value is not None}) as pipeline:
        for record in pipeline.run(with_boxes(found, boxes) if boxes else found):
            click.echo(record.model_dump_json())
            if isinstance(record, Failure):
                failed = True
                click.echo(record.error, err=True)
    sys.exit(failed)
