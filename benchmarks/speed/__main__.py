import json
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from benchmarks.command import data_argument, print_table
from benchmarks.speed.commands import cost_of, figures_of
from benchmarks.speed.interfaces import rates
from benchmarks.speed.material import looped

_PYTHON = click.Path(exists=True, dir_okay=False)


@dataclass(frozen=True)
class Work:
    title: str
    source: Path
    modalities: str | None
    peer: str | None = None

    @property
    def name(self) -> str:
        return f"{self.title}, {self.modalities or 'default'}"


def command_seconds(*arguments: str) -> float:
    return median(cost_of(*arguments)[0] for _ in range(5))


def row_of(work: Work, device: str, peer_python: str | None) -> list[str]:
    settings = json.dumps({"modalities": work.modalities, "device": device})
    ours = figures_of(sys.executable, "-m", "benchmarks.speed.stages", work.source, settings)
    comparison = ["", ""]
    if peer_python:
        theirs = figures_of(peer_python, Path(__file__).with_name("peers.py"), work.peer, work.source)["rate"]
        comparison = [f"{work.peer}: {theirs:.1f}", f"{ours['rate'] / theirs:.1f}×"]
    stages = ", ".join(f"{name} {ms:.1f}" for name, ms in list(ours["stages_ms"].items())[:4])
    costs = [f"{ours['peak_mb']:.0f}", f"{ours['outside_networks']:.0%}", stages]
    return [work.name, f"{ours['rate']:.1f}", *comparison, *costs]


@click.command()
@data_argument
@click.option("--fer", type=_PYTHON, help="The Python of an environment that has fer.")
@click.option("--holistic", type=_PYTHON, help="The Python of an environment that has mediapipe 0.10.14.")
@click.option("--device", default="cpu", show_default=True)
def main(data: Path, fer: str | None, holistic: str | None, device: str) -> None:
    """DATA holds videos/ and wider/. Run it on an idle machine, with the models already fetched."""
    videos, pythons = data / "videos", {"fer": fer, "fer-mtcnn": fer, "holistic": holistic, None: None}
    with TemporaryDirectory() as folder:
        signer = looped(videos / "people" / "intel_signer.mp4", Path(folder, "signer.mp4"), 480)
        face = looped(videos / "emotion" / "pexels_crying_to_smiling.mp4", Path(folder, "face.mp4"), 1000)
        works = [
            Work("One face, 640×360", face, "face", "fer"),
            Work("WIDER photos", data / "wider" / "images", "face", "fer-mtcnn"),
            Work("Upper body, 640×480", signer, "face,posture", "holistic"),
            Work("Upper body, 640×480", signer, None, "holistic"),
            Work("Five walkers, 640×480", videos / "tracking" / "TUD-Campus.mp4", None),
        ]
        rows = [row_of(work, device, pythons[work.peer]) for work in works]
        through = [
            [work.name, *(f"{one:.1f}" for one in rates(work.source, work.modalities, device))] for work in works[:4:3]
        ]
    print_table(
        ["Work", "Frames/s", "Peer", "Ratio", "Peak MB", "Outside networks", "Largest stages, ms a frame"], rows
    )
    print_table(["Frames/s", "Command line", "Python", "Server"], through)
    commands = [("--help",), ("run", "--modalities", "face", "--device", device), ("run", "--device", device)]
    print_table(
        ["Command", "Seconds"], [[f"emocore {' '.join(one)}", f"{command_seconds(*one):.2f}"] for one in commands]
    )


if __name__ == "__main__":
    main()
