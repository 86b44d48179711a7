"""DETR, cut down to its people. Only an export or a GPU run imports this."""

from pathlib import Path

import torch
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from transformers import DetrForObjectDetection

from emocore_plugins.shared.pretrained import pretrained

_PERSON = 1


class PersonDetector(torch.nn.Module):
    """Images (N, H, W, 3) from 0 to 255, to 100 scores and boxes (centre and size, as fractions) for each."""

    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.detr = pretrained(DetrForObjectDetection, weights)
        self.register_buffer("mean", 255 * torch.tensor(IMAGENET_DEFAULT_MEAN))
        self.register_buffer("spread", 255 * torch.tensor(IMAGENET_DEFAULT_STD))

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        found = self.detr(pixel_values=((images - self.mean) / self.spread).permute(0, 3, 1, 2))
        return found.logits.softmax(-1)[..., _PERSON], found.pred_boxes
