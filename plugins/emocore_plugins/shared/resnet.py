"""ImageNet's ResNet-18, stage by stage."""

from pathlib import Path

import timm
import torch
from safetensors.torch import load_file
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn

WIDTHS = (64, 128, 256, 512)  # after each stage, at strides 4, 8, 16 and 32


def resnet_stages(weights: Path) -> nn.Sequential:
    """The stem and the four stages. It takes what `normalised` gives."""
    network = timm.create_model("resnet18")
    network.load_state_dict(load_file(weights))
    stem = nn.Sequential(network.conv1, network.bn1, network.act1, network.maxpool)
    return nn.Sequential(stem, network.layer1, network.layer2, network.layer3, network.layer4)


def normalised(pictures: Tensor) -> Tensor:
    """(N, 3, H, W) from RGB pictures (N, H, W, 3) that run from 0 to 255."""
    mean, spread = (torch.tensor(one, device=pictures.device) for one in (IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD))
    return ((pictures / 255 - mean) / spread).permute(0, 3, 1, 2)
