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
from emocore.plugin import Absent, Analysis, Evidence, Explainer, Group, Options, Person, Resources, Scores, named
from emocore_plugins.group.model import NO_VOTE, GroupModel, Tables, Vote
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
Inference = Callable[[Tables, np.ndarray, Vote, float], np.ndarray]
_VALENCE = np.array([1, 0, -1])  # of each label
_FADING_SIDES = (16, 40)  # in pixels: a face counts in the vote from nothing at one side to fully at the other
_ABSTAINING = 0.5  # imagined faces that cast no vote
_FAINT, _CLEAR = 0.1, 0.3  # by how much the faces are more positive than negative, or the reverse


def _moods(own: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    return _MOODS | {label.lower(): (mood,) for label, mood in own.items()}


def mood_table(labels: Sequence[str], moods: Mapping[str, str]) -> np.ndarray | None:
    """(labels, 3) shares of each label in the group's labels. None if one is neither built in nor in `moods`."""
    known = _moods(moods)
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


def vote_of(faces: np.ndarray, weighting: Weighting = "plain") -> np.ndarray:
    """(3,) shares that sum to less than 1, and to less the fewer and smaller the faces are.

    A face that is barely large enough to read hardly counts, so the vote does not jump when a resize loses it.
    """
    clarity = np.interp(faces[:, 3], _FADING_SIDES, [0, 1])
    if not (total := clarity.sum()):
        return np.zeros(3)
    weights = clarity if weighting == "plain" else clarity * faces[:, 3]
    return weights @ faces[:, :3] / weights.sum() * total / (total + _ABSTAINING)


@dataclass(frozen=True)
class Answer:
    method: Method  # the one asked for, or the half of it that had evidence
    scores: np.ndarray
    tag_weight: float  # what the tags were given


class Setting:
    """The network's view of one scene."""

    def __init__(self, model: GroupModel, embedding: np.ndarray, infer: Inference = Tables.posterior) -> None:
        self.model, self._infer = model, infer
        self.seen, self.nameable = model.tagger.seen(embedding), model.tagger.nameable(embedding)
        self.pulls = model.pulls(self.seen)
        self.scores = infer(model.tables, self.seen, NO_VOTE, model.tag_weight)

    def averaged(self, faces: np.ndarray) -> Answer:
        share = self._restraint(faces, faces, self.scores)
        return Answer("average", (faces + share * self.scores) / (1 + share), self.model.tag_weight)

    def joined(self, faces: np.ndarray) -> Answer:
        """`faces` is their vote, or their mean for a network that takes only its label."""
        tables, vote = self.model.tables, faces if self.model.by_degree else int(faces.argmax())
        before_tags = np.log(tables.prior) + tables.log_vote(vote)
        weight = self.model.tag_weight * self._restraint(faces, before_tags, self.pulls.sum(0))
        return Answer("joined", self._infer(tables, self.seen, vote, weight), weight)

    def _restraint(self, faces: np.ndarray, from_faces: np.ndarray, from_scene: np.ndarray) -> float:
        """The share of the scene's term to add: it may take away half of clear faces' lead over the opposite label.

        The network learned from photos in which faces and setting mostly agree, and would let ruins outvote a smile.
        """
        valence = _VALENCE @ faces
        side = np.sign(valence) * _VALENCE
        lead, against = side @ from_faces, -side @ from_scene
        if against <= (allowed := max(lead / 2, 0)):
            return 1.0
        gradual = np.interp(abs(valence), [_FAINT, _CLEAR], [0, 1])
        clarity = gradual if self.model.by_degree else abs(valence) >= _CLEAR and lead > 0
        return float(1 - clarity * (1 - allowed / against))


def answer(method: Method, faces: np.ndarray, weighting: Weighting, setting: Setting | None) -> Answer | None:
    """A method that uses both halves makes do with one."""
    mean = mean_of(faces, weighting)
    if mean is not None and method != "network" and (method == "faces" or setting is None):
        return Answer("faces", mean, 0.0)
    if setting is None or method == "faces":
        return None
    if mean is None or method == "network":
        return Answer("network", setting.scores, setting.model.tag_weight)
    if method == "average":
        return setting.averaged(mean)
    return setting.joined(vote_of(faces, weighting) if setting.model.by_degree else mean)


def label_of(scores: np.ndarray, least_score: float) -> str | None:
    return GROUP_LABELS[int(scores.argmax())] if scores.max() >= least_score else None


class GroupOptions(Options):
    method: Method | None = Field(
        default=None, description="The faces, the network, their average, or by default both joined."
    )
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
    uses = ("scene_embedding", "living")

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
        statues = {row for row, one in enumerate(analysis.batch.cues.get("living", ())) if isinstance(one, Absent)}
        for result, rows, embedding in zip(analysis.results, analysis.batch.rows_by_frame(), embeddings, strict=True):
            people = {row: person for row, person in zip(rows, result.people, strict=True) if row not in statues}
            if people:
                setting = None if isinstance(embedding, Absent) else memory(embedding)
                faces = read_faces(analysis, list(people), self.options.modality, table)
                result.group = self.group_of(list(people.values()), faces, setting, no_faces)

    def group_of(self, people: Sequence[Person], faces: np.ndarray, setting: Setting | None, no_faces: str) -> Group:
        """`faces` are as `read_faces` gives them, and `no_faces` says why there might be none."""
        method = self.options.method or ("joined" if setting is None or setting.model.by_degree else "average")
        # A user's network was fitted to say what their own labels make of a face.
        alone = len(people) == 1 and method != "network" and (setting is None or self.options.network is None)
        mean = mean_of(faces, self.options.weighting)
        scene = setting.scores if setting else None
        group = Group(faces=len(faces), face_scores=_named(mean), scene_scores=_named(scene))
        given = answer("faces" if alone and len(faces) else method, faces, self.options.weighting, setting)
        if given is None:
            group.absent = "the scene was not read" if method == "network" else no_faces
            return group
        group.label = label_of(given.scores, self.options.least_score)
        if alone and not self._fits(group.label, people[0]):
            group.label = None
        group.method, group.scores = given.method, _named(given.scores)
        if setting and given.tag_weight:
            group.tags = self._weightiest(setting, given.tag_weight / setting.model.tag_weight)
        return group

    def _fits(self, label: str | None, person: Person) -> bool:
        """Whether the mood goes with what this person's face, and all their cues together, were found to show."""
        face, known = person.modalities.get(self.options.modality), _moods(self.options.moods)
        shown = filter(None, [person.emotion, face.emotion if face else None])
        return all(label in known.get(emotion.lower(), GROUP_LABELS) for emotion in shown)

    def _weightiest(self, setting: Setting, share: float) -> dict[str, Scores]:
        seen = np.flatnonzero(setting.nameable)
        order = seen[np.argsort(-np.ptp(setting.pulls[seen], axis=1), kind="stable")][: self.options.tags]
        return {setting.model.tagger.tags[tag]: named(GROUP_LABELS, share * setting.pulls[tag]) for tag in order}


def _named(scores: np.ndarray | None) -> Scores | None:
    return None if scores is None else named(GROUP_LABELS, scores)
