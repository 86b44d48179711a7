"""Text on RGB pictures. OpenCV 5 has a font for most scripts; beside OpenCV 4, Pillow's Latin one stands in."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont


def text_width(text: str, height: int, weight: int = 0) -> int:
    """In pixels, as `height` is. A `weight` of 400 is regular and 700 bold; 0 is the font's own."""
    if not hasattr(cv2, "FontFace"):
        return round(_pillow_font(height).getlength(text))
    return int(cv2.getTextSize((0, 0), text, (0, 0), _opencv_font(), height, weight)[2])


def write_text(
    canvas: np.ndarray, text: str, origin: tuple[int, int], colour: tuple[int, ...], height: int, weight: int = 0
) -> None:
    """`origin` is the left end of the baseline."""
    if hasattr(cv2, "FontFace"):
        cv2.putText(canvas, text, origin, colour, _opencv_font(), height, weight)
        return
    top = max(origin[1] - 2 * height, 0)
    if (band := canvas[top : max(origin[1] + height, 0)]).size:  # Pillow draws on a copy
        picture = Image.fromarray(band)
        ImageDraw.Draw(picture).text((origin[0], origin[1] - top), text, colour, _pillow_font(height), "ls")
        band[:] = picture


def _opencv_font() -> Any:
    return cv2.FontFace("sans")


@cache
def _pillow_font(height: int) -> Any:
    return ImageFont.load_default(height)
