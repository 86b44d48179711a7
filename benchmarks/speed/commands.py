"""Timing whole commands."""

import json
import os
import subprocess
import sys
import time
from tempfile import TemporaryFile
from typing import Any

import click


def figures_of(*command: object) -> dict[str, Any]:
    """The JSON that a command prints last."""
    finished = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if finished.returncode:
        raise click.ClickException(finished.stderr)
    return json.loads(finished.stdout.splitlines()[-1])


def cost_of(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of one `emocore` command."""
    with TemporaryFile("w+") as messages:
        started, command = time.perf_counter(), [sys.executable, "-m", "emocore", *map(str, arguments)]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=messages).pid, 0)
        if status:
            messages.seek(0)
            raise click.ClickException(messages.read())
        return time.perf_counter() - started, usage.ru_maxrss / 1024
