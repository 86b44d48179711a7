"""What each modality makes of EMOTIC's training people, without having been fitted on them."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd
from joblib import Memory

from emocore import Pipeline
from emocore.plugin import Absent, Batch, Evidence, Frame, Modality, Readings, Row
from emocore.training.recipes import Workshop
from emocore_plugins.context.recipe.photos import frames_of
from emocore_plugins.context.recipe.training import Training

MODALITIES = ("face", "posture", "context", "body")
_NEVER_SAW_THEM = ("face", "posture")  # the posture recipe leaves out every person who has a photo
_UNFITTED = {"pool": {"fitted": False}}


def modalities(workshop: Workshop) -> Mapping[str, Modality]:
    return workshop.pipeline(MODALITIES, options=_UNFITTED).assembly.modalities


def held_out_readings(workshop: Workshop, people: pd.DataFrame, heads: Mapping[str, Training]) -> list[Readings]:
    """Faces and poses are kept in the cache's `perception`; delete that folder after a change to how they are found."""
    perceived = Memory(workshop.cache.folder / "perception", verbose=0).cache(_perceived, ignore=["pipeline"])
    columns: dict[str, list[Evidence | Absent]] = {name: [] for name in _NEVER_SAW_THEM}
    with workshop.pipeline(_NEVER_SAW_THEM, options=_UNFITTED) as pipeline:
        for frame in frames_of(workshop.data, people):
            batch = perceived(pipeline, frame)
            batch = replace(batch, frames=[frame], rows=[Row(frame, 0, figure) for figure in batch.cues["people"][0]])
            for name, modality in pipeline.assembly.modalities.items():
                columns[name] += modality.predict(batch)
    columns |= {name: training.held_out() for name, training in heads.items()}
    return [dict(zip(columns, answers, strict=True)) for answers in zip(*columns.values(), strict=True)]


def _perceived(pipeline: Pipeline, frame: Frame) -> Batch:
    return Batch([], cues=pipeline.inspect(frame.image, boxes=frame.boxes).batch.cues)
