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
_NEUTRAL = GROUP_LABELS.index("neutral")
_CLEAR = 0.7  # score of the faces' vote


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

    def joined(self, faces: np.ndarray) -> Answer:
        weight = self.model.tag_weight * self._restraint(faces)
        return Answer("joined", self._infer(self.model.tables, self.seen, vote_of(faces), weight), weight)

    def _restraint(self, faces: np.ndarray) -> float:
        """Against clear faces, the tags may take away only half of their label's lead over its opposite.

        The tables come from photos in which faces and setting mostly agree, and would let ruins outvote a smile.
        """
        tables, vote = self.model.tables, vote_of(faces)
        if vote == _NEUTRAL or faces[vote] < _CLEAR:
            return 1.0
        sides = np.zeros(3)
        sides[[vote, 2 - vote]] = 1, -1
        lead, against = sides @ (np.log(tables.prior) + tables.log_vote(vote)), -sides @ self.pulls.sum(0)
        return float(lead / 2 / against) if 0 < lead / 2 < against else 1.0


def answer(method: Method, faces: np.ndarray | None, setting: Setting | None) -> Answer | None:
    """`faces` is their mean. A method that uses both halves makes do with one."""
    if faces is not None and method != "network" and (method == "faces" or setting is None):
        return Answer("faces", faces, 0.0)
    if setting is None or method == "faces":
        return None
    if faces is None or method == "network":
        return Answer("network", setting.scores, setting.model.tag_weight)
    if method == "average":
        return Answer("average", (faces + setting.scores) / 2, setting.model.tag_weight)
    return setting.joined(faces)


def label_of(scores: np.ndarray, least_score: float) -> str | None:
    return GROUP_LABELS[int(scores.argmax())] if scores.max() >= least_score else None
