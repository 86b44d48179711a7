"""Small copies of the analysed photos, to embed in a page."""

import base64
import io
from pathlib import Path

from PIL import Image

from emocore.errors import InputError
from emocore.media.photos import open_picture, upright_rgb


def side_for(photos: int) -> int:
    """The more photos, the smaller each, so that a thousand still make a light page."""
    return 960 if photos <= 50 else 640 if photos <= 300 else 400


def thumbnail(path: Path, width: int, height: int, side: int) -> str | None:
    """A `data:` URL without the photo's metadata; None unless the file is a picture of the analysed size."""
    try:
        picture = open_picture(path, str(path)) if path.is_file() else None
        if picture is None:
            return None
        with picture:
            if sorted(picture.size) != sorted((width, height)):
                return None
            picture.draft(None, (side, side))  # a JPEG is then decoded at a fraction of its size
            small = Image.fromarray(upright_rgb(picture, str(path)))
    except (InputError, OSError):
        return None
    small.thumbnail((side, side))
    encoded = io.BytesIO()
    small.save(encoded, "JPEG", quality=75, optimize=True)
    return "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
