"""What the commands that write tables share."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from emocore.outputs.formats import FORMATS

F = TypeVar("F", bound=Callable[..., Any])
_CLOSED_PIPE = 141  # what a shell reports for any other tool


def output_options(command: F) -> F:
    file = click.Path(dir_okay=False, allow_dash=True, readable=False, path_type=Path)
    format_help = "[default: by the suffix of -o; else table on a terminal, jsonl in a pipe]"
    command = click.option("--overwrite", is_flag=True, help="Replace the -o file if it exists.")(command)
    command = click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), help=format_help)(command)
    return click.option("-o", "--output", type=file, help="Write to this file.  [default: stdout]")(command)


def output_path(options: Mapping[str, Any]) -> Path | None:
    return None if options["output"] in (None, Path("-")) else options["output"].expanduser()


@contextmanager
def quiet_on_closed_pipe() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes stdout once more as it ends
        sys.exit(_CLOSED_PIPE)
