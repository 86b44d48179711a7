"""Peak memory and time per frame at ten times the length: `python -m benchmarks.long_video DATA`.

The long video is the short one, repeated. Each goes through `emocore run -o FILE` in a process of its own. The time of
a run on the first frame alone is taken off both, or start-up would flatter the long one.
"""

from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import av
import click

from benchmarks.command import data_argument, print_table
from benchmarks.speed.commands import cost_of
from emocore.media.frames import read_frames
from emocore.media.inputs import Input
from emocore.outputs.reading import read_records

VIDEO = "videos/emotion/pexels_crying_to_smiling.mp4"
TIMES = 10
RATE = 25


class Cost(NamedTuple):
    frames: int
    wall_s: float
    peak_mb: float


def write_video(source: Path, target: Path, frames: int | None, repeats: int) -> Path:
    with av.open(str(target), "w") as container:
        stream = container.add_stream("libx264", rate=RATE, options={"crf": "18", "preset": "ultrafast"})
        for _ in range(repeats):
            for frame in islice(read_frames(Input.named(source)), frames):
                if not stream.codec_context.is_open:
                    stream.codec_context.width, stream.codec_context.height = frame.width, frame.height
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.image, "rgb24")))
        container.mux(stream.encode())
    return target


def cost(video: Path, suffix: str, options: tuple[str, ...]) -> Cost:
    output = video.with_suffix(suffix)
    wall_s, peak_mb = cost_of("run", video, "-o", output, "--overwrite", *options)
    return Cost(sum(1 for _ in read_records(output)), wall_s, peak_mb)


@click.command(help=f"{__doc__}\nOther options go to `emocore run`.", context_settings={"ignore_unknown_options": True})
@data_argument
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
@click.option("--frames", type=click.IntRange(min=2), help="Of the short video.  [default: the whole clip]")
@click.option("--suffix", default=".csv")
def main(data: Path, options: tuple[str, ...], frames: int | None, suffix: str) -> None:
    with TemporaryDirectory() as folder:
        shapes = {"start": (1, 1), "short": (frames, 1), "long": (frames, TIMES)}
        videos = [write_video(data / VIDEO, Path(folder, f"{name}.mp4"), *shape) for name, shape in shapes.items()]
        cost(videos[0], suffix, options)  # fetches the models and warms the disk cache
        start, short, long = (cost(video, suffix, options) for video in videos)
    short_ms, long_ms = (1000 * (one.wall_s - start.wall_s) / (one.frames - 1) for one in (short, long))
    rows = [
        ["Short", short.frames, f"{short.peak_mb:.0f}", f"{short_ms:.1f}"],
        ["Long", long.frames, f"{long.peak_mb:.0f}", f"{long_ms:.1f}"],
        ["Ratio", f"{TIMES}×", f"{long.peak_mb / short.peak_mb:.2f}×", f"{long_ms / short_ms:.2f}×"],
    ]
    print_table(["Video", "Frames", "Peak memory, MB", "Per frame, ms"], rows)


if __name__ == "__main__":
    main()
