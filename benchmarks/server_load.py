"""Concurrent clients against a server of its own on loopback: are answers unchanged, and is memory flat?"""

import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import httpx2
import numpy as np
import psutil
import skimage.data
from PIL import Image

from benchmarks.command import print_table
from emocore.drawing.film import Film

_MOST_GROWTH = 0.1


def uploads() -> list[bytes]:
    """Three photos and a short video, all different."""
    astronaut = skimage.data.astronaut()
    with TemporaryDirectory() as folder:
        for number, photo in enumerate((astronaut, np.hstack([astronaut, astronaut[:, ::-1]]), skimage.data.camera())):
            Image.fromarray(photo).save(Path(folder, f"{number}.jpg"))
        film = Film(Path(folder, "clip.mp4"), 400, 400)
        for index in range(12):
            film.write(astronaut[:400, 4 * index : 400 + 4 * index], index / 12)
        film.close()
        return [path.read_bytes() for path in sorted(Path(folder).iterdir())]


@contextmanager
def server(options: tuple[str, ...]) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "emocore", "serve", *options, "--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            for line in process.stderr:
                if found := re.search(r"Serving on (\S+)", line):
                    yield found[1], psutil.Process(process.pid)
                    return
                click.echo(line, err=True, nl=False)
            raise click.ClickException("The server did not start.")
        finally:
            process.terminate()


def client(url: str, cases: list[tuple[bytes, str]], first: int, until: float) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    with httpx2.Client(timeout=300, trust_env=False) as connection:
        for content, expected in islice(cycle(cases), first, None):
            if time.monotonic() > until:
                break
            answer = connection.post(url, files={"file": ("upload", content)})
            outcomes["503" if answer.status_code == 503 else "equal" if answer.text == expected else "other"] += 1
            time.sleep(float(answer.headers.get("retry-after", 0)))
    return outcomes


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--clients", type=click.IntRange(1, 64), default=8, show_default=True)
@click.option("--seconds", type=click.IntRange(3, 3600), default=60, show_default=True)
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def main(clients: int, seconds: int, options: tuple[str, ...]) -> None:
    """OPTIONS go to `emocore serve`; `--queue 4` makes it refuse some requests. Exits with 1 if a check fails."""
    with server(options) as (address, process), ThreadPoolExecutor(clients) as pool:
        url = f"{address}/v1/analyse"
        serial = [
            (one, httpx2.post(url, files={"file": ("upload", one)}, timeout=300, trust_env=False)) for one in uploads()
        ]
        cases = [(content, answer.raise_for_status().text) for content, answer in serial]
        until, memory_mb = time.monotonic() + seconds, []
        running = [pool.submit(client, url, cases, number, until) for number in range(clients)]
        while time.monotonic() < until:
            memory_mb.append(process.memory_info().rss / 1e6)
            time.sleep(0.2)
        outcomes = sum((one.result() for one in running), Counter())
    thirds = [part.max() for part in np.array_split(memory_mb, 3)]
    print_table(
        ["Equal to the serial answer", "503", "Anything else", "Peak memory in each third, MB"],
        [[outcomes["equal"], outcomes["503"], outcomes["other"], ", ".join(f"{peak:.0f}" for peak in thirds)]],
    )
    sys.exit(bool(outcomes["other"] or not outcomes["equal"] or thirds[2] > (1 + _MOST_GROWTH) * thirds[1]))


if __name__ == "__main__":
    main()
