"""A network that gives the seven emotions and, through a second last layer on the same features, EMOTIC's labels."""

from collections.abc import Sequence
from dataclasses import replace

from emocore.labels import CATEGORIES, DIMENSIONS
from emocore.plugin import Absent, Evidence, NetworkModality, Sample
from emocore.scores import sigmoid
from emocore_plugins.shared.anchors import anchored


class PersonNetwork(NetworkModality):
    """Weights without that layer, a user's own or those of 0.2.0, answer in their one label space."""

    @property
    def has_second_layer(self) -> bool:
        return "emotic_weights" in self.head

    def read(self, samples: Sequence[Sample | Absent]) -> list[Evidence | Absent]:
        answers = super().read(samples)
        return [self._completed(one) if self.has_second_layer and isinstance(one, Evidence) else one for one in answers]

    def _completed(self, answer: Evidence) -> Evidence:
        scores = answer.scores @ self.head["mixing"]
        outputs = answer.features @ self.head["emotic_weights"] + self.head["emotic_bias"]
        ratings = dict(zip(DIMENSIONS, outputs[len(CATEGORIES) :].clip(1, 10).tolist(), strict=True))
        dimensions = anchored(ratings, scores, self.head["places"])
        return replace(answer, scores=scores, categories=sigmoid(outputs[: len(CATEGORIES)]), dimensions=dimensions)
