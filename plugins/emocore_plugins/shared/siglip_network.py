"""SigLIP's picture tower. Only an export or a GPU run imports this."""

from pathlib import Path

import torch
from transformers import SiglipVisionModel

from emocore_plugins.shared.pretrained import pretrained


class PictureTower(torch.nn.Module):
    """Pictures (N, 224, 224, 3) from 0 to 255, to vectors (N, 768)."""

    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.tower = pretrained(SiglipVisionModel, weights)

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor]:
        return (self.tower(pixel_values=(pictures / 127.5 - 1).permute(0, 3, 1, 2)).pooler_output,)
