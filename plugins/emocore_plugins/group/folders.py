"""Refitting the network on a user's labelled photos."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from emocore import InputError, Pipeline
from emocore.errors import UsageError
from emocore.labels import EMOTIONS, GROUP_LABELS
from emocore.plugin import Analysis
from emocore_plugins.group.explainer import mean_of, mood_table, read_faces, vote_of
from emocore_plugins.group.fitting import Photos, fit
from emocore_plugins.group.model import GroupModel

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


@dataclass(frozen=True)
class Observation:
    input_number: int  # which of the inputs it came from
    embedding: np.ndarray
    faces: np.ndarray  # as `read_faces` gives them


def faces_by_frame(analysis: Analysis) -> list[np.ndarray]:
    """As the built-in `face` modality read them."""
    table = mood_table(EMOTIONS, {})
    return [read_faces(analysis, rows, "face", table) for rows in analysis.batch.rows_by_frame()]


def observe(inputs: Iterable[str | os.PathLike[str]], **settings: Any) -> Iterator[Observation | InputError]:
    """`settings` go to the pipeline."""
    with Pipeline(["face"], explainers=["scene"], **settings) as pipeline:
        for number, named in enumerate(inputs):
            for outcome in pipeline.analyse([named]):
                if isinstance(outcome, InputError):
                    yield outcome
                    continue
                embeddings = outcome.batch.cues["scene_embedding"]
                for frame, embedding, faces in zip(
                    outcome.batch.frames, embeddings, faces_by_frame(outcome), strict=True
                ):
                    if frame.time_s is not None:
                        raise InputError(frame.source, "it is a video, and only photos can be used. Move it elsewhere.")
                    yield Observation(number, embedding, faces)
