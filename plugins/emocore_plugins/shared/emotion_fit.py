"""Fitting the seven emotions of `context` and `body`: a softmax regression on the embedding."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.linear_model import LogisticRegression

from emocore.plugin import Absent, Evidence
from emocore.scores import softmax
from emocore.training.recipes import RecipeRun
from emocore_plugins.shared.distinctions import calibration
from emocore_plugins.shared.emotic import EMBEDDING_CUES, CachedEmbeddings, folds
from emocore_plugins.shared.people import CLOSE_UPS, MOVED, PLAIN, People

_PENALTY = {"body": 0.1, "context": 1.0}
_LEAST_SHARE = 0.02


@dataclass(frozen=True)
class EmotionFit:
    cues: list[np.ndarray | Absent]  # for each of the people
    shares: np.ndarray
    weights: np.ndarray  # 0 for those who teach nothing
    groups: np.ndarray
    prior: np.ndarray
    penalty: float

    @classmethod
    def of(cls, run: RecipeRun, people: People, modality: str) -> EmotionFit:
        embeddings, cue = CachedEmbeddings(run, [EMBEDDING_CUES[modality]]), EMBEDDING_CUES[modality]
        shares, weights, table = people.shares, people.weights, people.table
        cues: list[np.ndarray | Absent] = []
        for photo in people.in_progress():
            if modality == "context" and (MOVED in photo.version or photo.source in CLOSE_UPS):
                cues += [Absent("no real surroundings")] * len(photo.shares)
            else:
                cues += embeddings.cues(photo.frame())[cue]
        if modality == "context":
            # A stock photo's backdrop goes with its class only by the photographers' habit, so it must say nothing.
            shares = np.where((table.source == "portraits").to_numpy()[:, None], people.prior, shares)
            weights = weights * (table.version == PLAIN).to_numpy()
        weights = weights * [not isinstance(one, Absent) for one in cues]
        return cls(cues, shares, weights, table.group.to_numpy(), people.prior, _PENALTY[modality])

    def arrays(self) -> dict[str, np.ndarray]:
        (matrix, bias), (factor, offsets, mixing) = self._regression(self.weights), self._calibration
        return {"weights": factor * matrix, "bias": factor * bias + offsets, "mixing": mixing, "prior": self.prior}

    def held_out(self) -> list[Evidence | Absent]:
        """Each person as read by a regression that never saw their photo."""
        factor, offsets, mixing = self._calibration
        paired = zip(self.cues, softmax(factor * self._held_out_logits + offsets) @ mixing, strict=True)
        return [cue if isinstance(cue, Absent) else Evidence(scores, features=cue) for cue, scores in paired]

    @cached_property
    def _embeddings(self) -> np.ndarray:
        width = next(len(cue) for cue in self.cues if not isinstance(cue, Absent))
        return np.array([np.zeros(width) if isinstance(cue, Absent) else cue for cue in self.cues], np.float32)

    @cached_property
    def _held_out_logits(self) -> np.ndarray:
        logits = np.empty_like(self.shares, np.float64)
        for known, unseen in folds(self.groups):
            matrix, bias = self._regression(self.weights * np.isin(np.arange(len(logits)), known))
            logits[unseen] = self._embeddings[unseen] @ matrix + bias
        return logits

    @cached_property
    def _calibration(self) -> tuple[float, np.ndarray, np.ndarray]:
        rows = self.weights > 0
        return calibration(self._held_out_logits[rows], self.shares[rows], self.weights[rows], self.prior)

    def _regression(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        centre, count = np.average(self._embeddings, 0, weights).astype(np.float32), len(self.prior)
        rows, labels = np.nonzero((self.shares > _LEAST_SHARE) & (weights[:, None] > 0))
        # One average person of each emotion keeps an emotion that nobody shows in the regression.
        inputs = np.vstack([self._embeddings[rows] - centre, np.zeros((count, len(centre)), np.float32)])
        counts = np.r_[weights[rows] * self.shares[rows, labels], np.full(count, 0.1)]
        model = LogisticRegression(alpha=self.penalty, max_iter=300).fit(inputs, np.r_[labels, :count], counts)
        return model.coef_.T, model.intercept_ - model.coef_ @ centre
