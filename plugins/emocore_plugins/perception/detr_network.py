"""DETR, cut down to its people. Only an export or a GPU run imports this."""

from pathlib import Path

import torch
from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

from emocore_plugins.shared.pretrained import pretrained
from emocore_plugins.shared.resnet import IMAGENET_MEAN, IMAGENET_SPREAD

_PERSON = 1
_CLASSES = 91


def _backbone_names() -> dict[str, str]:
    """The file has timm's names. transformers' own ResNet-50 is the same network, and needs no timm or torchvision."""
    parts = {"downsample.0": "shortcut.convolution", "downsample.1": "shortcut.normalization"}
    for at in range(3):
        parts |= {f"conv{at + 1}": f"layer.{at}.convolution", f"bn{at + 1}": f"layer.{at}.normalization"}
    names = {
        rf"\.layer{stage + 1}\.(\d+)\.{old}\.": rf".encoder.stages.{stage}.layers.\1.{new}."
        for stage in range(4)
        for old, new in parts.items()
    }
    stem = {"conv1": "convolution", "bn1": "normalization"}
    return names | {rf"\.model\.{old}\.": f".model.embedder.embedder.{new}." for old, new in stem.items()}


class PersonDetector(torch.nn.Module):
    """Images (N, H, W, 3) from 0 to 255, to 100 scores and boxes (centre and size, as fractions) for each."""

    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self, weights: Path) -> None:
        super().__init__()
        config = DetrConfig(backbone_config=ResNetConfig(out_features=["stage4"]), num_labels=_CLASSES)
        self.detr = pretrained(DetrForObjectDetection, weights, config=config, key_mapping=_backbone_names())
        self.register_buffer("mean", 255 * torch.tensor(IMAGENET_MEAN))
        self.register_buffer("spread", 255 * torch.tensor(IMAGENET_SPREAD))

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        found = self.detr(pixel_values=((images - self.mean) / self.spread).permute(0, 3, 1, 2))
        return found.logits.softmax(-1)[..., _PERSON], found.pred_boxes
