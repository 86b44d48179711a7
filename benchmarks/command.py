"""What the benchmark commands share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from tabulate import tabulate

from emocore.datasets.cache import Cache

if TYPE_CHECKING:
    from emocore.training.recipes import RecipeRun

data_argument = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
cache_option = click.option(
    "--cache", type=click.Path(path_type=Path), default=Cache().folder, help="Keeps slow results, as for training."
)


def recipe_run(data: Path, cache: Path, **settings: Any) -> RecipeRun:
    """For the recipes' own readers. `settings` are those of `Resources`."""
    from emocore.plugin import Resources
    from emocore.training.recipes import RecipeRun  # it imports torch

    return RecipeRun(data, Cache(cache), Resources(**settings))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    click.echo(tabulate(rows, headers, tablefmt="github", disable_numparse=True) + "\n")
