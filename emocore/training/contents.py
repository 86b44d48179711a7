"""Telling files apart by what is in them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from emocore.errors import InputError
from emocore.media import photos
from emocore.models.store import sha256
from emocore.training.cache import Cache, fingerprint
from emocore.training.examples import Example

_SIDE = 16


@dataclass(frozen=True)
class Content:
    digest: str  # SHA-256
    sketch: np.ndarray | None = None  # a photo's tiny grey copy, centred and of unit length
    side: int = 0  # a photo's long one


def contents_of(examples: Sequence[Example], cache: Cache | None, progress: bool) -> list[Content]:
    """One for each example. A file that cannot be read gets one of its own, and is reported when it is analysed."""
    files = {example.file: example for example in examples}
    shown = tqdm(files.items(), "Checking for copies", unit="file", leave=False, disable=None if progress else True)
    found = {file: _content(example, cache) for file, example in shown}
    return [found[example.file] for example in examples]


def _content(example: Example, cache: Cache | None) -> Content:
    if example.face is not None:
        return Content(hashlib.sha256(example.face.tobytes()).hexdigest(), _sketch(example.face))
    try:
        if example.file.is_file():
            digest = sha256(example.file)
            key = fingerprint("look", digest, _SIDE)
            if not cache or (look := cache.get(key)) is None:
                look = _look(example.file)
                if cache:
                    cache.put(key, look)
            return Content(digest, *look)
    except (OSError, InputError):
        pass
    return Content(fingerprint("unreadable", example.file))


def _look(file: Path) -> tuple[np.ndarray | None, int]:
    picture = photos.open_picture(file, str(file))
    if picture is None:
        return None, 0
    with picture:
        if photos.is_animation(picture, str(file)):
            return None, 0
        photos.check_size(str(file), *picture.size)
        side = max(picture.size)
        picture.draft("RGB", (8 * _SIDE, 8 * _SIDE))  # a JPEG then decodes at a fraction of its size
        return _sketch(cv2.cvtColor(photos.upright_rgb(picture, str(file)), cv2.COLOR_RGB2GRAY)), side


def _sketch(grey: np.ndarray) -> np.ndarray | None:
    small = cv2.resize(grey.astype(np.float32), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).ravel()
    centred = small - small.mean()
    return centred / np.linalg.norm(centred) if centred.std() > 1 else None
