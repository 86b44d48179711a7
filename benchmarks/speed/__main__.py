import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import av
import click

from benchmarks.command import data_argument, print_table

_PYTHON = click.Path(exists=True, dir_okay=False)


@dataclass(frozen=True)
class Work:
    title: str
    source: Path
    modalities: str | None
    peer: str | None = None


def looped(video: Path, target: Path, times: int) -> Path:
    """Forwards and backwards, so that the joins are no cuts."""
    with av.open(video) as source, av.open(target, "w") as output:
        frames = [frame.to_ndarray(format="rgb24") for frame in source.decode(video=0)]
        stream = output.add_stream("libx264", source.streams.video[0].average_rate, {"preset": "veryfast"})
        stream.height, stream.width = frames[0].shape[:2]
        for pixels in (frames + frames[::-1]) * times:
            output.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        output.mux(stream.encode())
    return target


def figures_of(*command: object) -> dict[str, Any]:
    finished = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if finished.returncode:
        raise click.ClickException(finished.stderr)
    return json.loads(finished.stdout.splitlines()[-1])


def command_seconds(*arguments: str) -> float:
    """The median of three runs."""
    times = []
    for _ in range(3):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "emocore", *arguments], capture_output=True, check=True)
        times.append(time.perf_counter() - started)
    return sorted(times)[1]


def row_of(work: Work, device: str, peer_python: str | None) -> list[str]:
    settings = json.dumps({"modalities": work.modalities, "device": device})
    ours = figures_of(sys.executable, "-m", "benchmarks.speed.stages", work.source, settings)
    comparison = ["", ""]
    if peer_python:
        theirs = figures_of(peer_python, Path(__file__).with_name("peers.py"), work.peer, work.source)["rate"]
        comparison = [f"{work.peer}: {theirs:.1f}", f"{ours['rate'] / theirs:.1f}×"]
    stages = ", ".join(f"{name} {ms:.1f}" for name, ms in list(ours["stages_ms"].items())[:4])
    costs = [f"{ours['peak_mb']:.0f}", f"{ours['outside_networks']:.0%}", stages]
    return [f"{work.title}, {work.modalities or 'default'}", f"{ours['rate']:.1f}", *comparison, *costs]


@click.command()
@data_argument
@click.option("--fer", type=_PYTHON, help="The Python of an environment that has fer.")
@click.option("--holistic", type=_PYTHON, help="The Python of an environment that has mediapipe 0.10.14.")
@click.option("--device", default="cpu", show_default=True)
def main(data: Path, fer: str | None, holistic: str | None, device: str) -> None:
    """DATA holds videos/ and wider/. Run it on an idle machine, with the models already fetched."""
    videos, pythons = data / "videos", {"fer": fer, "fer-mtcnn": fer, "holistic": holistic, None: None}
    with TemporaryDirectory() as folder:
        signer = looped(videos / "people" / "intel_signer.mp4", Path(folder, "signer.mp4"), 4)
        works = [
            Work("One face, 640×360", videos / "emotion" / "pexels_crying_to_smiling.mp4", "face", "fer"),
            Work("WIDER photos", data / "wider" / "images", "face", "fer-mtcnn"),
            Work("Upper body, 640×480", signer, "face,posture", "holistic"),
            Work("Upper body, 640×480", signer, None, "holistic"),
            Work("Five walkers, 640×480", videos / "tracking" / "TUD-Campus.mp4", None),
        ]
        rows = [row_of(work, device, pythons[work.peer]) for work in works]
    print_table(
        ["Work", "Frames/s", "Peer", "Ratio", "Peak MB", "Outside networks", "Largest stages, ms a frame"], rows
    )
    commands = [("--help",), ("run", "--modalities", "face", "--device", device), ("run", "--device", device)]
    print_table(
        ["Command", "Seconds"], [[f"emocore {' '.join(one)}", f"{command_seconds(*one):.2f}"] for one in commands]
    )


if __name__ == "__main__":
    main()
