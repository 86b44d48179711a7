"""Skeletons against COCO's keypoints and under covered faces, with and without their checks; and false statues."""

import json
from collections import Counter
from pathlib import Path

import click
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.coco_people import coco_frames
from benchmarks.command import data_argument, print_table
from emocore import Pipeline
from emocore.geometry import pixel_slices
from emocore_plugins.perception.statues import Living, LivingOptions
from emocore_plugins.shared.skeleton import L_SHOULDER, NOSE, OTHER_SIDE

UNCHECKED = {"pose": {"check": False}, "faces": {"check": False}, "bodies": {"threshold_if_alone": 1.0}}
UNLABELLED, HIDDEN, SEEN = range(3)


def joints_of(person) -> np.ndarray:
    return np.array([joint or (np.nan, np.nan) for joint in person.skeleton or [None] * 17])


def is_right(joints: np.ndarray, truth: np.ndarray, box) -> bool | None:
    """Whether two thirds of the limb joints lie within 15% of the person's size, with the sides either way round."""
    size, shares = np.sqrt((box[2] - box[0]) * (box[3] - box[1])), []
    for points in (joints, joints[OTHER_SIDE]):
        errors = np.hypot(*(points - truth)[L_SHOULDER:].T)
        shares += [np.mean(errors[known] < 0.15 * size)] if (known := ~np.isnan(errors)).any() else []
    return bool(max(shares) >= 0.65) if shares else None


def on_coco(pipeline: Pipeline, data: Path) -> dict[str, str]:
    listed = json.loads((data / "coco" / "person_keypoints.json").read_text())
    given, counted = Counter[str](), Counter[str]()

    def count(name, flags):
        given[name] += np.sum(flags)
        counted[name] += np.size(flags)

    for image in listed["images"]:
        own = [one for one in listed["annotations"] if one["image_id"] == image["id"]]
        if people := [one for one in own if one["num_keypoints"] >= 4 and one["bbox"][3] >= 64]:
            boxes = [(x, y, x + width, y + height) for x, y, width, height in (one["bbox"] for one in people)]
            result = pipeline(data / "coco" / "images" / Path(image["file_name"]).name, boxes=boxes)
            for person, one in zip(result.people, people, strict=True):
                joints, keypoints = joints_of(person), np.reshape(one["keypoints"], (17, 3))
                shown, flags = ~np.isnan(joints[:, 0]), keypoints[:, 2]
                right = is_right(joints, np.where(flags[:, None] > 0, keypoints[:, :2], np.nan), person.box)
                count("COCO people with a right skeleton", right is not None and right)
                count("With a wrong one", right is not None and not right)
                for name, flag in (("Visible", SEEN), ("Hidden", HIDDEN), ("Unlabelled", UNLABELLED)):
                    count(f"{name} limb joints that are given", shown[L_SHOULDER:][flags[L_SHOULDER:] == flag])
                count("Visible noses that are given" if flags[NOSE] == SEEN else "Other noses", shown[NOSE])
    return {name: f"{given[name]} of {counted[name]}" for name in counted}


def under_covers(pipelines: list[Pipeline], data: Path, most: int) -> list[dict[str, str]]:
    """The truth is the skeleton that the first pipeline gives while the face shows."""
    table = pd.read_csv(data / "portraits" / "labels.csv").query("split == 'test' and faces_found == 1")
    outcomes: list[list[tuple[bool, bool, bool]]] = [[] for _ in pipelines]
    for row in table.sample(min(most, len(table)), random_state=0).itertuples():
        photo = np.array(Image.open(data / "portraits" / row.file).convert("RGB"))
        people = pipelines[0](photo).people
        if len(people) == 1 and people[0].skeleton and all(people[0].skeleton[L_SHOULDER : L_SHOULDER + 2]):
            block = np.tile([row.face_x, row.face_y], 2) + 0.6 * row.face_px * np.array([-1, -1, 1, 1])
            photo[pixel_slices(block, *photo.shape[1::-1])] = 128
            for pipeline, own in zip(pipelines, outcomes, strict=True):
                found = pipeline(photo).people
                rights = [is_right(joints_of(one), joints_of(people[0]), people[0].box) for one in found]
                own.append((bool(found), True in rights, False in rights))
    names = ("Covered faces: the person is found", "With a right skeleton", "With a wrong skeleton")
    return [{n: f"{k} of {len(own)}" for n, k in zip(names, np.sum(own, 0), strict=True)} for own in outcomes]


def false_statues(data: Path) -> str:
    with Pipeline(["body"], explainers=[]) as pipeline:
        living = Living(LivingOptions(), pipeline.resources)
        batches = (pipeline.inspect(frame.image, boxes=frame.boxes).batch for frame in coco_frames(data))
        statues = [living.is_statue(one) for batch in batches for one in batch.cues["body_embedding"]]
    return f"{sum(statues)} of {len(statues)}"


@click.command(help=__doc__)
@data_argument
@click.option("--portraits", default=60, show_default=True, help="How many of the test split to cover.")
def main(data: Path, portraits: int) -> None:
    with Pipeline(["posture"], explainers=[]) as now, Pipeline(["posture"], explainers=[], options=UNCHECKED) as raw:
        covered = under_covers([now, raw], data, portraits)
        checked, unchecked = (on_coco(one, data) | rows for one, rows in zip((now, raw), covered, strict=True))
    rows = [[name, checked[name], unchecked[name]] for name in checked]
    print_table(["What", "Checked", "Unchecked"], [*rows, ["COCO people taken for statues", false_statues(data), ""]])


if __name__ == "__main__":
    main()
