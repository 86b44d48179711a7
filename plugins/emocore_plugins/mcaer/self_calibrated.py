"""The self-calibrated convolution of SCNet (Liu et al. 2020), made free to change the number of channels."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_POOLING = 4


def _convolution(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs))


class SelfCalibrated(nn.Module):
    """Half of the channels are gated by a coarse view of themselves; the others take a plain convolution."""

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
