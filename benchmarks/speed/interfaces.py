"""One video through the command line, Python and the server. Each is timed from its first record to its last."""

import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import httpx2

from benchmarks.server_load import server

_PROGRAM = """
import sys
from emocore import Pipeline
for result in Pipeline(sys.argv[2] or None, device=sys.argv[3]).stream(sys.argv[1]):
    print(result.model_dump_json(), flush=True)
"""


def rate_of(records: Iterable[str]) -> float:
    times = [time.perf_counter() for _ in records]
    return (len(times) - 1) / (times[-1] - times[0])


def _printed(*arguments: object) -> float:
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        return rate_of(process.stdout)


def _served(video: Path, options: tuple[str, ...]) -> float:
    with server(options) as (address, _), httpx2.Client(timeout=300, trust_env=False) as client:  # noqa: SIM117
        with client.stream("POST", f"{address}/v1/analyse", files={"file": video.read_bytes()}) as answer:
            return rate_of(answer.iter_lines())


def rates(video: Path, modalities: str | None, device: str) -> list[float]:
    options = ("--device", device, *(("--modalities", modalities) if modalities else ()))
    return [
        _printed("-m", "emocore", "run", video, *options),
        _printed("-c", _PROGRAM, video, modalities or "", device),
        _served(video, options),
    ]
