import cv2
import numpy as np
import pytest

from emocore.lettering import text_width, write_text


@pytest.mark.parametrize("is_opencv_4", [False, True])
def test_text_stands_on_its_baseline_and_is_as_wide_as_measured(monkeypatch, is_opencv_4):
    if is_opencv_4:
        monkeypatch.delattr(cv2, "FontFace", raising=False)
    canvas = np.zeros((120, 200, 3), np.uint8)
    write_text(canvas, "Ann 12", (30, 80), (255, 0, 0), 20)
    left, top, width, height = cv2.boundingRect(canvas[..., 0].copy())
    assert (left, top + height, width) == pytest.approx((30, 80, text_width("Ann 12", 20)), abs=4)
    assert 12 <= height <= 22 and not canvas[..., 1:].any()
    for origin in [(-20, 3), (190, 500), (0, -500)]:
        write_text(canvas, "Zoë 李", origin, (255, 0, 0), 20)
