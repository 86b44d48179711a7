"""How soon a live result follows its frame: `python -m benchmarks.live DATA`.

A video of one person is served on loopback as a network camera, in real time. A result's delay runs from when its
picture was sent to when `Pipeline.stream` hands it over. Every result counts, the first ones too.
"""

import time
from pathlib import Path

import click
import numpy as np

from benchmarks.camera_server import CameraServer, serving
from benchmarks.command import data_argument, print_table
from emocore import Pipeline
from emocore.media.frames import read_frames
from emocore.media.inputs import Input

VIDEO = "videos/emotion/pexels_crying_to_smiling.mp4"
DEADLINE_MS = 200


def measure(modalities: str, pictures: list[np.ndarray], rate: float, seconds: float, threads: int | None) -> dict:
    server, delays_ms, dropped, with_person = CameraServer(pictures, rate), [], 0, 0
    with serving(server) as url, Pipeline(modalities, threads=threads) as pipeline:
        for result in pipeline.stream(url, reconnect_s=0):
            delays_ms.append(1000 * (time.monotonic() - server.sent_at[result.frame]))
            dropped += result.dropped
            with_person += bool(result.people)
            if result.frame >= seconds * rate:
                break
    return {
        "Modalities": f"`{modalities}`",
        f"Within {DEADLINE_MS} ms": f"{np.mean(np.array(delays_ms) <= DEADLINE_MS):.1%}",
        "Median, ms": round(np.median(delays_ms)),
        "95th percentile, ms": round(np.percentile(delays_ms, 95)),
        "Results": len(delays_ms),
        "With a person": with_person,
        "Dropped": dropped,
    }


@click.command(help=__doc__)
@data_argument
@click.option("--modalities", "choices", multiple=True, default=["face,posture", "face"])
@click.option("--seconds", default=30.0)
@click.option("--threads", type=int)
def main(data: Path, choices: tuple[str, ...], seconds: float, threads: int | None) -> None:
    frames = list(read_frames(Input.named(data / VIDEO)))
    rate = (len(frames) - 1) / frames[-1].time_s
    pictures = [frame.image for frame in frames]
    print(f"{VIDEO}: {frames[0].width}×{frames[0].height} at {rate:.0f} frames/s, for {seconds:g} s\n")
    rows = [measure(modalities, pictures, rate, seconds, threads) for modalities in choices]
    print_table(list(rows[0]), [list(row.values()) for row in rows])


if __name__ == "__main__":
    main()
