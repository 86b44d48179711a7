"""PERI's network, its variants and its losses."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from emocore.plugin import LabelSpace
from emocore.training.architecture import Architecture, Design, dense_layers
from emocore_plugins.peri.cont_in import ContIn
from emocore_plugins.shared.pas import SIGMA, reach
from emocore_plugins.shared.resnet import WIDTHS, normalised, resnet_stages

_BLOCK_RATE = 4
_RARITY = 1.2  # the paper's c, which it does not give


class PeriDesign(Design):
    published = {"width": None, "residual": False, "frozen": False}

    pas: Literal["body", "both", "early", "late", "none"] = Field(
        default="body", description="Cont-In on the body stream or on both, early or late fusion, or no PAS image."
    )
    sigma: float = Field(default=SIGMA, gt=0, le=15, description="Half the radius of a landmark's disc.")
    width: PositiveInt | None = Field(default=32, description="Of Cont-In; null for that of the stage before it.")
    residual: bool = Field(default=True, description="Cont-In adds to the maps, and starts as the identity.")
    frozen: bool = Field(default=True, description="Keep the ResNets as they are.")
    hidden: PositiveInt = Field(default=256, description="Units before the last layer.")
    epochs: int = 5
    rate: float = 4e-4


class _Stream(nn.Module):
    """What a stream adds to its ResNet."""

    def __init__(self, design: PeriDesign, *, infused: bool, early: bool) -> None:
        super().__init__()
        stages = list(enumerate(WIDTHS[:3])) if infused else []
        self.blocks = nn.ModuleList(
            ContIn(wide, 4 << at, design.width, residual=design.residual) for at, wide in stages
        )
        # A first convolution over six channels is the sum of two over three.
        self.early = nn.Conv2d(3, WIDTHS[0], 7, stride=2, padding=3, bias=False) if early else None
        if self.early:
            nn.init.zeros_(self.early.weight)

    def forward(self, resnet: Any, pictures: Tensor, pas: Tensor) -> Tensor:
        stem, *stages = resnet
        maps = stem[1:](stem[0](normalised(pictures)) + (self.early(pas) if self.early else 0))
        for at, stage in enumerate(stages):
            maps = self.blocks[at](stage(maps), pas) if at < len(self.blocks) else stage(maps)
        return maps.mean((2, 3))


class Peri(Architecture):
    """The whole picture (N, 224, 224, 3), the body (N, 128, 128, 3) and its `nearness` to the landmarks."""

    Design = PeriDesign

    def __init__(self, design: PeriDesign, resnet: Path) -> None:
        super().__init__(design)
        self._streams = ("context", "body", "late") if design.pas == "late" else ("context", "body")
        self.tuned = nn.ModuleDict({} if design.frozen else {name: resnet_stages(resnet) for name in self._streams})
        if design.frozen:
            self.pretrained["resnet"] = resnet_stages(resnet)
        self.context = _Stream(design, infused=design.pas == "both", early=False)
        self.body = _Stream(design, infused=design.pas in ("body", "both"), early=design.pas == "early")
        self.width = design.hidden
        self.dense = dense_layers(len(self._streams) * WIDTHS[-1], design.hidden)
        self._context_is_fixed = design.frozen and design.pas != "both"

    def fixed(self, *inputs: Tensor) -> Sequence[Tensor]:
        whole, body, nearness = inputs
        return (
            self._resnet("context")(normalised(whole)).mean((2, 3)) if self._context_is_fixed else whole,
            body,
            nearness,
        )

    def features(self, *fixed: Tensor) -> Tensor:
        context, body, nearness = fixed
        parts = body * (nearness <= reach(self.design.sigma))[..., None]
        pas = parts.permute(0, 3, 1, 2) / 255
        if not self._context_is_fixed:
            enlarged = functional.interpolate(pas, context.shape[1:3], mode="bilinear")
            context = self.context(self._resnet("context"), context, enlarged)
        joined = [context, self.body(self._resnet("body"), body, pas)]
        if "late" in self._streams:
            joined.append(self._resnet("late")(normalised(parts)).mean((2, 3)))
        return self.dense(torch.cat(joined, 1))

    def varied(self, fixed: Sequence[Tensor], progress: float) -> Sequence[Tensor]:
        context, body, nearness = fixed
        mirrored = torch.rand(len(body), 1, 1, device=body.device) < 0.5
        return (
            context,
            torch.where(mirrored[..., None], body.flip(2), body),
            torch.where(mirrored, nearness.flip(2), nearness),
        )

    def output_for(self, chances: Tensor) -> Tensor:
        return chances

    def class_loss(self, outputs: Tensor, targets: Tensor, space: LabelSpace) -> Tensor:
        """Squared error, weighted by each class's rarity in the batch."""
        return ((outputs - targets).square() / (_RARITY + targets.mean(0)).log()).sum(1).mean()

    def rating_loss(self, outputs: Tensor, targets: Tensor, space: LabelSpace) -> Tensor:
        """Mean absolute error, with each scale running from 0 to 1."""
        spans = outputs.new_tensor([one.spread / ((one.high - one.low) or 1) for one in space.ratings.values()])
        return super().rating_loss(outputs * spans, targets * spans, space)

    def optimisers(self, weights: list[nn.Parameter]) -> list[torch.optim.Optimizer]:
        """The dense layers soon overfit, and at their rate the blocks would hardly leave the identity."""
        added = {*self.context.parameters(), *self.body.parameters()}
        groups = [
            {"params": [weight for weight in weights if weight not in added]},
            {"params": [weight for weight in weights if weight in added], "lr": _BLOCK_RATE * self.design.rate},
        ]
        return [torch.optim.Adam(groups, self.design.rate)]

    def _resnet(self, stream: str) -> nn.Module:
        return self.pretrained["resnet"] if self.design.frozen else self.tuned[stream]
