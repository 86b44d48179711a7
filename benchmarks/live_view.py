"""How soon the live view has its answers, from a server of its own on loopback."""

import io
import json
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import skimage.data
from PIL import Image
from playwright.sync_api import sync_playwright
from websockets.sync.client import connect

from benchmarks.command import print_table
from benchmarks.server_load import server
from emocore.media.frames import read_frames
from emocore.media.inputs import Input

_RATE = 30
_TARGET_MS = 100
_WATCH = """
window.waits = [];
const note = (seen) => waits.push(...seen.getEntries().map((one) => one.duration));
new PerformanceObserver(note).observe({ type: "measure" });
"""


def camera_frames(video: Path | None) -> list[bytes]:
    """JPEGs of at most 640 pixels, which a camera repeats. By default, one person who sways."""
    if video:
        images = [frame.image for frame in islice(read_frames(Input.named(video)), 10 * _RATE)]
    else:
        portrait = np.asarray(Image.fromarray(skimage.data.astronaut()).resize((720, 720)))
        shifts = np.round(40 + 40 * np.sin(np.linspace(0, 2 * np.pi, 2 * _RATE, endpoint=False))).astype(int)
        images = [portrait[:480, shift : shift + 640] for shift in shifts]
    frames = []
    for picture in map(Image.fromarray, images):
        picture.thumbnail((640, 640))
        picture.save(encoded := io.BytesIO(), "JPEG", quality=85)
        frames.append(encoded.getvalue())
    return frames


def through_page(address: str, frames: list[bytes], seconds: int, picture: Path | None) -> tuple[list[float], int]:
    """Each wait in ms, from taking the camera's frame to having its answer; and how many answers showed a person."""
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        (film := Path(folder, "camera.mjpeg")).write_bytes(b"".join(frames))
        camera = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
        camera += [f"--use-file-for-fake-video-capture={film}", "--disable-gpu", "--disable-background-networking"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=camera).new_page()
        page.add_init_script(_WATCH)
        page.goto(f"{address}/live")
        page.get_by_role("button", name="Start the camera").click()
        page.wait_for_selector(".tag")
        page.wait_for_timeout(1000 * seconds)
        waits = page.evaluate("waits")
        if picture:
            page.screenshot(path=picture, full_page=True)
        page.get_by_role("button", name="Stop").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the records").click()
        lines = Path(download.value.path()).read_text("utf-8").splitlines()[: len(waits)]
        return waits, sum(bool(json.loads(line)["people"]) for line in lines)


def through_socket(address: str, frames: list[bytes], seconds: int) -> tuple[list[float], int]:
    """The same for a program that sends every frame of its camera, without waiting for answers."""
    sent_s: list[float] = []
    count, waits, with_people = _RATE * seconds, [], 0
    with connect(f"ws{address.removeprefix('http')}/v1/live", proxy=None) as live, ThreadPoolExecutor(1) as pool:

        def send() -> None:
            began_s = time.monotonic()
            for index, frame in enumerate(islice(cycle(frames), count)):
                time.sleep(max(began_s + index / _RATE - time.monotonic(), 0))
                sent_s.append(time.monotonic())
                live.send(frame)

        sending = pool.submit(send)
        for record in map(json.loads, live):
            waits.append(1000 * (time.monotonic() - sent_s[record["frame"]]))
            with_people += bool(record["people"])
            if record["frame"] == count - 1:
                break
        sending.result()
    return waits, with_people


@click.command()
@click.option("--video", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="What the camera shows.")
@click.option("--seconds", type=click.IntRange(1, 600), default=20, show_default=True)
@click.option("--screenshot", type=click.Path(dir_okay=False, path_type=Path), help="Save a picture of the page.")
def main(video: Path | None, seconds: int, screenshot: Path | None) -> None:
    """With the face modality, and Chromium on this machine. Exits with 1 unless 95% of answers come within 100 ms."""
    frames = camera_frames(video)
    with server(("--modalities", "face")) as (address, _):
        clients = {
            "The page, in Chromium": through_page(address, frames, seconds, screenshot),
            f"A program at {_RATE} frames/s": through_socket(address, frames, seconds),
        }
    in_time = {name: np.mean(np.less_equal(waits, _TARGET_MS)) for name, (waits, _) in clients.items()}
    print_table(
        ["Client", "Answers a second", "With a person", "Median, ms", "95th percentile, ms", "Within 100 ms"],
        [
            [name, f"{len(waits) / seconds:.0f}", f"{found / len(waits):.0%}"]
            + [f"{wait:.0f}" for wait in np.percentile(waits, (50, 95))]
            + [f"{in_time[name]:.1%}"]
            for name, (waits, found) in clients.items()
        ],
    )
    sys.exit(bool(min(in_time.values()) < 0.95))


if __name__ == "__main__":
    main()
