"""`emocore group`."""

import json
import os
from datetime import datetime
from pathlib import Path

import click

from emocore.errors import InputError, UsageError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group("group")
def cli() -> None:
    """Group emotion: refit its network, see why it answers as it does, or average recordings of one place."""


@cli.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=_FILE, required=True, help="The network's file, such as group.safetensors.")
@click.option("--linked", default=0, metavar="N", help="Learn edges between the N most varied tags.  [default: none]")
@click.option("--device", default="auto", show_default=True)
@click.option("--overwrite", is_flag=True, help="Replace the -o file if it exists.")
def fit(folder: Path, output: Path, linked: int, device: str, overwrite: bool) -> None:
    """Fit the network to the photos in FOLDER/positive, FOLDER/neutral and FOLDER/negative."""
    if output.exists() and not overwrite:
        raise UsageError(f"{output} exists. Pass --overwrite to replace it.")
    if not output.parent.is_dir():
        raise UsageError(f"Cannot write {output}: there is no folder {output.parent}. Make it first.")
    from emocore_plugins.group.folders import fit_folders

    model = fit_folders(folder, linked, progress=True, device=device)
    model.save(output)
    notes = model.notes
    click.echo(
        f"Fitted on {notes['photos']} photos, {notes['photos_with_faces']} of them with a readable face.\n"
        f"In the folds that chose the settings, the network was right for {notes['held_out_accuracy']:.0%}; "
        f"always giving the most common label, for {notes['majority']:.0%}.\n"
        f"To use it: emocore run INPUT --set group.network={output}"
    )


@cli.command()
@click.argument("photo", type=_FILE)
@click.option("--network", type=_FILE, help="A refitted network.  [default: the built-in one]")
def tags(photo: Path, network: Path | None) -> None:
    """Print every tag's contribution for PHOTO as JSON Lines, weightiest first."""
    from emocore.plugin import named
    from emocore_plugins.group.folders import observe
    from emocore_plugins.group.model import GroupModel

    model = GroupModel.load(network)
    for one in observe([photo], progress=True):
        if isinstance(one, InputError):
            raise one
        degrees = named(model.tagger.tags, model.tagger.seen(one.embedding))
        for tag, (seen, pulls) in model.contributions(one.embedding).items():
            click.echo(json.dumps({"tag": tag, "seen": seen, "degree": degrees[tag], **pulls}))


@cli.command()
@click.option(
    "--from",
    "dated",
    type=(_FILE, str),
    multiple=True,
    required=True,
    metavar="FILE START",
    help="Results of `emocore run`, and when the recording began: as 2026-05-01T18:30:00, or in seconds. Repeat it.",
)
@click.option("--every", default=60.0, show_default=True, metavar="SECONDS", help="Length of an interval.")
@click.option("--people", is_flag=True, help="Also list each person, with the shares among the others.")
def average(dated: tuple[tuple[Path, str], ...], every: float, people: bool) -> None:
    """Print each emotion's share across recordings of one place, as a JSON line per interval."""
    from emocore import read_records
    from emocore_plugins.group.place import Recording, average_of_place

    spellings: dict[str, str] = {}  # so that one file has one name, however its path was typed
    recordings = [
        Recording(spellings.setdefault(os.path.realpath(file), str(file)), _start(start), read_records(file))
        for file, start in dated
    ]
    for interval in average_of_place(recordings, every):
        click.echo(interval.model_dump_json(exclude=None if people else {"people"}))


def _start(text: str) -> datetime | float:
    try:
        return float(text)
    except ValueError:
        pass
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise UsageError(f"'{text}' is not a start. Write it as 2026-05-01T18:30:00, or in seconds.") from None
