"""EMERSK's face network: a feature stream, gated by an encoder-decoder's attention."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from emocore.plugin import LabelSpace
from emocore.training.architecture import Architecture, Design, muon_and_adamw
from emocore_plugins.face import augment
from emocore_plugins.shared.layers import convolution, standardised

_SMALL_UNTIL = 0.4  # of the steps, on 32-pixel faces at under half the cost
_SMOOTHING = 0.1


class EmerskFaceDesign(Design):
    widths: tuple[PositiveInt, ...] = Field(
        default=(32, 96, 192, 288, 384), min_length=5, max_length=5, description="Three before the gate, two after."
    )
    attention: tuple[PositiveInt, ...] = Field(
        default=(8, 16, 48, 64), min_length=4, max_length=4, description="Channels of the encoder's four stages."
    )
    dense: PositiveInt = Field(default=256, description="Units of each hidden dense layer.")
    epochs: int = 28
    batch_size: int = 192
    rate: float = 4e-3


class _Attention(nn.Module):
    """Four stages down and one up, to a gate at an eighth of the input's size."""

    def __init__(self, widths: Sequence[int], gated: int) -> None:
        super().__init__()
        skip, deepest = widths[2:]
        self.encoder = nn.Sequential(*(convolution(*pair, pool=True) for pair in pairwise((1, *widths[:3]))))
        self.deepest = convolution(skip, deepest)
        self.decoder = nn.Sequential(
            nn.ConvTranspose2d(deepest, skip, 3, padding=1, bias=False), nn.BatchNorm2d(skip), nn.ReLU(inplace=True)
        )
        self.gate = nn.Linear(2 * skip, gated)

    def forward(self, faces: Tensor) -> Tensor:
        skip = self.encoder(faces)
        pooled, places = functional.max_pool2d(self.deepest(skip), 2, return_indices=True)
        joined = torch.cat([self.decoder(functional.max_unpool2d(pooled, places, (2, 2))), skip], 1)
        return self.gate(joined.permute(0, 2, 3, 1)).permute(0, 3, 1, 2).sigmoid()


class EmerskFace(Architecture):
    """Grey faces (N, 48, 48)."""

    Design = EmerskFaceDesign

    def __init__(self, design: EmerskFaceDesign) -> None:
        super().__init__(design)
        stages = [convolution(*pair, pool=True) for pair in pairwise((1, *design.widths))]
        self.stream, self.after = nn.Sequential(*stages[:3]), nn.Sequential(*stages[3:])
        self.attention = _Attention(design.attention, design.widths[2])
        self.width = design.dense
        self.dense = nn.Sequential(
            nn.Dropout(0.1),
            *(
                layer
                for pair in pairwise((design.widths[4], design.dense, design.dense))
                for layer in (nn.Linear(*pair, bias=False), nn.BatchNorm1d(pair[1]), nn.ReLU())
            ),
        )
        self.to(memory_format=torch.channels_last)

    def features(self, *fixed: Tensor) -> Tensor:
        faces = standardised(fixed[0][:, None] / 255).contiguous(memory_format=torch.channels_last)
        return self.dense(self.after(self.stream(faces) * self.attention(faces)).mean((2, 3)))

    def read(self, *fixed: Tensor) -> tuple[Tensor]:
        """The mean over the face and a closer mirror image of it."""
        (faces,) = fixed
        closer = functional.interpolate(faces[:, None, 2:-2, 2:-2], faces.shape[1:], mode="bicubic")[:, 0]
        return ((self.features(faces) + self.features(closer.flip(2))) / 2,)

    def varied(self, fixed: Sequence[Tensor], progress: float) -> Sequence[Tensor]:
        faces, strength = fixed[0][:, None] / 255, min(0.8, 0.4 + 2 * (1 - progress))
        faces = augment.spotted(faces, faces.mean((2, 3), keepdim=True), 0.25 * strength)
        return [255 * augment.warped(faces, 32 if progress < _SMALL_UNTIL else 48, strength)[:, 0]]

    def class_loss(self, outputs: Tensor, targets: Tensor, space: LabelSpace) -> Tensor:
        return super().class_loss(outputs, targets * (1 - _SMOOTHING) + _SMOOTHING / len(space.classes), space)

    def optimisers(self, weights: list[nn.Parameter]) -> list[torch.optim.Optimizer]:
        return muon_and_adamw(weights, self.design.rate)
