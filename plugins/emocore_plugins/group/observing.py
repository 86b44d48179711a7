"""What the network would see in some photos, through the real pipeline."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from emocore import InputError, Pipeline
from emocore.labels import EMOTIONS
from emocore.plugin import Analysis
from emocore_plugins.group.faces import mood_table, read_faces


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
