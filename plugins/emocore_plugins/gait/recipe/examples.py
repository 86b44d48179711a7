"""Simulated windows, measured."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from emocore_plugins.gait.features import Measured, measure
from emocore_plugins.gait.recipe.filming import Views
from emocore_plugins.gait.recipe.motion import Clip
from emocore_plugins.gait.walks import Walks, shortfall


@dataclass(frozen=True)
class Examples:
    measured: Measured
    traits: np.ndarray
    clips: np.ndarray  # each window's, as a position among those given

    @classmethod
    def of(cls, clips: Iterable[Clip], film: Callable[[Clip], Views]) -> "Examples":
        """Without the windows that the modality would find too thin."""
        parts = []
        for position, views in enumerate(map(film, clips)):
            walks = Walks.of(views.windows)
            kept = walks.are_steady() & [shortfall(window) is None for window in views.windows]
            parts.append((*vars(measure(walks)[kept]).values(), views.traits[kept], np.full(kept.sum(), position)))
        *measured, traits, positions = map(np.concatenate, zip(*parts, strict=True))
        return cls(Measured(*measured), traits, positions)

    def from_clips(self, chosen: np.ndarray) -> "Examples":
        rows = chosen[self.clips]
        return Examples(self.measured[rows], self.traits[rows], self.clips[rows])
