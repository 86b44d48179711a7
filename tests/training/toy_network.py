"""A third party's architecture."""

import torch
from torch import nn

from emocore.training.architecture import Architecture, Design


class SwatchDesign(Design):
    published = {"width": 32}

    width: int = 8
    epochs: int = 30
    batch_size: int = 4
    rate: float = 0.02


class SwatchNet(Architecture):
    Design = SwatchDesign

    def __init__(self, design):
        super().__init__(design)
        self.width, self.layer = design.width, nn.Linear(4, design.width)

    def fixed(self, pictures, brightness):
        return pictures.mean((1, 2)) / 64 - 2, brightness

    def features(self, colours, brightness):
        return self.layer(torch.cat([colours, brightness], 1)).tanh()
