"""DETR's ranges for int8, on the photos of events: `python -m emocore_plugins.perception.detr_ranges DATA`."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from emocore.training.recipes import write_ranges
from emocore_plugins.perception.bodies import SPEC, BodyOptions, resized_for_detector

if __name__ == "__main__":
    photos = (
        np.asarray(Image.open(file).convert("RGB")) for file in sorted(Path(sys.argv[1]).glob("events/images/*"))[::6]
    )
    # The stem and the projection for the transformer stay in floats: rounding them moves the boxes most.
    write_ranges(SPEC, ([resized_for_detector(photo, BodyOptions().size)] for photo in photos), slice(3, -1))
