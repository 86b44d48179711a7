"""Collecting a network's inputs through the pipeline, in place of its features."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emocore.batch import Batch
from emocore.components import Modality, Readings
from emocore.cues import Absent
from emocore.evidence import Evidence
from emocore.pipeline.assembly import Assembly
from emocore.runtime.cuts import array_of, rows_of
from emocore.training.network_modality import NetworkModality


class _Sampler(Modality):
    """Its features are the bytes of the inputs."""

    def __init__(self, base: NetworkModality) -> None:
        super().__init__(base.options, base.resources)
        self._base = base

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        samples = self._base.samples(batch)
        columns = zip(*(one for one in samples if not isinstance(one, Absent)), strict=True)
        arrays = zip(*(array_of(rows_of(column)) for column in columns), strict=True)
        return [one if isinstance(one, Absent) else Evidence(features=self._packed(next(arrays))) for one in samples]

    def _packed(self, arrays: Sequence[np.ndarray]) -> np.ndarray:
        parts = zip(arrays, self._base.inputs, strict=True)
        return np.concatenate(
            [np.asarray(part, kind.dtype).reshape(kind.shape).ravel().view(np.uint8) for part, kind in parts]
        )


def sampling(assembly: Assembly) -> Assembly:
    samplers = {name: _Sampler(one) for name, one in assembly.modalities.items() if isinstance(one, NetworkModality)}
    return replace(assembly, modalities=dict(samplers))


def inputs_in(people: Sequence[Readings], name: str, modality: NetworkModality) -> list[np.ndarray]:
    """An array for each of the modality's inputs, with a row for each person."""
    packed = [answer.features for one in people if isinstance(answer := one[name], Evidence)]
    inputs, start = [], 0
    for kind in modality.inputs:
        end = start + math.prod(kind.shape) * np.dtype(kind.dtype).itemsize
        part = np.stack([row[start:end] for row in packed if row is not None])
        inputs.append(part.view(kind.dtype).reshape(len(people), *kind.shape))
        start = end
    return inputs
