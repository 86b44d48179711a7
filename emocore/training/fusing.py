"""For writing a fusion that `emocore train` can train. These names are also in `emocore.plugin`."""

from emocore.trained.heads import Inputs, Learned, TrainableFusion
from emocore.trained.space import LabelledRows

__all__ = ["Inputs", "LabelledRows", "Learned", "TrainableFusion"]
