"""The default face network: a small residual CNN on 48-pixel grey faces."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn

from emocore_plugins.shared.layers import convolution, standardised

UNREADABLE = 7  # index of the logit that follows the seven emotions


def middle_tone(faces: torch.Tensor) -> torch.Tensor:
    """(N, 1, 1, 1): the mean of each face's middle, which holds no background."""
    quarter = faces.shape[-1] // 4
    return faces[..., quarter:-quarter, quarter:-quarter].mean((2, 3), keepdim=True)


def _lifted(faces: torch.Tensor, darkest: torch.Tensor) -> torch.Tensor:
    """Undo underexposure: a face that is darker than `darkest` gets the gamma that brings it there."""
    gamma = darkest.log() / torch.minimum(middle_tone(faces), darkest).clamp(min=1 / 255).log()
    return faces ** gamma.clamp(max=1)


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(convolution(width, width), convolution(width, width))

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        summed: torch.Tensor = maps + self.branch(maps)
        return summed


class FaceNet(nn.Module):
    """Grey faces (N, 1, H, W) from 0 to 1 to 8 logits (seven emotions, unreadable) and 256 features."""

    darkest: torch.Tensor  # 0 leaves every face as it is

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("darkest", torch.tensor(0.0))
        self.trunk = nn.Sequential(
            nn.Conv2d(1, 32, 5, stride=2, padding=2, bias=False),
            nn.BatchNorm2d(32),
            nn.ReLU(inplace=True),
            convolution(32, 32),
            convolution(32, 80, pool=True),
            _Residual(80),
            convolution(80, 160, pool=True),
            _Residual(160),
            convolution(160, 256, pool=True),
            _Residual(256),
        )
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(256, 8))

    def forward(self, faces: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        features = self.trunk(standardised(_lifted(faces, self.darkest))).mean((2, 3))
        return self.head(features), features


class _OnCrops(nn.Module):
    def __init__(self, network: FaceNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, crops: torch.Tensor) -> tuple[torch.Tensor, ...]:
        contrast = (crops - crops.mean((1, 2), keepdim=True)).square().mean((1, 2)).sqrt()
        return *self.network(crops[:, None] / 255), contrast[:, None]


def load(weights: Path) -> _OnCrops:
    """The trained network, for grey crops (N, 48, 48) from 0 to 255. It also gives their contrast."""
    network = FaceNet()
    network.load_state_dict({"darkest": network.darkest} | load_file(weights))
    return _OnCrops(network)
