"""EMERSK's posture network."""

from collections.abc import Sequence
from pathlib import Path

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from emocore.training.architecture import Architecture, Design, dense_layers
from emocore_plugins.shared.measurements import MEASURED
from emocore_plugins.shared.resnet import WIDTHS, normalised, resnet_stages


class EmerskPostureDesign(Design):
    deep: PositiveInt = Field(default=100, description="CNN features beside the 24 measurements.")
    hidden: PositiveInt = Field(default=128, description="Units before the last layer.")
    epochs: int = 12


class EmerskPostureNet(Architecture):
    """The body without its face (N, 128, 128, 3), and the measurements with their flags."""

    Design = EmerskPostureDesign

    def __init__(self, design: EmerskPostureDesign, resnet: Path) -> None:
        super().__init__(design)
        self.pretrained["resnet"] = resnet_stages(resnet)
        norm = nn.BatchNorm1d(WIDTHS[-1], affine=False)
        self.deep = nn.Sequential(norm, nn.Dropout(0.5), nn.Linear(WIDTHS[-1], design.deep), nn.Sigmoid())
        self.width = design.hidden
        self.dense = dense_layers(design.deep + MEASURED, design.hidden)

    def fixed(self, *inputs: Tensor) -> Sequence[Tensor]:
        return self.pretrained["resnet"](normalised(inputs[0])).mean((2, 3)), inputs[1]

    def features(self, *fixed: Tensor) -> Tensor:
        return self.dense(torch.cat([self.deep(fixed[0]), fixed[1]], 1))
