"""Calls made of two public-domain portraits: scikit-image's astronaut and matplotlib's Grace Hopper."""

import cv2
import numpy as np
import pytest
from matplotlib import cbook
from PIL import Image


@pytest.fixture(scope="session")
def portraits(astronaut):
    """160x160 heads and shoulders, with both faces in the same place. A dot is a dark tile."""
    with cbook.get_sample_data("grace_hopper.jpg") as file:
        hopper = np.asarray(Image.open(file).convert("RGB"))
    cuts = {"a": astronaut[10:290, 85:365], "h": hopper[20:500, 25:505], ".": np.full((160, 160, 3), 16, np.uint8)}
    return {name: cv2.resize(cut, (160, 160), interpolation=cv2.INTER_AREA) for name, cut in cuts.items()}
