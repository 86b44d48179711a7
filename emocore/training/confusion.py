"""The confusion matrix as a picture."""

from collections.abc import Sequence

import cv2
import numpy as np

_CELL, _TEXT, _GAP, _LONGEST_NAME = 56, 16, 12, 28
_PAPER, _INK, _FULL = (255, 255, 255), (20, 20, 24), (8, 69, 148)


def confusion_picture(classes: Sequence[str], counts: Sequence[Sequence[int]]) -> np.ndarray:
    """RGB. Each cell holds a count, shaded by its share of the row."""
    font = cv2.FontFace("sans")

    def width(text: str) -> int:
        return int(cv2.getTextSize((0, 0), text, (0, 0), font, _TEXT)[2])

    def write(canvas: np.ndarray, text: str, x: int, y: int, colour: tuple[int, int, int] = _INK) -> None:
        cv2.putText(canvas, text, (x, y + _TEXT // 3), colour, font, _TEXT)

    names = [name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…" for name in classes]
    margin = max(map(width, [*names, "Top score"])) + 2 * _GAP
    side = margin + _CELL * len(names) + _GAP
    canvas: np.ndarray = np.full((side, side, 3), _PAPER, np.uint8)
    middles = [margin + _CELL * at + _CELL // 2 for at in range(len(names))]
    # The columns' names are written on the picture while it lies on its side.
    canvas = cv2.rotate(canvas, cv2.ROTATE_90_CLOCKWISE)
    for name, middle in zip(names, middles, strict=True):
        write(canvas, name, side - margin + _GAP, middle)
    canvas = cv2.rotate(canvas, cv2.ROTATE_90_COUNTERCLOCKWISE)
    write(canvas, "Top score", margin - _GAP - width("Top score"), _GAP + _TEXT // 2, _FULL)
    write(canvas, "Truth", margin - _GAP - width("Truth"), margin - _GAP, _FULL)
    for name, y, row in zip(names, middles, counts, strict=True):
        write(canvas, name, margin - _GAP - width(name), y)
        for x, count in zip(middles, row, strict=True):
            share, half = count / max(sum(row), 1), _CELL // 2 - 1
            canvas[y - half : y + half, x - half : x + half] = np.add(244 * (1 - share), np.multiply(_FULL, share))
            write(canvas, str(count), x - width(str(count)) // 2, y, _PAPER if share > 0.5 else _INK)
    return canvas
