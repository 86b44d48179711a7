"""Timing whole commands."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import click


def _watched(*command: object) -> list[str]:
    """The lines that it printed, then one with its cost."""
    watch = [sys.executable, Path(__file__).with_name("watch.py"), *map(str, command)]
    finished = subprocess.run(watch, capture_output=True, text=True, check=False)
    if finished.returncode:
        raise click.ClickException(finished.stderr)
    return [line for line in finished.stdout.splitlines() if line]


def figures_of(*command: object) -> dict[str, Any]:
    """The JSON that a command prints last, with its `seconds` and `peak_mb`."""
    *_, own, cost = _watched(*command)
    return json.loads(own) | json.loads(cost)


def cost_of(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of one `emocore` command, or of a program that follows `-c`."""
    module = () if arguments[0] == "-c" else ("-m", "emocore")
    cost = json.loads(_watched(sys.executable, *module, *arguments)[-1])
    return cost["seconds"], cost["peak_mb"]
