"""The GPU check: `face,posture,context` on one-person video, for speed and for the same labels as on the CPU."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.command import data_argument, print_table
from benchmarks.speed.material import looped
from emocore import Pipeline
from emocore.runtime.torch_runner import TorchRunner

_LEAST_AGREEMENT = 0.99


def labels_and_rate(video: Path, device: str) -> tuple[list[list[str | None]], float]:
    in_floats = {
        name: {"int8": False} for name in ("face", "bodies")
    }  # so that a CPU's rounding is not blamed on the GPU
    with Pipeline("face,posture,context", device=device, options=in_floats) as pipeline:
        next(pipeline.load().stream(video))
        started = time.perf_counter()
        labels = [[person.emotion for person in result.people] for result in pipeline.stream(video)]
        return labels, len(labels) / (time.perf_counter() - started)


@click.command()
@data_argument
@click.option("--device", default="cuda", show_default=True, help="torch-cpu runs the same code without a GPU.")
@click.option("--frames", default=1200, show_default=True, help="Of each video.")
@click.option("--least-rate", default=600.0, show_default=True, help="Frames a second; the default is for an H100.")
def main(data: Path, device: str, frames: int, least_rate: float) -> None:
    """DATA holds videos/. It fails if the rate or the agreement falls short on either video."""
    if device == "torch-cpu":
        TorchRunner.half_precision_on = "cpu"
    rows, passed = [], True
    for source in ("people/intel_signer.mp4", "emotion/pexels_crying_to_smiling.mp4"):
        with TemporaryDirectory() as folder:
            video = looped(data / "videos" / source, Path(folder, "looped.mp4"), frames)
            (ours, rate), (theirs, cpu_rate) = (labels_and_rate(video, one) for one in (device, "cpu"))
        frame_pairs = list(zip(ours, theirs, strict=True))
        same = sum(one == other for pair in frame_pairs for one, other in zip(*pair, strict=False))
        agreement = same / sum(max(map(len, pair)) for pair in frame_pairs)
        rows.append([Path(source).stem, f"{rate:.1f}", f"{cpu_rate:.1f}", f"{agreement:.1%}"])
        passed &= rate >= least_rate and agreement >= _LEAST_AGREEMENT
    print_table(["Video", f"Frames/s, {device}", "Frames/s, cpu", "People with the same label"], rows)
    if not passed:
        raise click.ClickException(
            f"Wanted {least_rate:g} frames/s, and {_LEAST_AGREEMENT:.0%} of the labels the same."
        )


if __name__ == "__main__":
    main()
