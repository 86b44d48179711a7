"""Refitting the network on a user's photos, sorted into a folder per label."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from emocore import InputError
from emocore.errors import UsageError
from emocore.labels import GROUP_LABELS
from emocore_plugins.group.faces import mean_of, vote_of
from emocore_plugins.group.fitting import Photos, fit
from emocore_plugins.group.model import GroupModel
from emocore_plugins.group.observing import Observation, observe

LEAST_PHOTOS = 3  # of each label
MOST_LINKED = 100  # pgmpy compares every pair
_SAME_PICTURE = 0.97  # cosine


def fit_folders(
    root: str | os.PathLike[str], linked: int = 0, *, progress: bool = False, **settings: Any
) -> GroupModel:
    """`root` holds positive/, neutral/ and negative/. `linked` is as in `fit`, and `settings` go to the pipeline."""
    if not 0 <= linked <= MOST_LINKED:
        raise UsageError(f"From 0 to {MOST_LINKED} tags can be linked, not {linked}.")
    folders, tagger = _label_folders(Path(root).expanduser()), GroupModel.load().tagger
    photos: list[Observation] = []
    problems = []
    for one in tqdm(
        observe(folders, progress=progress, **settings), unit=" photos", disable=None if progress else True
    ):
        if isinstance(one, InputError):
            problems.append(str(one))
        else:
            photos.append(one)
    if problems:
        raise InputError(str(root), "\n  ".join(["nothing was fitted, because of these:", *problems]))
    labels = np.array([one.input_number for one in photos])
    for folder, count in zip(folders, np.bincount(labels, minlength=3), strict=True):
        if count < LEAST_PHOTOS:
            raise UsageError(f"Each label needs {LEAST_PHOTOS} photos or more, and {folder} has {count}. Add some.")
    embeddings = np.stack([one.embedding for one in photos])
    votes = np.array([vote_of(mean_of(one.faces, "plain")) for one in photos])
    return fit(tagger, Photos(tagger.seen(embeddings), votes, labels, _bursts(embeddings, root)), linked)


def _label_folders(root: Path) -> list[Path]:
    """In the order of the labels, in any letter case."""
    try:
        found = [path for path in sorted(root.iterdir()) if path.is_dir() and not path.name.startswith((".", "__"))]
    except OSError as error:
        raise UsageError(f"{root} cannot be read as a folder: {error.strerror}. Check the path.") from error
    names = [path.name.strip().lower() for path in found]
    if sorted(names) != sorted(GROUP_LABELS):
        has = ", ".join(path.name for path in found) or "none"
        raise UsageError(f"{root} must hold the folders {', '.join(GROUP_LABELS)} and no others. It has: {has}.")
    return [found[names.index(label)] for label in GROUP_LABELS]


def _bursts(embeddings: np.ndarray, root: object) -> np.ndarray:
    """For each photo, the group of the first that looks the same: near copies in two folds would flatter the fit."""
    groups = np.arange(len(embeddings))
    for index, embedding in enumerate(embeddings):
        groups[index] = groups[np.argmax(embeddings[: index + 1] @ embedding > _SAME_PICTURE)]
    if len(set(groups)) < len(GROUP_LABELS):
        raise UsageError(f"The photos in {root} all look alike, so nothing can be learned. Add different ones.")
    return groups
