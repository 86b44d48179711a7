"""The face CNN of the group paper, with its balanced batches."""

from collections.abc import Sequence

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from emocore.training.architecture import Architecture, Design, balanced_rows
from emocore_plugins.face import augment
from emocore_plugins.face.papers.modalities import GROUP_SIDE
from emocore_plugins.shared.layers import greyed


class GroupFaceDesign(Design):
    published = {"widths": (64, 128, 256), "dense": 512, "colour": True}

    widths: tuple[PositiveInt, ...] = Field(
        default=(16, 32, 48), min_length=3, max_length=3, description="Of the three layers."
    )
    dense: PositiveInt = Field(default=64, description="Units before the last layer.")
    colour: bool = Field(default=False, description="Keep the colour. FER-2013 has none to learn from.")
    epochs: int = 4  # about the 1,500 steps of the paper
    batch_size: int = 63


class GroupFace(Architecture):
    """RGB faces (N, 64, 64, 3)."""

    Design = GroupFaceDesign

    def __init__(self, design: GroupFaceDesign) -> None:
        super().__init__(design)
        first, second, third = design.widths
        self.width = design.dense

        def shrinking() -> list[nn.Module]:
            return [nn.MaxPool2d(3, 2, padding=1), nn.ReLU(), nn.LocalResponseNorm(5)]

        self.layers = nn.Sequential(
            nn.Conv2d(3 if design.colour else 1, first, 11, padding="same"),
            *shrinking(),
            nn.Conv2d(first, second, 5, padding="same"),
            *shrinking(),
            nn.Conv2d(second, third, 3, padding="same"),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(third * (GROUP_SIDE // 4) ** 2, design.dense),
            nn.ReLU(),
            nn.Dropout(0.5),
        )
        for layer in self.layers:
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.xavier_uniform_(layer.weight)
        self.to(memory_format=torch.channels_last)  # nearly twice as fast on a CPU

    def fixed(self, *inputs: Tensor) -> Sequence[Tensor]:
        faces = inputs[0] if self.design.colour else greyed(inputs[0])[..., None]
        low, high = faces.amin((1, 2, 3), keepdim=True), faces.amax((1, 2, 3), keepdim=True)
        return [((faces - low) / (high - low).clamp(min=1)).permute(0, 3, 1, 2)]

    def features(self, *fixed: Tensor) -> Tensor:
        return self.layers(fixed[0] - 0.5)

    def varied(self, fixed: Sequence[Tensor], progress: float) -> Sequence[Tensor]:
        return [augment.warped(fixed[0], GROUP_SIDE, 0.3)]

    def batch(self, rows: Tensor, targets: Tensor) -> Tensor:
        return balanced_rows(targets, self.design.batch_size)

    def optimisers(self, weights: list[nn.Parameter]) -> list[torch.optim.Optimizer]:
        return [torch.optim.RMSprop(weights, self.design.rate, alpha=0.9, eps=1e-10)]
