"""Text tags that keep clear of each other and of faces, and each label's colour, in pictures and on pages."""

from collections.abc import Iterable, Iterator, Sequence
from colorsys import hls_to_rgb
from dataclasses import dataclass
from itertools import chain, count

import cv2
import numpy as np

from emocore.geometry import areas, intersections
from emocore.lettering import text_width, write_text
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
}
# A group's labels stand in one legend with any others.
_MOODS: dict[str, Colour] = {"positive": (190, 228, 96), "negative": (184, 134, 104)}
_SPARE = (*(colour for name, colour in _KNOWN.items() if name != "neutral"), (64, 214, 214), (255, 146, 54))
_GOLDEN_TURN = 0.381966  # hues that are this far apart never repeat

_WEIGHT = 500
_INK, _PAPER = (20, 20, 24), (255, 255, 255)
_TOLERATED_OVERLAP = 0.05  # of a tag's area
_MOST_HIDDEN = 0.1  # of a face's


def colours(labels: Iterable[str]) -> dict[str, Colour]:
    """A user's own labels take the colours that the built-in ones among them leave free."""
    names = list(labels)
    known = {name: colour for name in names if (colour := _KNOWN.get(name) or _MOODS.get(name))}
    free = chain((colour for colour in _SPARE if colour not in known.values()), map(_further_colour, count()))
    return known | dict(zip(sorted(set(names) - known.keys()), free, strict=False))


def _further_colour(number: int) -> Colour:
    red, green, blue = hls_to_rgb(number * _GOLDEN_TURN % 1, (0.84, 0.7)[number % 2], 0.6)
    return round(255 * red), round(255 * green), round(255 * blue)


@dataclass(frozen=True)
class Tag:
    box: Box  # what it names
    wordings: Sequence[str]  # longest first
    colour: Colour


class Lettering:
    """Writes on one picture, and remembers where."""

    def __init__(self, canvas: np.ndarray, text_height: int, faces: Sequence[Box]) -> None:
        self._canvas, self._text_height = canvas, text_height
        self._margin = round(0.35 * text_height)
        self._height = round(1.4 * text_height)
        self._taken = self._faces = np.reshape(faces, (-1, 4))

    def place(self, tag: Tag) -> str | None:
        """Write the longest wording that has room at an edge of the box, and return it; None if all hide a face."""
        for text in tag.wordings:
            spots = np.array(list(self._spots(tag.box, self._width(text))))
            overlaps = intersections(spots, self._taken).sum(1) / areas(spots)
            overlaps[(intersections(spots, self._faces) > _MOST_HIDDEN * areas(self._faces)).any(1)] = np.inf
            free = np.flatnonzero((overlaps <= _TOLERATED_OVERLAP) & (spots[:, 2] <= self._canvas.shape[1]))
            if len(free):
                break
        best = free[0] if len(free) else overlaps.argmin()
        if overlaps[best] == np.inf:
            return None
        self._write(text, spots[best].tolist(), tag.colour)
        return text

    def caption(self, entries: Sequence[tuple[str, Colour]]) -> None:
        """Rows of tags from the bottom left corner, or from the top one if faces are below."""
        height, width = self._canvas.shape[:2]
        band = np.array([(0, height - self._height, width / 2, height), (0, 0, width / 2, self._height)])
        below, above = intersections(band, self._faces).sum(1)
        left, top, step = (0, 0, self._height) if above < below else (0, height - self._height, -self._height)
        for text, colour in entries:
            if left and left + self._width(text) > width:
                left, top = 0, top + step
            self._write(text, [left, top, left + self._width(text), top + self._height], colour)
            left += self._width(text)

    def _width(self, text: str) -> int:
        return text_width(text, self._text_height, _WEIGHT) + 2 * self._margin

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
        write_text(self._canvas, text, origin, ink, self._text_height, _WEIGHT)
        self._taken = np.vstack([self._taken, spot])
