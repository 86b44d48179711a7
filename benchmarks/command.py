"""What the benchmark commands share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
from tabulate import tabulate

data_argument = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    click.echo(tabulate(rows, headers, tablefmt="github", disable_numparse=True) + "\n")
