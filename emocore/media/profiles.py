"""A photo's colours in sRGB, where its ICC profile or its HDR tags say that they are something else."""

import re
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms

from emocore.media.hdr import HDR_CURVES, tone_mapped

_STORED_AS = {"1": "L", "L": "L", "LA": "L", "CMYK": "CMYK"}  # all else is RGB
_SAMPLE_LEVELS = (0, 30, 90, 170, 255)
_ROUNDING = 2  # between the many editions of sRGB
_PNG_TAGS = re.compile(rb"\0\0\0\x04cICP(.)(.)", re.DOTALL)
_PNG_HEAD_BYTES = 2**16


def hdr_tags(picture: Image.Image) -> tuple[int, int] | None:
    """The curve and the primaries of an HDR photo. One with a gain map has an ordinary picture, and none."""
    curve, primaries, file = 0, 0, getattr(picture, "filename", None)
    if tags := picture.info.get("nclx_profile"):
        curve, primaries = tags["transfer_characteristics"], tags["color_primaries"]
    elif file and picture.format == "PNG":  # Pillow reports the tags of neither of these formats
        with Path(file).open("rb") as png:
            if found := _PNG_TAGS.search(png.read(_PNG_HEAD_BYTES).partition(b"IDAT")[0]):
                curve, primaries = ord(found[2]), ord(found[1])
    elif file and picture.format == "AVIF":
        import av

        with (
            suppress(av.FFmpegError, ValueError),
            Path(file).open("rb") as avif,
            av.open(avif, "r", "mov") as container,
        ):
            default = container.streams.best("video")
            codec = max(container.streams.video, key=lambda one: one is default).codec_context
            curve, primaries = codec.color_trc, codec.color_primaries
    return (curve, primaries) if curve in HDR_CURVES else None


def from_hdr(picture: Image.Image, curve: int, primaries: int) -> Image.Image:
    signal = np.asarray(picture.convert("RGB")).astype(np.uint16)
    signal *= 257
    return Image.fromarray(tone_mapped(signal, curve, primaries))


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
