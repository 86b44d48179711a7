"""ImageNet's ResNet-18, stage by stage."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

WIDTHS = (64, 128, 256, 512)  # after each stage, at strides 4, 8, 16 and 32
IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class _Block(nn.Module):
    """Its layers are named as in the published weights."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.extend([nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)])

    def forward(self, maps: Tensor) -> Tensor:
        return (self.bn2(self.conv2(self.bn1(self.conv1(maps)).relu_())) + self.downsample(maps)).relu_()


def resnet_stages(weights: Path) -> nn.Sequential:
    """The stem and the four stages. It takes what `normalised` gives."""
    first, norm = nn.Conv2d(3, WIDTHS[0], 7, 2, 3, bias=False), nn.BatchNorm2d(WIDTHS[0])
    stages = {
        f"layer{at + 1}": nn.Sequential(_Block(WIDTHS[max(at - 1, 0)], width), _Block(width, width))
        for at, width in enumerate(WIDTHS)
    }
    stored = {name: values for name, values in load_file(weights).items() if not name.startswith("fc.")}
    nn.ModuleDict({"conv1": first, "bn1": norm, **stages}).load_state_dict(stored)
    return nn.Sequential(nn.Sequential(first, norm, nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)), *stages.values())


def normalised(pictures: Tensor) -> Tensor:
    """(N, 3, H, W) from RGB pictures (N, H, W, 3) that run from 0 to 255."""
    mean, spread = (torch.tensor(one, device=pictures.device) for one in (IMAGENET_MEAN, IMAGENET_SPREAD))
    return ((pictures / 255 - mean) / spread).permute(0, 3, 1, 2)
