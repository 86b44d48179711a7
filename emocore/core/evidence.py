"""What modalities and fusions return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Evidence:
    """One modality's reading of one person. Leave out what the modality does not know."""

    scores: np.ndarray | None = None  # (L,) over the modality's labels; calibrated, summing to 1
    categories: np.ndarray | None = None  # (26,) from 0 to 1, in the order of `labels.CATEGORIES`
    dimensions: Mapping[str, float] = field(default_factory=dict)  # valence, arousal, dominance: any of them, 1 to 10
    reliability: float = 1.0  # from 0 to 1; scales the modality's weight for this person
    features: np.ndarray | None = None  # (F,) of one length for everyone; for learned fusions and heads
    details: Mapping[str, Any] = field(default_factory=dict)  # JSON values, copied into the result
    values: Mapping[str, float] = field(default_factory=dict)  # any of the modality's `measures`, by name

    @property
    def measured(self) -> dict[str, float]:
        """`values`, without the trained ratings that `dimensions` already holds."""
        return {name: value for name, value in self.values.items() if name not in self.dimensions}


@dataclass(frozen=True)
class Verdict:
    """The fused reading of one person."""

    scores: np.ndarray | None = None  # (L,) over the pipeline's labels
    emotion: str | None = None  # None where the evidence is too weak
    categories: np.ndarray | None = None  # (26,)
    dimensions: Mapping[str, float] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)  # each voting modality's share; they sum to 1
    # Where a fusion is additive: softmax(log(prior) + sum of the contributions) gives `scores`. Each is (L,).
    prior: np.ndarray | None = None
    contributions: Mapping[str, np.ndarray] = field(default_factory=dict)
    values: Mapping[str, float] = field(default_factory=dict)  # the fusion's `measures`, and a trained model's
    details: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by modality: added to its own details
