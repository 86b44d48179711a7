"""A result drawn on its own picture."""

from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from emocore.drawing import draw
from emocore.media.frames import read_frames
from emocore.media.inputs import Input
from emocore.media.photos import as_rgb
from emocore.results.record import Result


def drawn(result: Result, image: object | None) -> Image.Image:
    return Image.fromarray(draw(_picture_of(result) if image is None else as_rgb(image, result.source), result))


def _picture_of(result: Result) -> np.ndarray:
    """Results keep no pixels, which would fill the memory, so a file is read again and an array is left grey."""
    if Path(result.source).is_file():
        with closing(read_frames(Input.named(result.source))) as frames:
            for frame in frames:
                if frame.index == result.frame:
                    return frame.image
    return np.full((result.height, result.width, 3), 128, np.uint8)
