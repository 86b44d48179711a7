"""Trained heads on the modalities' features, and trained fusions over them, as a pipeline runs them."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from emocore.core.batch import Batch
from emocore.core.components import Fusion, Modality, Provider, Readings
from emocore.core.evidence import Evidence, Verdict
from emocore.core.measures import Measure
from emocore.cues import Absent
from emocore.errors import PluginError
from emocore.trained.space import LabelledRows, LabelSpace

Head = Mapping[str, np.ndarray]  # `weights` (features, outputs), `bias`, the classes' `prior` and the modality's `vote`
_LEAST_CHANCE = 0.5

Inputs = Mapping[str, Modality | Provider]


def features_of(name: str, answer: Evidence) -> np.ndarray | None:
    """Flat, and checked."""
    if answer.features is None:
        return None
    features = np.asarray(answer.features, np.float32).ravel()
    if not len(features) or not np.isfinite(features).all():
        raise PluginError(f"Plugin '{name}' returned features that are empty or not finite; return Absent(reason).")
    return features


def measures_of(space: LabelSpace) -> list[Measure]:
    """What a model declares: the chance of each tag, and its ratings."""
    return [
        Measure(name, "A trained rating, on the scale of its training data.", range=(scale.low, scale.high))
        if (scale := space.ratings.get(name))
        else Measure(name, "The chance that this trained label applies.", range=(0, 1))
        for name in dict.fromkeys(space.values)
    ]


def modality_measures(space: LabelSpace, own: Sequence[Measure]) -> list[Measure]:
    """A modality's own, and those that training gives it. Its valence, arousal and dominance have fields already."""
    kept = [one for one in own if not _is_trained(one.name, space)]
    return kept + [one for one in measures_of(space) if one.name not in space.dimensions]


def _is_trained(name: str, space: LabelSpace) -> bool:
    """A value of such a name would be taken for the model's answer."""
    return name in space.classes or name in space.ratings


def with_outputs(answer: Evidence, space: LabelSpace, outputs: np.ndarray) -> Evidence:
    """A head replaces what it was trained for, and leaves the rest."""
    fields = space.fields(space.targets_of(outputs))
    fields["dimensions"] = {**answer.dimensions, **fields["dimensions"]}
    fields["values"] = {n: one for n, one in answer.values.items() if not _is_trained(n, space)} | fields["values"]
    return replace(answer, **fields)


class Retrained(Modality):
    retrained = True

    def __init__(self, name: str, base: Modality, space: LabelSpace, head: Head) -> None:
        super().__init__(base.options, base.resources)
        self._name, self.base, self.space, self.head = name, base, space, head
        self.needs, self.uses, self.weight = base.needs, base.uses, float(head["vote"].item())
        self.labels, self.prior = (space.labels, head["prior"]) if space.labels else (base.labels, base.prior)
        self.measures = modality_measures(space, base.measures)

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        return [self.answer(answer) for answer in self.base.predict(batch)]

    def answer(self, answer: Evidence | Absent) -> Evidence | Absent:
        if not isinstance(answer, Evidence):
            return answer
        features, weights = features_of(self._name, answer), self.head["weights"]
        if features is None:
            return Absent("no features")
        if len(features) != len(weights):
            raise PluginError(
                f"The model was trained on {len(weights)} features of '{self._name}', which now gives {len(features)}. "
                "Use the plugin and options that it was trained with, or train it again."
            )
        return with_outputs(answer, self.space, features @ weights + self.head["bias"])


class WithValues(Fusion):
    """Adds a model's `values` to the verdicts of a fusion that need not know of them."""

    def __init__(self, base: Fusion, space: LabelSpace) -> None:
        super().__init__(base.options, base.resources)
        self._base, self._space = base, space
        self.measures = [*(one for one in base.measures if one.name not in space.values), *measures_of(space)]

    def fuse(
        self, people: Sequence[Readings], modalities: Mapping[str, Modality], labels: tuple[str, ...]
    ) -> list[Verdict]:
        verdicts = zip(self._base.fuse(people, modalities, labels), people, strict=True)
        return [self._completed(verdict, readings, modalities) for verdict, readings in verdicts]

    def _completed(self, verdict: Verdict, readings: Readings, modalities: Mapping[str, Modality]) -> Verdict:
        heads = {name: one for name, one in readings.items() if modalities[name].retrained}
        voters = {name: one for name, one in heads.items() if isinstance(one, Evidence) and one.reliability}
        values = dict(verdict.values)
        if voters and not values.keys() >= set(self._space.values):
            weights = [modalities[name].weight * one.reliability for name, one in voters.items()]
            table = [[one.values[name] for name in self._space.values] for one in voters.values()]
            values.update(zip(self._space.values, np.average(table, 0, weights).tolist(), strict=True))
        if not (self._space.multiple and self._space.labels and values.keys() >= set(self._space.labels)):
            return replace(verdict, values=values)
        # Scores are only shares, so the top one may be of a label that is itself unlikely.
        top = max(self._space.labels, key=values.__getitem__)
        return replace(verdict, values=values, emotion=top if values[top] >= _LEAST_CHANCE else None)


@dataclass(frozen=True)
class Learned:
    """What a fusion was trained on, and the arrays that came of it."""

    space: LabelSpace
    modalities: tuple[str, ...]
    arrays: Mapping[str, np.ndarray]


class TrainableFusion(Fusion):
    """A fusion that `emocore train --fusion` can fit to a user's labels."""

    trains_in_torch: ClassVar[bool] = False  # so that a base install refuses before any picture is read

    @abstractmethod
    def fit(
        self,
        people: Sequence[Readings],
        modalities: Mapping[str, Modality],
        labelled: LabelledRows,
        seed: int,
        scratch: Path,
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The arrays to store, and each row's targets as predicted without its fold.

        No head behind `people` saw the row that it answers for. `scratch` names a file that is the same when a stopped
        training is run again.
        """

    @abstractmethod
    def prepare(self, learned: Learned | None, inputs: Inputs) -> None:
        """Called once, before `fuse`, with what a user's model holds for it, and the run's modalities and providers."""
