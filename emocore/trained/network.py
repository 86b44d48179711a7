"""A trained network: its file, whose format 1 every later release must read, and the modality that runs it."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from emocore.core.batch import Batch
from emocore.core.components import Modality
from emocore.core.evidence import Evidence
from emocore.cues import Absent
from emocore.errors import ModelError
from emocore.runtime.crops import Cut, rows_of
from emocore.runtime.network import NetworkInput, NetworkSpec
from emocore.runtime.resources import Resources
from emocore.trained.heads import modality_measures, with_outputs
from emocore.trained.space import LabelSpace

FORMAT = 1
_KEY = "emocore"
_LAYERS, _HEAD = "layers/", "head/"
_SCHEDULE = ("epochs", "batch_size", "rate")

Sample = Sequence[np.ndarray | Cut]  # one person's inputs


@dataclass(frozen=True)
class NetworkFile:
    design: Mapping[str, Any]
    space: LabelSpace
    layers: Mapping[str, np.ndarray]  # the architecture's trained weights
    head: Mapping[str, np.ndarray]  # the calibrated last layer's `weights` and `bias`, and the classes' `prior`

    @classmethod
    def read(cls, path: Path) -> NetworkFile:
        with safe_open(path, "numpy") as file:
            about, arrays = json.loads(file.metadata()[_KEY]), {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if about["format"] > FORMAT:
            raise ModelError(f"{path} has format {about['format']}, from a newer emocore. Upgrade emocore.")
        layers, head = (
            {name.removeprefix(part): values for name, values in arrays.items() if name.startswith(part)}
            for part in (_LAYERS, _HEAD)
        )
        return cls(about["design"], LabelSpace.model_validate(about["space"]), layers, head)

    @property
    def shape(self) -> str:
        """The design without its schedule, which leaves the network's graph as it is."""
        return json.dumps({key: one for key, one in self.design.items() if key not in _SCHEDULE}, sort_keys=True)

    def serialised(self) -> bytes:
        arrays = {_LAYERS + name: values for name, values in self.layers.items()}
        arrays |= {_HEAD + name: values for name, values in self.head.items()}
        about = {"format": FORMAT, "design": self.design, "space": self.space.model_dump(mode="json")}
        return save({name: np.array(values, order="C") for name, values in arrays.items()}, {_KEY: json.dumps(about)})


class NetworkModality(Modality):
    """It answers in the labels that its weights were trained on. Only `samples` has to be written."""

    architecture: ClassVar[str]  # "module:Class" of an `Architecture`, imported only where torch is needed
    inputs: ClassVar[tuple[NetworkInput, ...]]
    weights: ClassVar[str]  # their name in the registry, or in a trained model's folder
    backbones: ClassVar[tuple[str, ...]] = ()  # names of the pretrained models whose paths the architecture gets

    def __init__(self, options: Any, resources: Resources) -> None:
        super().__init__(options, resources)
        self.space = LabelSpace()
        self.head: Mapping[str, np.ndarray] = {}  # as in its file; empty if there is none yet
        if resources.store.knows(self.weights):
            stored = NetworkFile.read(resources.file(self.weights))
            self.space, self.head = stored.space, stored.head
            spec = NetworkSpec(f"{self.architecture}.load", (self.weights, *self.backbones), self.inputs, 8)
            self._network = resources.network(replace(spec, revision=self.revision, design=stored.shape))
            self.measures = modality_measures(self.space, self.measures)
            if self.space.labels:
                self.labels, self.prior = self.space.labels, self.head["prior"]

    @abstractmethod
    def samples(self, batch: Batch) -> Sequence[Sample | Absent]:
        """For each row, an array or a cut for each of `inputs`. Rows that share one sample are read once."""

    def details(self, *outputs: np.ndarray) -> dict[str, Any]:
        """From one row of what the architecture returns after its features."""
        return {}

    def values(self, *outputs: np.ndarray) -> dict[str, float]:
        """Its own `measures`, from the same."""
        return {}

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        return self.read(self.samples(batch))

    def outputs(self, samples: Sequence[Sample]) -> list[np.ndarray]:
        """All that the architecture returns, with a row for each sample."""
        return self._network(*map(rows_of, zip(*samples, strict=True)))

    def read(self, samples: Sequence[Sample | Absent]) -> list[Evidence | Absent]:
        if not self.head:
            raise ModelError(f"There are no weights '{self.weights}'. Name a --model from `emocore train --network`.")
        distinct = {id(one): one for one in samples if not isinstance(one, Absent)}
        answers = {}
        if distinct:
            features, *others = self.outputs(list(distinct.values()))
            outputs = features @ self.head["weights"] + self.head["bias"]
            for key, own, row, *rest in zip(distinct, features, outputs, *others, strict=True):
                seen = Evidence(features=own, details=self.details(*rest), values=self.values(*rest))
                answers[key] = with_outputs(seen, self.space, row)
        return [one if isinstance(one, Absent) else answers[id(one)] for one in samples]
