"""The `anomaly` explainer: how strongly two modalities contradict each other.

Each reading is a likelihood ratio, scores over prior. The prior's mean of the product of two such ratios is the
Bayes factor for "both show one emotion" against "they are unrelated", and the conflict is one minus that factor.
A reading that equals its prior gives exactly no conflict, where a distance between the scores, such as
Jensen-Shannon's, would call it far from any confident one.
"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
from pydantic import Field

from emocore.plugin import Analysis, Anomaly, Evidence, Explainer, Modality, Options, Readings, Resources

_FLOOR = 1e-6
_IN_THE_RUNNING = 2 / 3  # of a reading's top score


class AnomalyOptions(Options):
    threshold: float | None = Field(
        default=None, ge=0, le=1, description="Conflict above which a person is flagged; by default, the fitted one."
    )
    least_information: float = Field(
        default=0.05, ge=0, description="Nats by which a reading must depart from its prior to take part."
    )


class Anomalies(Explainer):
    Options = AnomalyOptions
    options: AnomalyOptions
    writes = ("anomaly",)

    def __init__(self, options: AnomalyOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        given = options.threshold
        self.threshold = float(resources.arrays("anomaly")["threshold"].item()) if given is None else given

    def explain(self, analysis: Analysis, memory: None) -> None:
        comparison = Comparison(analysis.modalities, analysis.labels)
        people = [person for result in analysis.results for person in result.people]
        for person, readings in zip(people, analysis.readings, strict=True):
            conflicts = comparison.conflicts(readings, self.options.least_information)
            involved = {name for pair, conflict in conflicts.items() if conflict > self.threshold for name in pair}
            person.anomaly = Anomaly(
                flagged=bool(involved),
                score=round(max(conflicts.values(), default=0.0), 4),
                modalities=[name for name in readings if name in involved],
            )


class Comparison:
    """Only modalities that score the pipeline's labels, or some of them, take part."""

    def __init__(self, modalities: Mapping[str, Modality], labels: tuple[str, ...]) -> None:
        voters = {name: one for name, one in modalities.items() if one.labels and set(one.labels) <= set(labels)}
        self._places = {name: np.array([labels.index(label) for label in one.labels]) for name, one in voters.items()}
        self._priors = {
            name: np.full(len(one.labels), 1 / len(one.labels)) if one.prior is None else np.maximum(one.prior, _FLOOR)
            for name, one in voters.items()
        }
        self._prior = np.full(len(labels), 1 / len(labels))
        if complete := [name for name, one in voters.items() if len(one.labels) == len(labels)]:
            strongest = max(complete, key=lambda name: voters[name].weight)
            self._prior[self._places[strongest]] = self._priors[strongest]

    def conflicts(self, readings: Readings, least_information: float) -> dict[tuple[str, str], float]:
        """From 0 to 1, for each pair of informative modalities that have no emotion in the running in common."""
        votes = {
            name: (answer.scores, answer.reliability)
            for name, answer in readings.items()
            if name in self._places and isinstance(answer, Evidence) and answer.scores is not None
        }
        if len(votes) < 2:
            return {}
        ratios = {name: self._ratios(name, *vote, least_information) for name, vote in votes.items()}
        informed = {name: values for name, values in ratios.items() if values is not None}
        # A cue that is torn between two emotions disputes neither, whichever happens to come first.
        running = {
            name: set(self._places[name][scores >= _IN_THE_RUNNING * scores.max()])
            for name, (scores, _) in votes.items()
        }
        return {
            (first, second): max(1 - float(self._prior @ (informed[first] * informed[second])), 0.0)
            for first, second in combinations(informed, 2)
            if running[first].isdisjoint(running[second])
        }

    def _ratios(self, name: str, scores: np.ndarray, reliability: float, least_information: float) -> np.ndarray | None:
        """Over all labels, with a mean of 1 under the prior; None for a reading too close to its own prior."""
        own = np.maximum(scores, _FLOOR) / self._priors[name]
        if reliability * (scores @ np.log(own)) < least_information:
            return None
        own, places = own**reliability, self._places[name]
        ratios = np.ones(len(self._prior))  # a modality says nothing of the labels that it does not know
        ratios[places] = own * (self._prior[places].sum() / (self._prior[places] @ own))
        return ratios
