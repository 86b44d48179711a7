"""`emocore new-plugin`."""

import shlex
from pathlib import Path

import click


@click.command("new-plugin")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--name", required=True, help="What the modality is called.")
def new_plugin(folder: Path, name: str) -> None:
    """Write an installable package with a working modality and its tests."""
    from emocore.scaffold import write_plugin

    write_plugin(folder, name)
    # A bare folder name would make pip look for a stranger's package of that name.
    install = f"pip install {shlex.quote(str(folder.absolute()))}"
    click.echo(f"Wrote {folder}. Next:\n  {install}\n  emocore run --modalities face,{name}", err=True)
