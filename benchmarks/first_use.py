"""How long a first run prepares, with the downloads at hand: `python -m benchmarks.first_use`.

It times `emocore run` on the sample photo in a model folder that has no conversions, and then again.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from emocore.models.store import ModelStore


def timed(preset: str, folder: str) -> tuple[float, float]:
    """Seconds by the clock, and of CPU time."""
    command = [
        sys.executable,
        "-P",
        "-m",
        "emocore",
        "run",
        "--preset",
        preset,
        "--device",
        "cpu",
        "--models-dir",
        folder,
    ]
    start, before = time.perf_counter(), os.times()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def main() -> None:
    usual = ModelStore()
    names = [name for name, entry in usual.registry.models.items() if not entry.source.bundled]
    downloads = [usual.file(name, part=True).parent for name in names]
    print("| Preset | First run, s | Later run, s | Preparing, s | Preparing, CPU s |\n|---|---|---|---|---|")
    for preset in ("fast", "default"):
        with TemporaryDirectory() as folder:
            for download in downloads:
                Path(folder, download.name).symlink_to(download)
            (first, first_cpu), (later, later_cpu) = timed(preset, folder), timed(preset, folder)
        print(f"| `{preset}` | {first:.1f} | {later:.1f} | {first - later:.1f} | {first_cpu - later_cpu:.1f} |")


if __name__ == "__main__":
    main()
