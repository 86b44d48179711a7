"""Text tags that keep clear of each other and of faces, and each label's colour, in pictures and on pages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from emocore.geometry import areas, intersections
from emocore.results.record import Box
from emocore.runtime.crops import LUMA

Colour = tuple[int, int, int]

UNREAD: Colour = (150, 150, 150)
ALERT: Colour = (214, 31, 105)
# All light enough to carry dark text.
_KNOWN: dict[str, Colour] = {
    "angry": (244, 102, 78),
    "disgust": (84, 190, 132),
    "fear": (190, 143, 232),
    "happy": (255, 200, 46),
    "sad": (82, 156, 240),
    "surprise": (255, 150, 190),
    "neutral": (176, 208, 216),
    "positive": (255, 200, 46),
    "negative": (82, 156, 240),
}
_SPARE = (*dict.fromkeys(_KNOWN.values()), (64, 214, 214), (255, 146, 54), (186, 220, 80), (200, 164, 128))

_WEIGHT = 500
_INK, _PAPER = (20, 20, 24), (255, 255, 255)
_TOLERATED_OVERLAP = 0.05  # of a tag's area


def colours(labels: Iterable[str]) -> dict[str, Colour]:
    """A user's own labels take the colours that the built-in ones among them leave free."""
    names = list(labels)
    known = {name: _KNOWN[name] for name in names if name in _KNOWN}
    free = [colour for colour in _SPARE if colour not in known.values()]
    own = sorted(set(names) - known.keys())
    return known | {name: free[place % len(free)] for place, name in enumerate(own)}


@dataclass(frozen=True)
class Tag:
    box: Box  # what it names
    wordings: Sequence[str]  # longest first
    colour: Colour


class Lettering:
    """Writes on one picture, and remembers where."""

    def __init__(self, canvas: np.ndarray, text_height: int, keep_clear: Sequence[Box]) -> None:
        self._canvas, self._text_height = canvas, text_height
        self._font = cv2.FontFace("sans")
        self._margin = round(0.35 * text_height)
        self._height = round(1.4 * text_height)
        self._taken = np.reshape(keep_clear, (-1, 4))

    def place(self, tag: Tag) -> str:
        """Write the longest wording that has room at an edge of the box, and return it."""
        for text in tag.wordings:
            spots = np.array(list(self._spots(tag.box, self._width(text))))
            overlaps = intersections(spots, self._taken).sum(1) / areas(spots)
            free = np.flatnonzero((overlaps <= _TOLERATED_OVERLAP) & (spots[:, 2] <= self._canvas.shape[1]))
            if len(free):
                break
        self._write(text, spots[free[0] if len(free) else overlaps.argmin()].tolist(), tag.colour)
        return text

    def caption(self, entries: Sequence[tuple[str, Colour]]) -> None:
        """Tags side by side from the bottom left corner, in as many rows as they need."""
        height, width = self._canvas.shape[:2]
        left, bottom = 0, height
        for text, colour in entries:
            if left and left + self._width(text) > width:
                left, bottom = 0, bottom - self._height
            self._write(text, [left, bottom - self._height, left + self._width(text), bottom], colour)
            left += self._width(text)

    def _width(self, text: str) -> int:
        return cv2.getTextSize((0, 0), text, (0, 0), self._font, self._text_height, _WEIGHT)[2] + 2 * self._margin

    def _spots(self, box: Box, width: int) -> Iterator[tuple[int, int, int, int]]:
        left, top, right, bottom = map(round, box)
        most_y, most_x = self._canvas.shape[0] - self._height, self._canvas.shape[1] - width
        for y in (top - self._height, top, bottom - self._height, bottom):
            for x in (left, right - width):
                at_x, at_y = max(min(x, most_x), 0), max(min(y, most_y), 0)
                yield at_x, at_y, at_x + width, at_y + self._height

    def _write(self, text: str, spot: list[int], colour: Colour) -> None:
        left, top, right, bottom = spot
        cv2.rectangle(self._canvas, (left, top), (right - 1, bottom - 1), colour, cv2.FILLED)
        ink = _INK if np.dot(colour, LUMA) > 110 else _PAPER
        origin = (left + self._margin, top + round(1.05 * self._text_height))
        cv2.putText(self._canvas, text, origin, ink, self._font, self._text_height, _WEIGHT)
        self._taken = np.vstack([self._taken, spot])
