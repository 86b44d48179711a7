"""Each modality's evidence as a network's input: its own answers, and the main components of its features."""

from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from emocore.plugin import Evidence, Modality, Readings
from emocore.training.fusing import Learned
from emocore.training.space import LabelSpace

A = TypeVar("A")
_MOST_SPREADS = 4  # a picture unlike the training ones must not push the network far out


class Streams(NamedTuple, Generic[A]):
    """For N people, M modalities and W outputs; zero wherever something is missing."""

    opinions: A  # (N, M, W) each modality's own outputs, less their usual value
    knows: A  # (N, M, W) 1 for those that it gave
    features: A  # (N, M, components)
    presence: A  # (N, M) its reliability


def streams_of(people: Sequence[Readings], modalities: Mapping[str, Modality], learned: Learned) -> Streams[np.ndarray]:
    """Of `learned`'s modalities, those that are not in `modalities` count as absent."""
    arrays, shape = learned.arrays, (len(people), len(learned.modalities))
    outputs = np.full((*shape, learned.space.width), np.nan)
    features, presence = np.zeros((*shape, arrays["axes.0"].shape[1])), np.zeros(shape)
    for at, name in enumerate(learned.modalities):
        if name in modalities and (found := evidence_of(people, name)):
            outputs[list(found), at] = outputs_of(found, modalities[name], learned.space)
            features[list(found), at] = (features_of(found) - arrays[f"centre.{at}"]) @ arrays[f"axes.{at}"]
            presence[list(found), at] = [answer.reliability for answer in found.values()]
    opinions = outputs - arrays["usual"]
    knows = ~np.isnan(opinions)
    return Streams(np.where(knows, opinions, 0), 1.0 * knows, features.clip(-_MOST_SPREADS, _MOST_SPREADS), presence)


def evidence_of(people: Sequence[Readings], name: str) -> dict[int, Evidence]:
    """By row."""
    answers = enumerate(readings.get(name) for readings in people)
    return {row: one for row, one in answers if isinstance(one, Evidence) and one.features is not None}


def outputs_of(found: Mapping[int, Evidence], modality: Modality, space: LabelSpace) -> np.ndarray:
    outputs = space.outputs_of(np.array([space.read(answer, modality.labels) for answer in found.values()]))
    if space.classes and not space.multiple:  # only the differences between such logits mean anything
        outputs[:, space.class_columns] -= outputs[:, space.class_columns].mean(1, keepdims=True)
    return outputs


def features_of(found: Mapping[int, Evidence]) -> np.ndarray:
    return np.array([np.ravel(np.asarray(answer.features)) for answer in found.values()], np.float64)
