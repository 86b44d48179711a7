"""Skipping work between two refreshes of a video's scene embedding."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

T = TypeVar("T")


class Latest(Generic[T]):
    """Calls `compute` only when it is given another array than the last time."""

    def __init__(self, compute: Callable[[np.ndarray], T]) -> None:
        self._compute = compute
        self._held: tuple[np.ndarray, T] | None = None

    def __call__(self, embedding: np.ndarray) -> T:
        if self._held is None or self._held[0] is not embedding:
            self._held = (embedding, self._compute(embedding))
        return self._held[1]
