"""Recall and precision of faces on WIDER FACE and of people on COCO, through the pipeline."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from benchmarks.command import data_argument, print_table
from emocore import Pipeline
from emocore.geometry import areas, intersections, ious

Truth = tuple[Path, np.ndarray, np.ndarray]  # a photo, its boxes, and which of them to ignore


def _corners(xywh: object) -> np.ndarray:
    boxes = np.reshape(np.asarray(xywh, float), (-1, 4))
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def wider(data: Path) -> Iterator[Truth]:
    for file, rows in pd.read_csv(data / "wider" / "boxes.csv").groupby("file"):
        yield data / "wider" / file, _corners(rows[["x", "y", "w", "h"]]), rows.invalid.to_numpy(bool)


def coco(data: Path) -> Iterator[Truth]:
    listed = json.loads((data / "coco" / "person_keypoints.json").read_text())
    for image in listed["images"]:
        people = [one for one in listed["annotations"] if one["image_id"] == image["id"]]
        crowds = np.array([one["iscrowd"] for one in people], bool)
        yield (
            data / "coco" / "images" / Path(image["file_name"]).name,
            _corners([one["bbox"] for one in people]),
            crowds,
        )


def recall_and_precision(photos: Iterable[tuple[Truth, np.ndarray]], least_height: float, least_iou: float) -> str:
    """Boxes under `least_height`, and finds inside an ignored box, count neither way."""
    hits = wanted = wrong = 0
    for (_, boxes, ignored), found in photos:
        counted = ~ignored & (boxes[:, 3] - boxes[:, 1] >= least_height)
        overlaps = ious(boxes, found)
        rows, columns = linear_sum_assignment(overlaps * (overlaps >= least_iou), maximize=True)
        matched = overlaps[rows, columns] >= least_iou
        spare = np.delete(found, columns[matched], axis=0)
        excused = (intersections(spare, boxes[ignored]) > 0.5 * areas(spare)[:, None]).any(1)
        hits, wanted = hits + counted[rows[matched]].sum(), wanted + counted.sum()
        wrong += (~excused & (spare[:, 3] - spare[:, 1] >= least_height)).sum()
    return f"recall {hits / wanted:.3f}, precision {hits / max(hits + wrong, 1):.3f}"


@click.command()
@data_argument
@click.option("--preset", default="default")
def main(data: Path, preset: str) -> None:
    """DATA holds wider/ and coco/."""
    with Pipeline(["face"], preset=preset) as pipeline:
        faces = [(one, np.reshape([p.face_box for p in pipeline(one[0]).people], (-1, 4))) for one in wider(data)]
    with Pipeline(["face", "posture"], preset=preset) as pipeline:
        people = [(one, np.reshape([p.box for p in pipeline(one[0]).people], (-1, 4))) for one in coco(data)]
    empty = [len(found) > 0 for (_, boxes, _), found in people if not len(boxes)]
    print_table(
        ["What", "All photos", "Every second photo (thresholds were chosen on the others)"],
        [
            [
                "WIDER faces, 32 px or more, IoU 0.3",
                *(recall_and_precision(one, 32, 0.3) for one in (faces, faces[1::2])),
            ],
            [
                "COCO people, 64 px or more, IoU 0.5",
                *(recall_and_precision(one, 64, 0.5) for one in (people, people[1::2])),
            ],
            ["COCO photos without people in which one is found", f"{sum(empty)} of {len(empty)}", ""],
        ],
    )


if __name__ == "__main__":
    main()
