import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.command import data_argument, print_table
from benchmarks.speed.commands import cost_of, figures_of
from benchmarks.speed.interfaces import rates
from benchmarks.speed.material import looped

_PYTHON = click.Path(exists=True, dir_okay=False)
_CLIPS = {
    "A head, 640×360, 20 s": "emotion/pexels_crying_to_smiling.mp4",
    "RAVDESS, 360×360, 4 s": "emotion/ravdess_01-01-08-02-01-01-19.mp4",
    "GRID, 360×288, 3 s": "speaking/grid_bbaf2n.mp4",
    "CREMA-D, 480×360, 2 s": "speaking/cremad_hap.mp4",
    "A signer, 640×480, 2 s": "people/intel_signer.mp4",
}
_ENLARGED = "GRID enlarged, 900×720, 2 s"
_WALKERS, _PHOTOS = "Five walkers, 640×480, 3 s", "WIDER's photos"
_LONG = 480  # frames
_DEFAULT, _DEFAULT_LONG = "default", "default, looped"

Rates = dict[str, dict[str, float]]  # by program or modalities, then by input


@dataclass(frozen=True)
class Bench:
    data: Path
    folder: Path
    device: str
    repeats: int
    pythons: dict[str, str | None]

    @cached_property
    def clips(self) -> dict[str, Path]:
        """Those of one person."""
        videos = self.data / "videos"
        enlarged = looped(videos / "speaking" / "grid_lbax4n.mp4", self.folder / "enlarged.mp4", 50, 720)
        return {title: videos / name for title, name in _CLIPS.items()} | {_ENLARGED: enlarged}

    @cached_property
    def long_clips(self) -> dict[str, Path]:
        return {title: looped(path, self.folder / f"long-{path.name}", _LONG) for title, path in self.clips.items()}

    @property
    def walkers(self) -> dict[str, Path]:
        return {_WALKERS: self.data / "videos" / "tracking" / "TUD-Campus.mp4"}

    @property
    def photos(self) -> dict[str, Path]:
        return {_PHOTOS: self.data / "wider" / "images"}

    def settings(self, modalities: str, **more: object) -> str:
        named = None if modalities.startswith(_DEFAULT) else modalities
        return json.dumps({"modalities": named, "device": self.device, **more})

    def side_by_side(self, inputs: dict[str, dict[str, Path]]) -> Rates:
        """Median rates. The programs take turns, so that a slow spell of the machine meets all of them."""
        commands = {name: command for name in inputs if (command := self._command(name))}
        runs = [
            {name: figures_of(*command, *inputs[name].values())["rates"] for name, command in commands.items()}
            for _ in range(self.repeats)
        ]
        medians = {name: np.median([run[name] for run in runs], axis=0).tolist() for name in commands}
        return {name: dict(zip(inputs[name], some, strict=True)) for name, some in medians.items()}

    def _command(self, name: str) -> list[object] | None:
        if name not in self.pythons:
            return [sys.executable, "-m", "benchmarks.speed.rates", self.settings(name)]
        return [self.pythons[name], Path(__file__).with_name("peers.py"), name] if self.pythons[name] else None


def comparison(found: Rates, peer: str, ours: Sequence[str], summed_up: Sequence[str] = ()) -> None:
    """A table of rates and of their ratios to the peer's, with the median and the worst over `summed_up`."""
    theirs = found.get(peer, {})
    ratios = {name: {at: rate / theirs[at] for at, rate in found[name].items() if at in theirs} for name in ours}

    def cells(title: str) -> Iterator[str]:
        yield f"{theirs[title]:.1f}" if theirs else ""
        for name in ours:
            ratio = f" ({ratios[name][title]:.1f}×)" if title in ratios[name] else ""
            yield f"{found[name][title]:.1f}{ratio}" if title in found[name] else ""

    rows = [[title, *cells(title)] for title in found[ours[0]]]
    for title, pick in (
        (("**Median, one person**", median), ("**Worst, one person**", min)) if theirs and summed_up else ()
    ):
        rows.append([title, "", *(f"**{pick(ratios[name][at] for at in summed_up):.1f}×**" for name in ours)])
    print_table(["Frames/s", peer, *ours], rows)


