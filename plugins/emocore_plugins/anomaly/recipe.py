"""Sets the anomaly threshold on people that no modality was trained on: EMOTIC's validation photos."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from emocore.plugin import Evidence, Frame, Readings
from emocore.training.recipes import RecipeRun
from emocore_plugins.anomaly.explainer import AnomalyOptions, Comparison
from emocore_plugins.shared.emotic import CachedEmbeddings, frames_of, read_people

MODALITIES = ("face", "posture", "context", "body")  # gait needs video
_SHARE = 0.05
# Most ordinary people have no conflict at all, which would put the quantile at 0 and flag the faintest one.
_LEAST_THRESHOLD = 1 / 3


class Reader:
    """The modalities' readings of given people, with the slow embeddings cached."""

    def __init__(self, run: RecipeRun) -> None:
        self._embeddings = CachedEmbeddings(run)
        self._pipeline = run.pipeline(MODALITIES)
        self.modalities, self.labels = self._pipeline.assembly.modalities, self._pipeline.assembly.labels
        self._comparison = Comparison(self.modalities, self.labels)

    def read(self, frames: Iterable[Frame]) -> list[Readings]:
        cued = (replace(frame, cues=self._embeddings.cues(frame)) for frame in frames)
        return [readings for frame in cued for readings in self._pipeline.session().analyse([frame]).readings]

    def conflict(self, readings: Readings) -> float:
        return max(self._comparison.conflicts(readings, AnomalyOptions().least_information).values(), default=0.0)


def with_faces(people: Iterable[Readings]) -> list[Readings]:
    return [readings for readings in people if isinstance(readings["face"], Evidence)]


def threshold_of(conflicts: list[float], share: float = _SHARE) -> float:
    """The conformal quantile: a new person of the same kind exceeds it with a chance of at most `share`."""
    return sorted([*conflicts, 1.0])[math.ceil((len(conflicts) + 1) * (1 - share)) - 1]


def make(run: RecipeRun) -> None:
    reader = Reader(run)
    # People whose face was read conflict most often, so a threshold set on them also holds for portraits.
    people = with_faces(reader.read(frames_of(run.data, read_people(run.data, "val"))))
    threshold = max(threshold_of([reader.conflict(one) for one in people]), _LEAST_THRESHOLD)
    run.save("anomaly", {"threshold": np.array([threshold])})
