"""A modality that is one network, which `emocore train --network` can train afresh."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from emocore.batch import Batch
from emocore.components import Modality
from emocore.cues import Absent
from emocore.errors import ModelError
from emocore.evidence import Evidence
from emocore.runtime.cuts import Cut, rows_of
from emocore.runtime.network import NetworkInput, NetworkSpec
from emocore.runtime.resources import Resources
from emocore.training.network_file import NetworkFile

Sample = Sequence[np.ndarray | Cut]  # one person's inputs


class NetworkModality(Modality):
    """It answers in the labels that its weights were trained on. Only `samples` has to be written."""

    architecture: ClassVar[str]  # "module:Class" of an `Architecture`, imported only where torch is needed
    inputs: ClassVar[tuple[NetworkInput, ...]]
    weights: ClassVar[str]  # their name in the registry, or in a trained model's folder
    backbones: ClassVar[tuple[str, ...]] = ()  # names of the pretrained models whose paths the architecture gets

    def __init__(self, options: Any, resources: Resources) -> None:
        super().__init__(options, resources)
        self._stored = None
        if resources.store.knows(self.weights):
            self._stored = NetworkFile.read(resources.file(self.weights))
            spec = NetworkSpec(f"{self.architecture}.load", (self.weights, *self.backbones), self.inputs, 8)
            self._network = resources.network(replace(spec, revision=self.revision))
            if self._stored.space.labels:
                self.labels, self.prior = self._stored.space.labels, self._stored.head["prior"]

    @abstractmethod
    def samples(self, batch: Batch) -> Sequence[Sample | Absent]:
        """For each row, an array or a cut for each of `inputs`. Rows that share one sample are read once."""

    def details(self, *outputs: np.ndarray) -> dict[str, Any]:
        """From one row of what the architecture returns after its features."""
        return {}

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        return self.read(self.samples(batch))

    def read(self, samples: Sequence[Sample | Absent]) -> list[Evidence | Absent]:
        if (stored := self._stored) is None:
            raise ModelError(f"There are no weights '{self.weights}'. Name a --model from `emocore train --network`.")
        distinct = {id(one): one for one in samples if not isinstance(one, Absent)}
        answers = {}
        if distinct:
            features, *others = self._network(*map(rows_of, zip(*distinct.values(), strict=True)))
            targets = stored.space.targets_of(features @ stored.head["weights"] + stored.head["bias"])
            for key, own, row, *rest in zip(distinct, features, targets, *others, strict=True):
                answers[key] = Evidence(**stored.space.fields(row), features=own, details=self.details(*rest))
        return [one if isinstance(one, Absent) else answers[id(one)] for one in samples]
