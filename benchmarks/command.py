"""What the benchmark commands share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
from tabulate import tabulate

from emocore.training.cache import Cache

data_argument = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
cache_option = click.option(
    "--cache", type=click.Path(path_type=Path), default=Cache().folder, help="Keeps slow results, as for training."
)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    click.echo(tabulate(rows, headers, tablefmt="github", disable_numparse=True) + "\n")
