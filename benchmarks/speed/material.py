"""Inputs of any size, made from the benchmark data."""

import csv
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from emocore import Pipeline
from emocore.outputs.json_lines import JsonLines
from emocore.outputs.meta import Meta, meta_path
from emocore.outputs.tidy import Layout
from emocore.outputs.tidy_csv import TidyCsv
from emocore_plugins.shared.ferplus import read_split

_RATE = 25


def looped(video: Path, target: Path, frames: int, height: int | None = None) -> Path:
    """Forwards and backwards, so that the joins are no cuts."""
    with av.open(video) as source, av.open(target, "w") as output:
        pictures = [frame.to_ndarray(format="rgb24") for frame in source.decode(video=0)]
        rate, height = source.streams.video[0].average_rate, height or pictures[0].shape[0]
        width = 2 * round(pictures[0].shape[1] / pictures[0].shape[0] * height / 2)
        stream = output.add_stream("libx264", rate, {"preset": "veryfast"}, width=width, height=height)
        pictures += pictures[::-1]
        for index in range(frames):
            output.mux(stream.encode(av.VideoFrame.from_ndarray(pictures[index % len(pictures)], "rgb24")))
        output.mux(stream.encode())
    return target


def enlarged(photo: Path, target: Path, megapixels: float) -> Path:
    picture = Image.open(photo).convert("RGB")
    scale = (1e6 * megapixels / picture.width / picture.height) ** 0.5
    picture.resize((round(picture.width * scale), round(picture.height * scale))).save(target, quality=90)
    return target


def crowd(portraits: list[Path], target: Path, side: int) -> Path:
    """`side` rows of `side` portraits."""
    cells = [
        cv2.resize(cv2.imread(str(file)), (200, 200), interpolation=cv2.INTER_AREA) for file in portraits[: side**2]
    ]
    cv2.imwrite(str(target), np.vstack([np.hstack(cells[row * side : (row + 1) * side]) for row in range(side)]))
    return target


def conversations(videos: Sequence[Path], folder: Path, minutes: Sequence[int]) -> list[Path]:
    """Results of `face,movements` on two speakers side by side, repeated to each length. A CSV lies beside each."""
    sides = [[one.to_ndarray(format="rgb24") for one in av.open(video).decode(video=0)] for video in videos]
    with Pipeline("face,movements", device="cpu") as pipeline:
        results = list(pipeline.stream(map(np.hstack, zip(*sides, strict=True)), frame_rate=_RATE))
        forms = {".csv": TidyCsv(Layout.of(pipeline.assembly)), ".jsonl": JsonLines()}
        meta = Meta.of(pipeline, {results[0].source: None}).model_dump_json()
    paths = [folder / f"talk-{length}.jsonl" for length in minutes]
    for path, length in zip(paths, minutes, strict=True):
        repeated = enumerate(islice(cycle(results), 60 * length * _RATE))
        records = [result.model_copy(update={"frame": at, "time_s": at / _RATE}) for at, result in repeated]
        for suffix, form in forms.items():
            path.with_suffix(suffix).write_text(form.head() + form.text(records), "utf-8", newline="")
            meta_path(path.with_suffix(suffix)).write_text(meta, "utf-8")
    return paths


def small_files(fer: Path, folder: Path, count: int) -> Path:
    """FER-2013's faces as files. Returns a manifest of them, which lies beside the folder."""
    split = read_split(fer, "train")
    folder.mkdir()
    with folder.with_suffix(".csv").open("w", newline="") as file:
        csv.writer(file).writerow(["file", "label"])
        for index in range(count):
            Image.fromarray(split.faces[index]).save(folder / f"{index:05}.png")
            csv.writer(file).writerow([f"{folder.name}/{index:05}.png", split.table.fer_label[index]])
    return folder.with_suffix(".csv")
