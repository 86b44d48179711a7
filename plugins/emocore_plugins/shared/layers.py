"""Pieces that several convolutional networks are built from."""

import torch
from torch import nn

from emocore.plugin import LUMA


def convolution(inputs: int, outputs: int, *, pool: bool = False) -> nn.Sequential:
    # Pooling before the norm and activation quarters their cost.
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
        nn.MaxPool2d(2, ceil_mode=True) if pool else nn.Identity(),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def greyed(pictures: torch.Tensor) -> torch.Tensor:
    """(N, H, W) from RGB (N, H, W, 3)."""
    return pictures @ pictures.new_tensor(LUMA)


def standardised(faces: torch.Tensor) -> torch.Tensor:
    centred = faces - faces.mean((2, 3), keepdim=True)
    return centred / (centred.square().mean((2, 3), keepdim=True).sqrt() + 0.01)
