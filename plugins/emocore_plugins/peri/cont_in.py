"""PERI's context infusion, for any convolutional backbone."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn


class ContIn(nn.Module):
    """Blends a PAS image into feature maps of `channels`, which are `stride` times smaller. They keep their shape.

    The paper's block replaces the maps. The `residual` form adds to them and starts as the identity, which leaves
    pretrained stages undisturbed.
    """

    def __init__(self, channels: int, stride: int, width: int | None = None, *, residual: bool = True) -> None:
        super().__init__()
        width, halvings = width or channels, round(math.log2(stride))
        widths = [3, *(max(width >> later, 8) for later in reversed(range(halvings)))]
        self.encoder = nn.Sequential(
            *(layer for pair in pairwise(widths) for layer in (nn.Conv2d(*pair, 3, stride=2, padding=1), nn.ReLU()))
        )
        norm = nn.BatchNorm2d(channels)
        self.blend = nn.Sequential(
            nn.Conv2d(channels + widths[-1], width, 1),
            nn.ReLU(),
            nn.Conv2d(width, width, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(width, channels, 1, bias=False),
            norm,
        )
        self.residual = residual
        if residual:
            nn.init.zeros_(norm.weight)

    def forward(self, maps: Tensor, pas: Tensor) -> Tensor:
        blended = self.blend(torch.cat([maps, self.encoder(pas)], 1))
        return maps + blended if self.residual else blended
