"""The Bayesian network as plain arrays, and its posterior in closed form."""

from dataclasses import dataclass

import numpy as np

from emocore.scores import softmax

NO_PARENT = NO_VOTE = -1


@dataclass(frozen=True)
class Tables:
    """The label is the root, and a parent of every tag and of the faces' vote. A tag may also have one tag as parent.

    Every axis of length 3 follows `GROUP_LABELS`. Evidence is `seen`, a boolean per tag, and `vote`, a label's index.
    """

    prior: np.ndarray  # (3,)
    parents: np.ndarray  # (T,) index of a tag, or NO_PARENT
    chances: np.ndarray  # (T, 2, 3): P(tag seen | parent unseen or seen, label); equal halves without a parent
    confusion: np.ndarray  # (3, 3): P(vote | label), with a row per vote

    def parent_states(self, seen: np.ndarray) -> np.ndarray:
        return (seen[..., self.parents] & (self.parents != NO_PARENT)).astype(int)

    def log_likelihoods(self, seen: np.ndarray) -> np.ndarray:
        """(..., T, 3): log P(each tag's state | its parents). A tag that was not seen is evidence too."""
        chances = self.chances[np.arange(len(self.parents)), self.parent_states(seen)]
        return np.log(np.where(seen[..., None], chances, 1 - chances))

    def log_vote(self, vote: int) -> np.ndarray:
        return np.zeros(3) if vote == NO_VOTE else np.log(self.confusion[vote])

    def posterior(self, seen: np.ndarray, vote: int = NO_VOTE, tag_weight: float = 1.0) -> np.ndarray:
        """Related tags repeat each other's evidence, so their likelihood is raised to the power `tag_weight`."""
        return softmax(np.log(self.prior) + tag_weight * self.log_likelihoods(seen).sum(-2) + self.log_vote(vote))
