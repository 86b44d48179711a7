"""Pictures, boxes and cues that a caller holds in memory."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from emocore.batch import Frame
from emocore.errors import InputError
from emocore.media.photos import as_rgb


def frame_of(
    image: object, source: str, boxes: ArrayLike | None = None, cues: Mapping[str, Sequence[Any]] | None = None
) -> Frame:
    corners = None if boxes is None else _corners(boxes, source)
    for name, values in (cues or {}).items():
        if corners is None or len(values) != len(corners):
            raise InputError(source, f"the cue '{name}' needs `boxes`, and one value for each of them.")
    return Frame(as_rgb(image, source), source, boxes=corners, cues=cues or {})


def _corners(boxes: ArrayLike, source: str) -> np.ndarray:
    problem = InputError(source, "boxes must be rows of x1, y1, x2, y2 in pixels, with x2 > x1 and y2 > y1.")
    try:
        corners = np.array(boxes, np.float64)
    except (TypeError, ValueError) as error:
        raise problem from error
    if corners.size and (corners.ndim > 2 or corners.shape[-1:] != (4,)):
        raise problem
    corners = corners.reshape(-1, 4)
    if not (np.isfinite(corners).all() and (corners[:, 2:] > corners[:, :2]).all()):
        raise problem
    return corners
