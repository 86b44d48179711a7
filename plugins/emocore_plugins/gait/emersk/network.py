"""EMERSK's gait network: a 3-D CNN in C3D's layout, beside four stacked LSTM layers."""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from emocore.training.architecture import Architecture, Design, balanced_rows, dense_layers
from emocore_plugins.shared.layers import convolution

_POOLED = (0, 1, 3, 5, 7)  # the convolutions that a pool follows


class EmerskGaitDesign(Design):
    published = {"side": 112, "widths": (64, 128, 256, 256, 512, 512, 512, 512), "dense": 4096}

    side: int = Field(default=32, ge=32, description="The masks are scaled to this many pixels.")
    widths: tuple[PositiveInt, ...] = Field(
        default=(8, 16, 32, 32, 48, 48, 64, 64), min_length=8, max_length=8, description="Of the 3-D convolutions."
    )
    dense: PositiveInt = Field(default=64, description="Units of the 3-D CNN's two dense layers.")
    memory: PositiveInt = Field(default=48, description="Units of each LSTM layer, and before the last layer.")
    epochs: int = 5
    rate: float = 2e-3


class EmerskGaitNet(Architecture):
    """Masks (N, 16, H, W) from 0 to 255."""

    Design = EmerskGaitDesign

    def __init__(self, design: EmerskGaitDesign) -> None:
        super().__init__(design)
        self.volume = nn.Sequential()
        for at, (inputs, outputs) in enumerate(pairwise((1, *design.widths))):
            pool = nn.MaxPool3d((2 if at else 1, 2, 2), ceil_mode=True) if at in _POOLED else nn.Identity()
            self.volume.extend([nn.Conv3d(inputs, outputs, 3, padding=1, bias=False), pool])
            self.volume.extend([nn.BatchNorm3d(outputs), nn.ReLU()])
        flat = design.widths[-1] * math.ceil(design.side / 32) ** 2
        self.volume.extend([nn.Flatten(), nn.Linear(flat, design.dense), nn.ReLU()])
        self.volume.extend([nn.Linear(design.dense, design.dense), nn.ReLU()])
        self.frame = nn.Sequential(
            nn.AvgPool2d(2),
            convolution(1, 8, pool=True),
            convolution(8, 16, pool=True),
            nn.Flatten(),
            nn.Linear(16 * math.ceil(design.side // 2 / 4) ** 2, design.memory),
        )
        self.sequence = nn.LSTM(design.memory, design.memory, num_layers=4, batch_first=True)
        self.width = design.memory
        self.dense = dense_layers(design.dense + design.memory, design.memory, 0.3)

    def fixed(self, *inputs: Tensor) -> Sequence[Tensor]:
        return [functional.interpolate(inputs[0] / 255, self.design.side, mode="bilinear")]

    def features(self, *fixed: Tensor) -> Tensor:
        (films,) = fixed
        frames = self.frame(films.flatten(0, 1)[:, None]).unflatten(0, (-1, films.shape[1]))
        return self.dense(torch.cat([self.volume(films[:, None]), self.sequence(frames)[0].mean(1)], 1))

    def varied(self, fixed: Sequence[Tensor], progress: float) -> Sequence[Tensor]:
        (films,) = fixed
        return [torch.where(torch.rand(len(films), 1, 1, 1, device=films.device) < 0.5, films.flip(3), films)]

    def batch(self, rows: Tensor, targets: Tensor) -> Tensor:
        return balanced_rows(targets, len(rows))
