import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emocore.geometry import Region, ious, pixel_slices


def test_iou_of_worked_boxes():
    boxes = np.array([[0, 0, 2, 2], [1, 0, 3, 2], [5, 5, 6, 6]])
    assert ious(boxes[:1], boxes)[0] == pytest.approx([1, 1 / 3, 0])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.floats(-10, 10), st.floats(-10, 10), st.floats(60, 200), st.floats(-math.pi, math.pi))
def test_a_point_found_in_a_crop_is_placed_where_it_was(right, down, size, angle):
    image = np.zeros((200, 200), np.uint8)
    image[96:104, 116:124] = 255
    region = Region(120 + right, 100 + down, size, angle)
    crop = region.crop(image, 64, antialias=True).astype(float)
    y, x = ((np.indices(crop.shape) + 0.5) * crop).sum((1, 2)) / crop.sum()
    assert region.placed(np.array([[x, y, 0]]), 64)[0, :2] == pytest.approx((120, 100), abs=0.3)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(-50, 150), min_size=4, max_size=4))
def test_any_box_gives_at_least_one_pixel(box):
    assert np.zeros((80, 100))[pixel_slices(np.array(box), 100, 80)].size >= 1
