"""The `group` explainer: from the faces, the scene or both, to the group's label."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from emocore.geometry import areas
from emocore.labels import GROUP_LABELS
from emocore.plugin import Absent, Analysis, Evidence, Explainer, Group, Options, Resources, Scores, named
from emocore_plugins.group.model import NO_VOTE, GroupModel, Tables
from emocore_plugins.shared.siglip import Latest

GroupLabel = Literal["positive", "neutral", "negative"]
Weighting = Literal["plain", "size"]
_MOODS: dict[str, tuple[str, ...]] = {
    "happy": ("positive",),
    "surprise": GROUP_LABELS,  # it can be welcome or not
    **dict.fromkeys(("angry", "disgust", "fear", "sad"), ("negative",)),
    **{label: (label,) for label in GROUP_LABELS},
}

Method = Literal["faces", "network", "average", "joined"]
Inference = Callable[[Tables, np.ndarray, int, float], np.ndarray]
_VALENCE = np.array([1, 0, -1])  # of each label
_CLEAR = 0.3  # by how much the faces must be more positive than negative, or the reverse


def mood_table(labels: Sequence[str], moods: Mapping[str, str]) -> np.ndarray | None:
    """(labels, 3) shares of each label in the group's labels. None if one is neither built in nor in `moods`."""
    known = _MOODS | {label.lower(): (mood,) for label, mood in moods.items()}
    if not all(label.lower() in known for label in labels):
        return None
    table = np.array([[mood in known[label.lower()] for mood in GROUP_LABELS] for label in labels])
    return table / table.sum(1, keepdims=True)


def read_faces(analysis: Analysis, rows: Sequence[int], modality: str, table: np.ndarray | None) -> np.ndarray:
    """(faces, 4): the three scores and the size of each face that was read in these rows."""
    faces = []
    for row in () if table is None else rows:
        answer, figure = analysis.readings[row][modality], analysis.batch.rows[row].figure
        if isinstance(answer, Evidence) and answer.scores is not None:
            size = np.sqrt(areas(figure.face.box if figure.face else figure.box))
            faces.append([*answer.scores @ table, size])
    return np.reshape(faces, (-1, 4))


def mean_of(faces: np.ndarray, weighting: Weighting) -> np.ndarray | None:
    if not len(faces):
        return None
    return faces[:, :3].mean(0) if weighting == "plain" else faces[:, 3] @ faces[:, :3] / faces[:, 3].sum()


def vote_of(face_scores: np.ndarray | None) -> int:
    return NO_VOTE if face_scores is None else int(face_scores.argmax())


@dataclass(frozen=True)
class Answer:
    method: Method  # the one asked for, or the half of it that had evidence
    scores: np.ndarray
    tag_weight: float  # what the tags were given


class Setting:
    """The network's view of one scene."""

    def __init__(self, model: GroupModel, embedding: np.ndarray, infer: Inference = Tables.posterior) -> None:
        self.model, self._infer = model, infer
        self.seen = model.tagger.seen(embedding)
        self.pulls = model.pulls(self.seen)
        self.scores = infer(model.tables, self.seen, NO_VOTE, model.tag_weight)

    def averaged(self, faces: np.ndarray) -> Answer:
        share = _restraint(faces, faces, self.scores)
        return Answer("average", (faces + share * self.scores) / (1 + share), self.model.tag_weight)

    def joined(self, faces: np.ndarray) -> Answer:
        tables, vote = self.model.tables, vote_of(faces)
        before_tags = np.log(tables.prior) + tables.log_vote(vote)
        weight = self.model.tag_weight * _restraint(faces, before_tags, self.pulls.sum(0))
        return Answer("joined", self._infer(tables, self.seen, vote, weight), weight)


def _restraint(faces: np.ndarray, from_faces: np.ndarray, from_scene: np.ndarray) -> float:
    """The share of the scene's term to add: it may take away only half of clear faces' lead over the opposite label.

    The network learned from photos in which faces and setting mostly agree, and would let ruins outvote a smile.
    """
    if abs(valence := _VALENCE @ faces) < _CLEAR:
        return 1.0
    side = np.sign(valence) * _VALENCE
    lead, against = side @ from_faces, -side @ from_scene
    return float(lead / 2 / against) if 0 < lead / 2 < against else 1.0


def answer(method: Method, faces: np.ndarray | None, setting: Setting | None) -> Answer | None:
    """`faces` is their mean. A method that uses both halves makes do with one."""
    if faces is not None and method != "network" and (method == "faces" or setting is None):
        return Answer("faces", faces, 0.0)
    if setting is None or method == "faces":
        return None
    if faces is None or method == "network":
        return Answer("network", setting.scores, setting.model.tag_weight)
    return setting.averaged(faces) if method == "average" else setting.joined(faces)


def label_of(scores: np.ndarray, least_score: float) -> str | None:
    return GROUP_LABELS[int(scores.argmax())] if scores.max() >= least_score else None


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
    writes = ("group",)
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
