"""COCO's validation photos with their people given, as people that no bundled model has seen."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.detection import coco
from emocore.plugin import Frame
from emocore_plugins.shared.emotic import read_skeletons

_LEAST_HEIGHT = 64


def coco_frames(data: Path) -> Iterator[Frame]:
    """Photos that EMOTIC also uses are left out."""
    in_emotic = set(read_skeletons(data).coco_id)
    for path, boxes, crowds in coco(data):
        people = boxes[~crowds & (boxes[:, 3] - boxes[:, 1] >= _LEAST_HEIGHT)]
        if len(people) and int(path.stem) not in in_emotic:
            yield Frame(np.asarray(Image.open(path).convert("RGB")), path.name, boxes=people)