def faces(bench: Bench) -> None:
    ours = ["face", "face,movements"]
    comparison(bench.side_by_side(dict.fromkeys([*ours, "fer"], bench.clips)), "fer", ours, list(bench.clips))


def photos(bench: Bench) -> None:
    comparison(bench.side_by_side(dict.fromkeys(["face", "fer-mtcnn"], bench.photos)), "fer-mtcnn", ["face"])


def bodies(bench: Bench) -> None:
    clips = bench.clips | bench.walkers
    found = bench.side_by_side({_DEFAULT: clips, _DEFAULT_LONG: bench.long_clips, "holistic": clips})
    comparison(found, "holistic", [_DEFAULT, _DEFAULT_LONG], list(bench.clips))


def stages(bench: Bench) -> None:
    head, *_, signer, _ = bench.clips.items()
    works = [("face", head), ("face", *bench.photos.items()), (_DEFAULT, signer), (_DEFAULT, *bench.walkers.items())]
    rows = []
    for modalities, (title, source) in works:
        peak_mb = figures_of(sys.executable, "-m", "benchmarks.speed.rates", bench.settings(modalities), source)[
            "peak_mb"
        ]
        alone = figures_of(
            sys.executable, "-m", "benchmarks.speed.stages", bench.settings(modalities, threads=1), source
        )
        largest = ", ".join(f"{name} {ms:.1f}" for name, ms in list(alone["stages_ms"].items())[:4])
        rows.append([f"{title}, {modalities}", f"{peak_mb:.0f}", f"{alone['outside_networks']:.0%}", largest])
    print_table(["Work", "Peak MB", "Outside networks", "Largest stages, ms a frame"], rows)


def interfaces(bench: Bench) -> None:
    clip, rows = bench.long_clips["GRID, 360×288, 3 s"], []
    for modalities in ("face", "face,movements", None):
        runs = [rates(clip, modalities, bench.device) for _ in range(bench.repeats)]
        rows.append([modalities or _DEFAULT, *(f"{median(one):.0f}" for one in zip(*runs, strict=True))])
    print_table(["Frames/s", "Command line", "Python", "Server"], rows)


def start_up(bench: Bench) -> None:
    device, rows = ("--device", bench.device), []
    for command in (("--help",), ("run", "--modalities", "face", *device), ("run", *device)):
        seconds = median(cost_of(*command)[0] for _ in range(bench.repeats))
        rows.append([f"`emocore {' '.join(command)}`", f"{seconds:.2f}"])
    print_table(["Command", "Seconds"], rows)


_PARTS = {part.__name__: part for part in (faces, photos, bodies, stages, interfaces, start_up)}


@click.command()
@data_argument
@click.option("--fer", type=_PYTHON, help="The Python of an environment that has fer.")
@click.option("--holistic", type=_PYTHON, help="The Python of an environment that has mediapipe 0.10.14.")
@click.option("--device", default="cpu", show_default=True)
@click.option("--parts", default=",".join(_PARTS), show_default=True)
@click.option("--repeats", type=click.IntRange(1), default=3, show_default=True)
def main(data: Path, fer: str | None, holistic: str | None, device: str, parts: str, repeats: int) -> None:
    """DATA holds videos/ and wider/. Run it on an idle machine, with the models already fetched."""
    with TemporaryDirectory() as folder:
        bench = Bench(data, Path(folder), device, repeats, {"fer": fer, "fer-mtcnn": fer, "holistic": holistic})
        for part in parts.split(","):
            _PARTS[part](bench)


if __name__ == "__main__":
    main()
