"""Results drawn on their pictures."""

from emocore.drawing.overlay import draw

__all__ = ["draw"]
