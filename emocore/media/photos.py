"""Still pictures and animations, as a viewer shows them."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence, JpegImagePlugin, PngImagePlugin, UnidentifiedImageError

from emocore.errors import InputError
from emocore.media.profiles import from_hdr, hdr_tags, in_srgb

MOST_PIXELS = 250_000_000  # above the 200 megapixels of the largest phone cameras
PHOTO_SUFFIXES = frozenset(
    [".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".gif", ".webp", ".avif", ".heic", ".heif", ".hif",
     ".tif", ".tiff", ".bmp", ".jp2", ".ppm", ".pgm"]
)  # fmt: skip
_OTHER_FORMATS = ("GIF", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "JPEG2000", "PPM")
_ANIMATED_FORMATS = ("GIF", "PNG", "WEBP")
_ORIENTATION = 0x0112
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_DEFAULT_DELAY_MS = 100  # what browsers give an animation frame that states none
_END_OF_JPEG = b"\xff\xd9"
_FILLERS = (b"\x00" * 16, b"\xaa" * 16)  # more than a JPEG decoder reads ahead


def check_size(source: str, width: int, height: int, most_pixels: int = MOST_PIXELS) -> None:
    if width * height > most_pixels:
        raise InputError(source, f"{width}x{height} is over the limit of {most_pixels / 1e6:g} megapixels. Shrink it.")


@cache
def _register_heif() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()


def open_picture(path: Path, source: str) -> Image.Image | None:
    """Read the header. None if the file holds no picture format."""
    with _decoding(source):
        # Past Image.open, whose process-wide limit would refuse a phone's largest photos; ours is checked later.
        for opener in (JpegImagePlugin.jpeg_factory, PngImagePlugin.PngImageFile):
            with suppress(SyntaxError, struct.error, IndexError):
                return opener(path)  # type: ignore[arg-type]
        _register_heif()
        with suppress(UnidentifiedImageError):
            return Image.open(path, formats=_OTHER_FORMATS)
    return None


def is_animation(picture: Image.Image, source: str) -> bool:
    with _decoding(source):
        return picture.format in _ANIMATED_FORMATS and getattr(picture, "is_animated", False)


def upright_rgb(picture: Image.Image, source: str) -> np.ndarray:
    check_size(source, *picture.size)
    with _decoding(source):
        picture = _loaded(picture)
        profile, hdr = picture.info.get("icc_profile"), hdr_tags(picture)
        # ImageOps.exif_transpose also rewrites the tags, which fails on any that a camera got wrong.
        if (turn := _TURNS.get(picture.getexif().get(_ORIENTATION, 1))) is not None:
            picture = picture.transpose(turn)
        if picture.mode.startswith(("I", "F")):
            picture = _to_8_bits(picture)
        opacity = picture.convert("RGBA").getchannel("A") if picture.has_transparency_data else None
        picture = from_hdr(picture, *hdr) if hdr else in_srgb(picture, profile)
        if opacity:
            picture = Image.composite(picture.convert("RGBA"), Image.new("RGB", picture.size, "white"), opacity)
        return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))


def animation_frames(picture: Image.Image, source: str, most_pixels: int) -> Iterator[tuple[float, np.ndarray]]:
    elapsed_ms = 0.0
    with _decoding(source):
        for frame in ImageSequence.Iterator(picture):
            check_size(source, *frame.size, most_pixels)  # a GIF can grow
            yield elapsed_ms / 1000, upright_rgb(frame, source)
            elapsed_ms += frame.info.get("duration") or _DEFAULT_DELAY_MS


def as_rgb(image: object, source: str) -> np.ndarray:
    """Check a picture that a caller holds in memory."""
    if isinstance(image, Image.Image):
        return upright_rgb(image, source)
    if not isinstance(image, np.ndarray):
        raise InputError(source, f"expected a path, a PIL image or an RGB uint8 array, not {type(image).__name__}.")
    if image.dtype != np.uint8 or not image.size or image.shape[2:] not in ((), (3,), (4,)) or image.ndim < 2:
        raise InputError(source, f"expected RGB uint8 of shape (height, width, 3), not {image.dtype} of {image.shape}.")
    if image.shape[2:] != (3,):
        return upright_rgb(Image.fromarray(image), source)
    check_size(source, image.shape[1], image.shape[0])
    return np.ascontiguousarray(image)


def _loaded(picture: Image.Image) -> Image.Image:
    try:
        picture.load()
    except OSError:
        if isinstance(picture, JpegImagePlugin.JpegImageFile) and picture.filename:
            # If only the end marker is missing, what stands in its place changes no pixel.
            one, other = (_jpeg_ending_in(filler, picture) for filler in _FILLERS)
            if one.tobytes() == other.tobytes():
                return one
        raise
    return picture


def _jpeg_ending_in(filler: bytes, cut: JpegImagePlugin.JpegImageFile) -> Image.Image:
    data = Path(os.fsdecode(cut.filename)).read_bytes().removesuffix(_END_OF_JPEG[:1])
    # Given the marker, the decoder paints missing rows grey, so only a file that shows nothing without it gets one.
    return JpegImagePlugin.JpegImageFile(BytesIO(data + filler + _END_OF_JPEG * ("progressive" in cut.info)))


def _to_8_bits(picture: Image.Image) -> Image.Image:
    # Pillow would clip. Scientific cameras fill only 10 to 14 of the 16 bits, so scale by the bits in use.
    values = np.nan_to_num(np.asarray(picture, np.float32)).clip(min=0)
    white = 1.0 if values.max() <= 1 else 2 ** max(8, int(values.max()).bit_length()) - 1
    return Image.fromarray((values * (255 / white)).round().astype(np.uint8))


@contextmanager
def _decoding(source: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(source, f"the picture is too large. Shrink it. ({error})") from error
    except Exception as error:  # decoders raise all sorts
        raise InputError(source, f"the picture is damaged or incomplete ({error}). Copy or export it again.") from error
