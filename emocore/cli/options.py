"""The options that several commands share: those of the pipeline, and those of the output."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from emocore.outputs.formats import FORMATS

_FOLDER = click.Path(file_okay=False, path_type=Path)
_PRESETS_OWN = "  [default: the preset's]"

# By the name under which the command receives each.
_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "modalities": ("--modalities", {"metavar": "A,B", "help": f"What to read; see `emocore plugins`.{_PRESETS_OWN}"}),
    "fusion": ("--fusion", {"metavar": "NAME", "help": "How to join the modalities.  [default: pool]"}),
    "model": ("--model", {"type": click.Path(path_type=Path), "metavar": "DIR", "help": "What `emocore train` wrote."}),
    "preset": ("--preset", {"metavar": "NAME", "help": "fast, default, accurate or permissive."}),
    "explainers": ("--explainers", {"metavar": "A,B", "help": f"What to add to results, or ''.{_PRESETS_OWN}"}),
    "providers": ("--providers", {"metavar": "A,B", "help": "Providers to use in place of the default ones."}),
    "face_crops": ("--face-crops", {"is_flag": True, "help": "Each image is one face, already cut out."}),
    "fps": ("--fps", {"type": float, "help": "Analyse at most this many frames a second.  [default: every frame]"}),
    "smoothing_s": ("--smoothing", {"type": float, "help": "Seconds to steady scores over, or 0.  [default: 0.25]"}),
    "device": ("--device", {"metavar": "NAME", "help": "auto, cpu, cuda, cuda:N or mps.  [default: auto]"}),
    "threads": ("--threads", {"type": int, "help": "CPU threads for the networks.  [default: the cores, up to 8]"}),
    "models_dir": ("--models-dir", {"type": _FOLDER, "help": "For downloads.  [default: $EMOCORE_MODELS or a cache]"}),
    "config": ("--config", {"type": click.Path(dir_okay=False, path_type=Path), "help": "Settings as a YAML file."}),
    "assignments": ("--set", {"multiple": True, "metavar": "PLUGIN.KEY=VALUE", "help": "Set a plugin's option."}),
}  # fmt: skip

_CLOSED_PIPE = 141  # what a shell reports for any other tool


def pipeline_options[F: Callable[..., Any]](command: F) -> F:
    return pipeline_options_but()(command)


def pipeline_options_but[F: Callable[..., Any]](*left_out: str) -> Callable[[F], F]:
    def add(command: F) -> F:
        for name, (flag, attributes) in reversed(_OPTIONS.items()):
            if name not in left_out:
                command = click.option(flag, name, default=None, **attributes)(command)
        return command

    return add


def settings_from(options: Mapping[str, Any]) -> dict[str, Any]:
    """Keyword arguments for `Pipeline`, from a command's options. The command line wins over the file."""
    from emocore.pipeline.settings import assignment, merged, read_config

    given = {name: options[name] for name in _OPTIONS if options.get(name) is not None}
    path, assignments = given.pop("config", None), given.pop("assignments", ())
    return merged(read_config(path) if path else {}, given, *map(assignment, assignments))


def output_options[F: Callable[..., Any]](command: F) -> F:
    file = click.Path(dir_okay=False, allow_dash=True, readable=False, path_type=Path)
    format_help = "[default: by the suffix of -o; else table on a terminal, jsonl in a pipe]"
    command = click.option("--overwrite", is_flag=True, help="Replace the -o file if it exists.")(command)
    command = click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), help=format_help)(command)
    return click.option("-o", "--output", type=file, help="Write to this file.  [default: stdout]")(command)


def output_path(options: Mapping[str, Any]) -> Path | None:
    # As in a shell, a name such as ~results.csv is left as it is.
    return None if options["output"] in (None, Path("-")) else Path(os.path.expanduser(options["output"]))  # noqa: PTH111


@contextmanager
def quiet_on_closed_pipe() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes stdout once more as it ends
        sys.exit(_CLOSED_PIPE)
