"""The `group` explainer."""

from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from emocore.labels import GROUP_LABELS
from emocore.plugin import Absent, Analysis, Explainer, Options, Resources
from emocore.results.base import Scores, named
from emocore.results.situation import Group
from emocore_plugins.group.faces import GroupLabel, Weighting, mean_of, mood_table, read_faces
from emocore_plugins.group.methods import Inference, Method, Setting, answer, label_of
from emocore_plugins.group.model import GroupModel
from emocore_plugins.group.tables import Tables
from emocore_plugins.scene.latest import Latest


class GroupOptions(Options):
    method: Method = Field(default="average", description="The faces, the network, their average, or both joined.")
    weighting: Weighting = Field(default="plain", description="Count all faces alike, or by their size.")
    least_score: float = Field(default=0.45, ge=0, le=1, description="Top score needed to name a label.")
    tags: int = Field(default=5, ge=0, description="How many of the tags seen to report.")
    network: Path | None = Field(default=None, description="A refitted network, in place of the built-in one.")
    inference: Literal["closed_form", "pgmpy"] = Field(default="closed_form", description="Both give one answer.")
    modality: str = Field(default="face", description="The modality that reads the faces.")
    moods: dict[str, GroupLabel] = Field(default={}, description="The group label of each of that modality's labels.")


class GroupExplainer(Explainer):
    Options = GroupOptions
    options: GroupOptions
    uses = ("scene_embedding",)

    def __init__(self, options: GroupOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        if options.method != "faces":  # the faces alone need no weights, which keeps them free of the network's terms
            _ = self._model  # loaded now, so that a bad file is refused before any input
        self._infer: Inference = Tables.posterior
        if options.inference == "pgmpy":
            from emocore_plugins.group.graph import propagate

            self._infer = propagate

    @cached_property
    def _model(self) -> GroupModel:
        return GroupModel.load(self.options.network, self.resources)

    def new_memory(self) -> Latest[Setting]:
        return Latest(lambda embedding: Setting(self._model, embedding, self._infer))

    def explain(self, analysis: Analysis, memory: Latest[Setting]) -> None:
        reader = analysis.modalities.get(self.options.modality)
        table = None if reader is None else mood_table(reader.labels, self.options.moods)
        no_faces = "no face could be read" if reader is None or table is not None else "group.moods lacks some labels"
        embeddings = analysis.batch.cues.get("scene_embedding", [Absent("not computed")] * len(analysis.results))
        for result, rows, embedding in zip(analysis.results, analysis.batch.rows_by_frame(), embeddings, strict=True):
            if rows:
                setting = None if isinstance(embedding, Absent) else memory(embedding)
                result.group = self._group(read_faces(analysis, rows, self.options.modality, table), setting, no_faces)

    def _group(self, faces: np.ndarray, setting: Setting | None, no_faces: str) -> Group:
        mean = mean_of(faces, self.options.weighting)
        scene = setting.scores if setting else None
        group = Group(faces=len(faces), face_scores=_named(mean), scene_scores=_named(scene))
        if (given := answer(self.options.method, mean, setting)) is None:
            group.absent = "the scene was not read" if self.options.method == "network" else no_faces
            return group
        group.label = label_of(given.scores, self.options.least_score)
        group.method, group.scores = given.method, _named(given.scores)
        if setting and given.tag_weight:
            group.tags = self._weightiest(setting, given.tag_weight / self._model.tag_weight)
        return group

    def _weightiest(self, setting: Setting, share: float) -> dict[str, Scores]:
        seen = np.flatnonzero(setting.seen)
        order = seen[np.argsort(-np.ptp(setting.pulls[seen], axis=1), kind="stable")][: self.options.tags]
        return {self._model.tagger.tags[tag]: named(GROUP_LABELS, share * setting.pulls[tag]) for tag in order}


def _named(scores: np.ndarray | None) -> Scores | None:
    return None if scores is None else named(GROUP_LABELS, scores)
