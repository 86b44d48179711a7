import json
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks.command import data_argument, print_table
from benchmarks.speed.commands import cost_of, figures_of
from benchmarks.speed.interfaces import rates
from benchmarks.speed.material import looped

_PYTHON = click.Path(exists=True, dir_okay=False)
_REPEATS = 3


@dataclass(frozen=True)
class Work:
    title: str
    source: Path
    modalities: str | None
    peers: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.title}, {self.modalities or 'default'}"


def command_seconds(*arguments: str) -> float:
    return median(cost_of(*arguments)[0] for _ in range(_REPEATS))


def row_of(work: Work, device: str, pythons: dict[str, str | None]) -> list[str]:
    def own(**settings: object) -> dict[str, Any]:
        given = json.dumps({"modalities": work.modalities, "device": device, **settings})
        return figures_of(sys.executable, "-m", "benchmarks.speed.stages", work.source, given)

    ours, theirs = [], {peer: [] for peer in work.peers if pythons[peer]}
    for _ in range(_REPEATS):  # in turn, so that a slow spell of the machine meets both
        ours.append(own())
        for peer, runs in theirs.items():
            runs.append(figures_of(pythons[peer], Path(__file__).with_name("peers.py"), peer, work.source)["rate"])
    rate, alone = median(one["rate"] for one in ours), own(threads=1)
    comparison = ", ".join(
        f"**{rate / median(runs):.1f}×** {peer} ({median(runs):.1f})" for peer, runs in theirs.items()
    )
    stages = ", ".join(f"{name} {ms:.1f}" for name, ms in list(alone["stages_ms"].items())[:4])
    costs = [f"{max(one['peak_mb'] for one in ours):.0f}", f"{alone['outside_networks']:.0%}", stages]
    return [work.name, f"{rate:.1f}", comparison, *costs]


def interface_row(work: Work, device: str) -> list[str]:
    runs = [rates(work.source, work.modalities, device) for _ in range(_REPEATS)]
    return [work.name, *(f"{median(one):.1f}" for one in zip(*runs, strict=True))]


@click.command()
@data_argument
@click.option("--fer", type=_PYTHON, help="The Python of an environment that has fer.")
@click.option("--deepface", type=_PYTHON, help="The Python of an environment that has deepface.")
@click.option("--holistic", type=_PYTHON, help="The Python of an environment that has mediapipe 0.10.14.")
@click.option("--device", default="cpu", show_default=True)
def main(data: Path, fer: str | None, deepface: str | None, holistic: str | None, device: str) -> None:
    """DATA holds videos/ and wider/. Run it on an idle machine, with the models already fetched."""
    videos, pythons = data / "videos", {"fer": fer, "fer-mtcnn": fer, "deepface": deepface, "holistic": holistic}
    with TemporaryDirectory() as folder:
        signer = looped(videos / "people" / "intel_signer.mp4", Path(folder, "signer.mp4"), 480)
        face = looped(videos / "emotion" / "pexels_crying_to_smiling.mp4", Path(folder, "face.mp4"), 1000)
        works = [
            Work("One face, 640×360", face, "face", ("fer", "deepface")),
            Work("WIDER photos", data / "wider" / "images", "face", ("fer-mtcnn", "deepface")),
            Work("Upper body, 640×480", signer, "face,posture", ("holistic",)),
            Work("Upper body, 640×480", signer, None, ("holistic",)),
            Work("Five walkers, 640×480", videos / "tracking" / "TUD-Campus.mp4", None),
        ]
        rows = [row_of(work, device, pythons) for work in works]
        through = [interface_row(work, device) for work in (works[0], works[3])]
    print_table(
        ["Work", "Frames/s", "Against (frames/s)", "Peak MB", "Outside networks", "Largest stages, ms a frame"], rows
    )
    print_table(["Frames/s", "Command line", "Python", "Server"], through)
    commands = [("--help",), ("run", "--modalities", "face", "--device", device), ("run", "--device", device)]
    print_table(
        ["Command", "Seconds"], [[f"emocore {' '.join(one)}", f"{command_seconds(*one):.2f}"] for one in commands]
    )


if __name__ == "__main__":
    main()
