"""The two networks, written once in the operations that torch and NumPy share.

torch trains them. A run gives them NumPy arrays, since they are too small to repay an export or torch's import.
Every parameter has a first axis of K ensemble members, and so has every result.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from emocore.plugin import Evidence, LabelSpace, Learned, Modality, Readings

_MOST_SPREADS = 4  # a picture unlike the training ones must not push the network far out

Array = Any  # of torch or of NumPy
Shapes = dict[str, tuple[int, ...]]


class Streams[A](NamedTuple):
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


class Sizes(NamedTuple):
    modalities: int
    inputs: int  # of one stream
    hidden: int
    outputs: int
    kinds: int  # of output: the classes together, and each rating


@dataclass(frozen=True)
class FusionNetwork:
    """`forward` also gets two fixed arrays: `base`, the outputs without any evidence, and `kinds` (see `_voted`)."""

    shapes: Callable[[Sizes], Shapes]
    forward: Callable[[ModuleType, Mapping[str, Array], Streams[Array]], tuple[Array, Array]]  # outputs, shares


def _dense(inputs: Array, parameters: Mapping[str, Array], layer: str) -> Array:
    return inputs @ parameters[f"{layer}.weights"] + parameters[f"{layer}.bias"]


def _layer(name: str, *shape: int) -> Shapes:
    return {f"{name}.weights": shape, f"{name}.bias": (*shape[:-2], 1, shape[-1])}


def _inputs(xp: ModuleType, streams: Streams[Array]) -> Array:
    """(N, M, inputs)."""
    return xp.concatenate([xp.tanh(streams.opinions / 2), streams.features], -1)


def _classified(parameters: Mapping[str, Array], joined: Array) -> Array:
    return parameters["base"] + _dense(_dense(joined, parameters, "hidden").clip(min=0), parameters, "output")


def _voted(xp: ModuleType, parameters: Mapping[str, Array], streams: Streams[Array], shares: Array) -> Array:
    """The modalities' own outputs, by their shares. The dense layers then only have to learn a correction.

    Neither paper has this path. Without it, a few hundred examples do not teach what the heads already know.
    """
    says = shares[..., None] * streams.knows
    voters = (streams.knows * (streams.presence[..., None] > 0)).sum(1)
    gains = xp.exp(parameters["gain"] @ parameters["kinds"])[
        :, None
    ]  # `kinds` spreads each kind's gain over its outputs
    return (says * gains * streams.opinions).sum(2) / (says.sum(2) + 1e-9) * voters**0.5


def _last_shapes(joined: int, sizes: Sizes) -> Shapes:
    layers = _layer("hidden", joined, sizes.hidden) | _layer("output", sizes.hidden, sizes.outputs)
    return layers | {"gain": (sizes.modalities, sizes.kinds)}


def _adaptive_shapes(sizes: Sizes) -> Shapes:
    return {
        **_layer("stream", sizes.modalities, sizes.inputs, sizes.hidden),
        **_layer("scorer", sizes.modalities, sizes.hidden, 1),
        **_last_shapes(sizes.modalities * sizes.hidden, sizes),
    }


def _adaptive(xp: ModuleType, parameters: Mapping[str, Array], streams: Streams[Array]) -> tuple[Array, Array]:
    """MCAER-Net's: score each stream, take a softmax across those present, weight, concatenate, classify."""
    hidden = _dense(_inputs(xp, streams).swapaxes(0, 1), parameters, "stream").clip(min=0)  # (K, M, N, hidden)
    powers = xp.exp(_dense(hidden, parameters, "scorer").clip(-8, 8))[..., 0].swapaxes(1, 2) * streams.presence
    shares = powers / (powers.sum(-1)[..., None] + 1e-12)
    weighted = hidden.swapaxes(1, 2) * shares[..., None] * shares.shape[-1]
    joined = weighted.reshape(*weighted.shape[:2], -1)
    return _classified(parameters, joined) + _voted(xp, parameters, streams, shares), shares


def _concat_shapes(sizes: Sizes) -> Shapes:
    return _last_shapes(sizes.modalities * (sizes.inputs + 1), sizes)


def _concat(xp: ModuleType, parameters: Mapping[str, Array], streams: Streams[Array]) -> tuple[Array, Array]:
    """EMERSK's: concatenate, here with presence flags, and apply two dense layers."""
    presence = streams.presence[..., None]
    joined = xp.concatenate([_inputs(xp, streams) * (presence > 0), presence], -1).reshape(len(presence), -1)
    shares = (streams.presence / (presence.sum(1) + 1e-12))[None]
    return _classified(parameters, joined) + _voted(xp, parameters, streams, shares), shares


ADAPTIVE = FusionNetwork(_adaptive_shapes, _adaptive)
CONCAT = FusionNetwork(_concat_shapes, _concat)
