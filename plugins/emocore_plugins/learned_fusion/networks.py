"""The two networks, written once in the operations that torch and NumPy share.

torch trains them. A run gives them NumPy arrays, since they are too small to repay an export or torch's import.
Every parameter has a first axis of K ensemble members, and so has every result.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

from emocore_plugins.learned_fusion.streams import Streams

Array = Any  # of torch or of NumPy
Shapes = dict[str, tuple[int, ...]]


class Sizes(NamedTuple):
    modalities: int
    inputs: int  # of one stream
    hidden: int
    outputs: int
    kinds: int  # of output: the classes together, and each rating


@dataclass(frozen=True)
class Architecture:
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


ADAPTIVE = Architecture(_adaptive_shapes, _adaptive)
CONCAT = Architecture(_concat_shapes, _concat)
