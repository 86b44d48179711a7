"""Grad-CAM (Selvaraju et al. 2017), for a network that works out its own gradients."""

from dataclasses import dataclass

import cv2
import numpy as np

from emocore.plugin import Analysis, Evidence
from emocore_plugins.explain.occlusion import spread_over
from emocore_plugins.shared.feature_maps import HasFeatureMaps


@dataclass(frozen=True)
class GradCam:
    """Its arrays are stretched over the whole frame."""

    label: str
    heat: np.ndarray  # its peak is what all the regions that speak for the label add to its log-odds, to first order
    hidden: np.ndarray


def grad_cam(analysis: Analysis, name: str, row: int) -> GradCam | None:
    """Of the modality's top class, under the last layer that ran, which may be a user's."""
    modality, answer = analysis.modalities[name], analysis.readings[row][name]
    network = getattr(modality, "base", modality)
    if not (isinstance(network, HasFeatureMaps) and isinstance(answer, Evidence)):
        return None
    space, head = modality.space, modality.head  # type: ignore[attr-defined]
    if not space.classes:
        return None
    chances = space.read(answer, modality.labels)[space.class_columns]
    top, seen = int(chances.argmax()), network.feature_maps(analysis.batch, row)
    direction = log_odds_gradient(head["weights"][:, space.class_columns], chances, top, space.multiple)
    cells = np.tensordot(direction, seen.maps, 1).clip(0)
    heat = spread_over(cells * cells.sum() / (cells.max() or 1), np.ones_like(seen.area))
    left, upper, width, height = cv2.boundingRect(seen.area.astype(np.uint8))
    frame = np.s_[upper : upper + height, left : left + width]
    return GradCam(space.classes[top], heat[frame], seen.hidden[frame])


def log_odds_gradient(weights: np.ndarray, chances: np.ndarray, label: int, multiple: bool) -> np.ndarray:
    """By the features (F,), under a last layer (F, classes). A softmax's logit alone has an arbitrary level."""
    rivals = np.where(np.arange(len(chances)) == label, 0, chances + 1e-12)
    return weights[:, label] - (0 if multiple else weights @ rivals / rivals.sum())
