"""What a network hands to the `pictures` explainer, which makes a Grad-CAM of it."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from emocore.plugin import Batch


@dataclass(frozen=True)
class FeatureMaps:
    """Grad-CAM is linear before its last ReLU, so these serve any class of any last layer."""

    maps: np.ndarray  # (F, H, W): for each of the modality's features, the activations weighted by its gradient
    area: np.ndarray  # boolean, the shape of the network's picture: where that shows the frame
    hidden: np.ndarray  # the same: what is blacked out


@runtime_checkable
class HasFeatureMaps(Protocol):
    def feature_maps(self, batch: Batch, row: int) -> FeatureMaps:
        """For a row that the modality has read."""
