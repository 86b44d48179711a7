"""Keeping each person, video and photo, with its copies, on one side of every split."""

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold
from sklearn.neighbors import radius_neighbors_graph
from tqdm import tqdm

from emocore.datasets.cache import Cache, fingerprint
from emocore.datasets.examples import SPLITS, TRAIN, Example
from emocore.errors import InputError
from emocore.files import sha256
from emocore.media import photos

_SIDE = 16

FOLDS = 5
_SAME_PICTURE = 0.999  # correlation of two sketches; resizing and compression stay above it

LEAK = "subject, video or picture also in an earlier split"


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
            look = partial(_look, example.file)
            return Content(digest, *(cache.remembered(look, "look", digest, _SIDE) if cache else look()))
    except OSError, InputError:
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


def groups_of(examples: Sequence[Example], contents: Sequence[Content], *, by_subject: bool = True) -> np.ndarray:
    """A number for each example, shared by those with the same subject, the same file or a copy of it."""
    links = _links([content.digest for content in contents])
    if by_subject:
        links += _links([example.subject for example in examples])
    sketched = np.array(list({one.digest: at for at, one in enumerate(contents) if one.sketch is not None}.values()))
    if len(sketched) > 1:
        near = radius_neighbors_graph(
            np.array([contents[at].sketch for at in sketched]), (2 - 2 * _SAME_PICTURE) ** 0.5
        )
        links += sketched[np.column_stack(near.nonzero())].tolist()
    graph = coo_array((np.ones(len(links)), np.transpose(links)), shape=(len(examples), len(examples)))
    return connected_components(graph, directed=False)[1]


def leaks(examples: Sequence[Example], groups: np.ndarray) -> np.ndarray:
    """Which held-out examples share a group with an earlier split."""
    ranks = np.array([SPLITS.index(example.split or TRAIN) for example in examples])
    earliest = np.full(groups.max() + 1, len(SPLITS))
    np.minimum.at(earliest, groups, ranks)
    return ranks > earliest[groups]


def folds_of(groups: np.ndarray, classes: np.ndarray | None, seed: int) -> np.ndarray | None:
    """A fold for each example. None if there is one group, or if a class would be wholly inside one fold.

    `classes` holds indices, and -1 for an unlabelled example.
    """
    count = min(FOLDS, len(set(groups)), FOLDS if classes is None else np.bincount(classes + 1).max())
    if count < 2:
        return None
    splitter = (GroupKFold if classes is None else StratifiedGroupKFold)(count, shuffle=True, random_state=seed)
    folds = np.empty(len(groups), int)
    # The splitter warns of a class with fewer examples than folds; repeating each example changes no share.
    for fold, (_, rows) in enumerate(
        splitter.split(*_repeated(groups, groups if classes is None else classes, groups))
    ):
        folds[rows // FOLDS] = fold
    if classes is not None and any(len(set(folds[classes == one])) < 2 for one in set(classes) - {-1}):
        return None
    return np.unique(folds, return_inverse=True)[1]


def _repeated(*columns: np.ndarray) -> list[np.ndarray]:
    return [np.repeat(column, FOLDS) for column in columns]


def _links(keys: Sequence[Hashable]) -> list[list[int]]:
    first: dict[Hashable, int] = {}
    return [[at, first.setdefault(key, at)] for at, key in enumerate(keys) if key is not None]
