"""MCAER-Net's three streams and their adaptive fusion."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import cast

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from emocore.training.architecture import Architecture, Design, dense_layers
from emocore_plugins.mcaer.modality import STREAMS
from emocore_plugins.shared.face_network import load
from emocore_plugins.shared.framing import SIDE
from emocore_plugins.shared.layers import convolution, greyed, standardised
from emocore_plugins.shared.measurements import MEASURED
from emocore_plugins.shared.resnet import WIDTHS, normalised, resnet_stages

_POOLING = 4
_CONTEXT = STREAMS.index("context")
_FIRST_WIDTHS = (3, 32, 64, 128, 256)
_SHIFT = 5  # pixels


def _convolution(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs))


class SelfCalibrated(nn.Module):
    """The self-calibrated convolution of SCNet (Liu et al. 2020), made free to change the number of channels.

    Half of the channels are gated by a coarse view of themselves; the others take a plain convolution.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self._half = half = inputs // 2
        self.coarse, self.fine = _convolution(half, half), _convolution(half, half)
        self.calibrated = _convolution(half, outputs // 2)
        self.plain = _convolution(inputs - half, outputs - outputs // 2)

    def forward(self, maps: Tensor) -> Tensor:
        first, second = maps[:, : self._half], maps[:, self._half :]
        coarse = functional.interpolate(self.coarse(functional.avg_pool2d(first, _POOLING)), first.shape[2:])
        return torch.cat([self.calibrated(self.fine(first) * (first + coarse).sigmoid()), self.plain(second)], 1)


class McaerDesign(Design):
    published = {"pretrained": False, "width": 256}

    pretrained: bool = Field(
        default=True, description="Frozen networks stand in for the first four layers of face and context."
    )
    width: int = Field(default=64, ge=2, description="Features of each stream.")
    hidden: PositiveInt = Field(default=128, description="Units before the last layer.")
    epochs: int = 10
    rate: float = 5e-4


class Mcaer(Architecture):
    """The face, the picture without it, the masked body, its measurements, and a flag for each stream."""

    Design = McaerDesign

    def __init__(self, design: McaerDesign, resnet: Path, face: Path) -> None:
        super().__init__(design)
        self.pretrained.update({"resnet": resnet_stages(resnet), "face": load(face).network.trunk})
        width, early = design.width, () if design.pretrained else _FIRST_WIDTHS

        def first_layers() -> list[nn.Module]:
            return [convolution(*pair, pool=True) for pair in pairwise(early)]

        self.face = nn.Sequential(*first_layers(), convolution(WIDTHS[2], width))
        self.context = nn.Sequential(*first_layers(), SelfCalibrated(WIDTHS[2], width), nn.ReLU())
        self.attention = nn.Conv2d(width, 1, 3, padding=1)
        self.body = dense_layers(WIDTHS[3] + MEASURED, width, 0.3)
        self.scorers = nn.ModuleList(
            nn.Sequential(nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, 1)) for _ in STREAMS
        )
        self.width = design.hidden
        self.dense = dense_layers(len(STREAMS) * width, design.hidden)

    def fixed(self, *inputs: Tensor) -> Sequence[Tensor]:
        *pictures, measured, present = inputs
        face, context, body = map(normalised, pictures)
        resnet: nn.Sequential = self.pretrained["resnet"]  # type: ignore[assignment]
        if self.design.pretrained:
            grey = functional.adaptive_avg_pool2d(greyed(pictures[0])[:, None] / 255, SIDE)
            face, context = self.pretrained["face"](standardised(grey)), resnet[:4](context)
        return face, context, torch.cat([resnet(body).mean((2, 3)), measured], 1), present

    def features(self, *fixed: Tensor) -> Tensor:
        face, context, body, present = fixed
        return self.fused(self.streams(face, self.attended(context), body), present)[0]

    def read(self, *fixed: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The features, each stream's weight in them, and each feature's Grad-CAM before its ReLU (N, F, H, W)."""
        face, context, body, present = fixed
        maps = self.attended(context)
        streams = self.streams(face, maps, body)
        features, weights = self.fused(streams, present)
        # The maps are only summed, so the gradient is the same at every position, and is its own mean.
        weighted = self._context_gradient(streams, weights, features) @ maps.flatten(2)
        return features, weights, weighted.unflatten(2, maps.shape[2:])

    def attended(self, context: Tensor) -> Tensor:
        """The context stream's last maps, which its attention has weighted."""
        maps = self.context(context)
        return maps * self.attention(maps).flatten(2).softmax(2).unflatten(2, maps.shape[2:])

    def streams(self, face: Tensor, attended: Tensor, body: Tensor) -> Tensor:
        """(N, 3, width)."""
        return torch.stack([self.face(face).mean((2, 3)), attended.sum((2, 3)), self.body(body)], 1)

    def fused(self, streams: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """The features, and each stream's weight in them."""
        merits = torch.cat([scorer(streams[:, at]) for at, scorer in enumerate(self.scorers)], 1)
        weights = merits.masked_fill(present == 0, -torch.inf).softmax(1)
        return self.dense((streams * weights[..., None]).flatten(1)), weights

    def _context_gradient(self, streams: Tensor, weights: Tensor, features: Tensor) -> Tensor:
        """(N, F, width): of each feature, by the context stream. It is written out, since ONNX has no autograd.

        The context acts directly, and through its merit, which takes weight from the other streams.
        """
        norm, linear = cast(nn.BatchNorm1d, self.dense[0]), cast(nn.Linear, self.dense[2])
        first, _, last = self.scorers[_CONTEXT].children()
        scales = (cast(Tensor, norm.running_var) + norm.eps).rsqrt()
        slopes = (linear.weight * scales).unflatten(1, (len(STREAMS), -1))
        parts = torch.einsum("fsw,nsw->nfs", slopes, streams)
        by_merit = parts[..., _CONTEXT] - (parts * weights[:, None]).sum(2)
        merit_slopes = ((first(streams[:, _CONTEXT]) > 0) * last.weight) @ first.weight
        gradient: Tensor = slopes[:, _CONTEXT] + by_merit[..., None] * merit_slopes[:, None]
        return gradient * (weights[:, _CONTEXT, None] * (features > 0))[..., None]

    def varied(self, fixed: Sequence[Tensor], progress: float) -> Sequence[Tensor]:
        face, context, body, present = fixed
        if self.design.pretrained:  # frozen features cannot be cropped, so some are dropped instead
            return (
                functional.dropout2d(face, 0.3),
                functional.dropout2d(context, 0.3),
                functional.dropout(body),
                present,
            )
        right, down = torch.randint(-_SHIFT, _SHIFT + 1, (2,)).tolist()
        return face, functional.pad(context, (right, -right, down, -down)), body, present
