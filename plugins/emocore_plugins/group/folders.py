"""Refitting the network on a user's labelled photos."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from emocore import InputError, Pipeline, read_dataset
from emocore.errors import UsageError
from emocore.labels import EMOTIONS, GROUP_LABELS
from emocore.plugin import Analysis, expanded
from emocore.training.recipes import TEST, Example, contents_of, groups_of
from emocore_plugins.group.explainer import mood_table, read_faces, vote_of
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
    examples = [one for one in read_dataset(expanded(Path(root))).examples if one.split != TEST]
    names = [";".join(one.labels or ()).lower() for one in examples]
    if set(names) != set(GROUP_LABELS):
        has = ", ".join(sorted(set(names))) or "none"
        raise UsageError(
            f"{root} must hold photos in the folders {', '.join(GROUP_LABELS)} and no others. It has: {has}."
        )
    for label in GROUP_LABELS:
        if (count := names.count(label)) < LEAST_PHOTOS:
            raise UsageError(f"Each label needs {LEAST_PHOTOS} photos or more, and {label} has {count}. Add some.")

    observed = observe([one.file for one in examples], progress=progress, **settings)
    outcomes = list(tqdm(observed, total=len(examples), unit=" photos", disable=None if progress else True))
    if problems := [str(one) for one in outcomes if isinstance(one, InputError)]:
        raise InputError(str(root), "\n  ".join(["nothing was fitted, because of these:", *problems]))
    photos = [one for one in outcomes if isinstance(one, Observation)]
    embeddings, tagger = np.stack([one.embedding for one in photos]), GroupModel.load().tagger
    if len(set(groups := _groups(examples, embeddings))) < len(GROUP_LABELS):
        raise UsageError(f"The photos in {root} all look alike, so nothing can be learned. Add different ones.")
    votes = np.array([vote_of(one.faces) for one in photos])
    labels = np.array([GROUP_LABELS.index(name) for name in names])
    return fit(tagger, Photos(embeddings, votes, labels, groups), linked)


def _groups(examples: Sequence[Example], embeddings: np.ndarray) -> np.ndarray:
    """As in all training, and a burst counts as a subject: near copies in two folds would flatter the fit."""
    bursts = np.arange(len(embeddings))
    for index, embedding in enumerate(embeddings):
        bursts[index] = bursts[np.argmax(embeddings[: index + 1] @ embedding > _SAME_PICTURE)]
    named = [replace(one, subject=one.subject or f"burst {at}") for one, at in zip(examples, bursts, strict=True)]
    return groups_of(named, contents_of(examples, None, progress=False))


@dataclass(frozen=True)
class Observation:
    embedding: np.ndarray
    faces: np.ndarray  # as `read_faces` gives them


def faces_by_frame(analysis: Analysis) -> list[np.ndarray]:
    """As the built-in `face` modality read them."""
    table = mood_table(EMOTIONS, {})
    return [read_faces(analysis, rows, "face", table) for rows in analysis.batch.rows_by_frame()]


def observe(photos: Sequence[Path], **settings: Any) -> Iterator[Observation | InputError]:
    """What the network would see in each. `settings` go to the pipeline."""
    with Pipeline(["face"], explainers=["scene"], **settings) as pipeline:
        for outcome in pipeline.analyse(photos):
            if isinstance(outcome, InputError):
                yield outcome
            elif (frame := outcome.batch.frames[0]).time_s is not None:
                raise InputError(frame.source, "it is a video, and only photos can be used. Move it elsewhere.")
            else:
                yield from map(Observation, outcome.batch.cues["scene_embedding"], faces_by_frame(outcome), strict=True)
