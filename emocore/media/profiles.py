"""A photo's colours in sRGB, where its ICC profile says that they are something else."""

from functools import lru_cache
from io import BytesIO
from itertools import product

import numpy as np
from PIL import Image, ImageCms

_STORED_AS = {"1": "L", "L": "L", "LA": "L", "CMYK": "CMYK"}  # all else is RGB
_SAMPLE_LEVELS = (0, 30, 90, 170, 255)
_ROUNDING = 2  # between the many editions of sRGB


def in_srgb(picture: Image.Image, profile: object) -> Image.Image:
    """Like a viewer, this passes over a profile that is broken or made for other channels."""
    mode = _STORED_AS.get(picture.mode, "RGB")
    transform = _transform(profile, mode) if isinstance(profile, bytes) else None
    return transform.apply(picture if picture.mode == mode else picture.convert(mode)) if transform else picture


@lru_cache(8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        transform = ImageCms.buildTransform(BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    # Most profiles only say sRGB, and converting a large photo takes longer than analysing it.
    colours = list(product(_SAMPLE_LEVELS, repeat=Image.getmodebands(mode)))
    sample = Image.frombytes(mode, (len(colours), 1), np.array(colours, np.uint8).tobytes())
    change = np.asarray(transform.apply(sample), int) - np.asarray(sample.convert("RGB"))
    return transform if np.abs(change).max() > _ROUNDING else None
