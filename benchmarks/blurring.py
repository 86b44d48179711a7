"""How many of COCO's labelled heads `--blur-faces` covers, beside blurring only the faces that were found."""

import json
from pathlib import Path

import click
import numpy as np

from benchmarks.command import data_argument, print_table
from emocore import Pipeline
from emocore.drawing.heads import HeadSearch, head_box
from emocore.geometry import pixel_slices


@click.command()
@data_argument
def main(data: Path) -> None:
    """DATA holds coco/. A head is covered if each of its labelled eyes, ears and nose is."""
    listed = json.loads((data / "coco" / "person_keypoints.json").read_text())
    heads: dict[int, list[np.ndarray]] = {}
    for person in listed["annotations"]:
        points = np.reshape(person["keypoints"], (-1, 3))[:5].astype(int)
        if (points[:, 2] == 2).any():
            heads.setdefault(person["image_id"], []).append(points[points[:, 2] == 2, :2])
    covered: dict[str, list[bool]] = {"head search": [], "found faces only": []}
    shares: dict[str, list[float]] = {name: [] for name in covered}
    with Pipeline(["face"], explainers=[]) as pipeline:
        search = HeadSearch(pipeline.resources)
        for image in (image for image in listed["images"] if image["id"] in heads):
            batch = pipeline.inspect(data / "coco" / "images" / Path(image["file_name"]).name).batch
            frame, figures = batch.frames[0], [row.figure for row in batch.rows]
            for name, boxes in zip(covered, (search.heads(frame, figures), map(head_box, figures)), strict=True):
                mask = np.zeros((frame.height, frame.width), bool)
                for box in boxes:
                    mask[pixel_slices(box, frame.width, frame.height)] = True
                covered[name] += [mask[points[:, 1], points[:, 0]].all() for points in heads[image["id"]]]
                shares[name].append(mask.mean())
    rows = [
        [name, f"{sum(hits)} of {len(hits)} ({np.mean(hits):.1%})", f"{np.mean(shares[name]):.0%}"]
        for name, hits in covered.items()
    ]
    print_table(["Blurring", "Heads covered", "Share of a photo blurred"], rows)


if __name__ == "__main__":
    main()
