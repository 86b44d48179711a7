"""The torch side of a network that `emocore train --network` can train."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from pydantic import Field, ValidationInfo, field_validator, model_validator
from torch import Tensor, nn
from torch.nn import functional

from emocore.core.components import Options
from emocore.trained.network import NetworkFile
from emocore.trained.space import LabelSpace
from emocore.training.loop import fit, muon_and_adamw

__all__ = ["Architecture", "Design", "balanced_rows", "dense_layers", "fit", "muon_and_adamw"]

_PRETRAINED = "pretrained."


class Design(Options):
    """A network's shape and schedule. It is stored with the weights."""

    published: ClassVar[Mapping[str, Any]] = {}  # the values that `paper: true` stands for

    paper: bool = Field(default=False, exclude=True, description="Start from the published shape.")
    epochs: int = Field(default=20, description="Passes over the training examples.")
    batch_size: int = Field(default=32, description="Examples in a step.")
    rate: float = Field(default=1e-3, description="The peak learning rate.")

    # Unlike a field's own limits, this also holds where a subclass gives another default.
    @field_validator("epochs", "batch_size", "rate")
    @classmethod
    def _is_enough(cls, value: float, about: ValidationInfo) -> float:
        if value <= (least := int(about.field_name == "batch_size")):
            raise ValueError(f"it must be over {least}")
        return value

    @model_validator(mode="before")
    @classmethod
    def _as_published(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {**cls.published, **given} if given.get("paper") else given


class Architecture(nn.Module, ABC):
    """Inputs to features, on which training puts a linear last layer. Only `features` has to be written."""

    Design: ClassVar[type[Options]] = Design
    width: int  # of the features

    def __init__(self, design: Any, *backbones: Path) -> None:
        super().__init__()
        self.design = design
        self.pretrained = nn.ModuleDict()  # what is put here stays frozen, and is not stored

    @classmethod
    def load(cls, weights: Path, *backbones: Path) -> Self:
        stored = NetworkFile.read(weights)
        network = cls(cls.Design.model_validate(stored.design), *backbones)
        frozen = {name: values for name, values in network.state_dict().items() if name.startswith(_PRETRAINED)}
        network.load_state_dict(frozen | {name: torch.from_numpy(values) for name, values in stored.layers.items()})
        return network.eval()

    def trained_state(self) -> dict[str, Tensor]:
        return {name: values for name, values in self.state_dict().items() if not name.startswith(_PRETRAINED)}

    def stored_state(self) -> dict[str, np.ndarray]:
        """As a `NetworkFile` holds them. Running statistics can be too large for half precision, and are few."""
        return {name: (one.half() if one.ndim > 1 else one).cpu().numpy() for name, one in self.trained_state().items()}

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.pretrained.eval().requires_grad_(False)
        return self

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return self.read(*self.fixed(*inputs))

    def fixed(self, *inputs: Tensor) -> Sequence[Tensor]:
        """Whatever has no trained weights before it. Training computes it once for each example."""
        return inputs

    @abstractmethod
    def features(self, *fixed: Tensor) -> Tensor:
        """(N, width)."""

    def read(self, *fixed: Tensor) -> tuple[Tensor, ...]:
        """Outside training: the features, then anything for the modality's `details`."""
        return (self.features(*fixed),)

    def varied(self, fixed: Sequence[Tensor], progress: float) -> Sequence[Tensor]:
        """A batch with random changes. `progress` runs from 0 to 1."""
        return fixed

    def batch(self, rows: Tensor, targets: Tensor) -> Tensor:
        """The rows of a step, given those that are next in turn."""
        return rows

    def last_layer(self, targets: Tensor, space: LabelSpace) -> nn.Linear:
        """With several labels it starts at their frequencies: a rare one is seen too seldom to undo a random start."""
        layer = nn.Linear(self.width, space.width)
        if space.multiple:
            nn.init.zeros_(layer.weight)
            resting = self.output_for(targets[:, space.class_columns].nanmean(0).clamp(1e-3, 1 - 1e-3))
            layer.bias.data = functional.pad(resting, (0, len(space.ratings)))
        return layer

    def output_for(self, chances: Tensor) -> Tensor:
        """What `class_loss` wants of the outputs for labels with these chances."""
        return chances.logit()

    def loss(self, outputs: Tensor, targets: Tensor, space: LabelSpace) -> Tensor:
        """Of a batch. Ratings are in standard deviations, and NaN stands for unknown."""
        classes, ratings = space.class_columns, space.rating_columns
        known = ~targets[:, classes].isnan().any(1)
        loss = self.rating_loss(outputs[:, ratings], targets[:, ratings], space)
        if space.classes and len(scored := outputs[known, classes]):
            loss = loss + self.class_loss(scored, targets[known, classes], space)
        return loss

    def class_loss(self, outputs: Tensor, targets: Tensor, space: LabelSpace) -> Tensor:
        if space.multiple:
            return functional.binary_cross_entropy_with_logits(outputs, targets, reduction="sum") / len(outputs)
        return functional.cross_entropy(outputs, targets)

    def rating_loss(self, outputs: Tensor, targets: Tensor, space: LabelSpace) -> Tensor:
        known = ~targets.isnan()
        return (outputs[known] - targets[known]).abs().sum() / known.sum().clamp(min=1)

    def optimisers(self, weights: list[nn.Parameter]) -> list[torch.optim.Optimizer]:
        """For all weights that learn, the last layer's among them."""
        return [torch.optim.AdamW(weights, self.design.rate, weight_decay=0.05)]


def dense_layers(inputs: int, outputs: int, dropout: float = 0.6) -> nn.Sequential:
    """A hidden layer on pooled features of any scale, held back enough for a few hundred examples."""
    layers = (nn.BatchNorm1d(inputs, affine=False), nn.Dropout(dropout), nn.Linear(inputs, outputs), nn.ReLU())
    return nn.Sequential(*layers, nn.Dropout(dropout))


def balanced_rows(targets: Tensor, count: int) -> Tensor:
    """About `count` random rows, as many of each class as of any other."""
    members = [rows for column in targets.T if len(rows := (column > 0).nonzero()[:, 0])]
    if not members:
        return torch.randint(len(targets), (count,))
    return torch.cat([rows[torch.randint(len(rows), (max(count // len(members), 1),))] for rows in members])
