"""The four ways to a group's scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from emocore.labels import GROUP_LABELS
from emocore_plugins.group.faces import vote_of
from emocore_plugins.group.model import GroupModel
from emocore_plugins.group.tables import NO_VOTE, Tables

Method = Literal["faces", "network", "average", "joined"]
Inference = Callable[[Tables, np.ndarray, int, float], np.ndarray]
_VALENCE = np.array([1, 0, -1])  # of each label
_CLEAR = 0.3  # by how much the faces must be more positive than negative, or the reverse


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
