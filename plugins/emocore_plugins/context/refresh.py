"""When a video's embedding is made again. It runs on media time, so a file always gives one answer."""

from dataclasses import dataclass

import cv2
import numpy as np
from pydantic import Field

from emocore.plugin import Options

_THUMBNAIL = 8
_SAMPLES = 8  # per side of a thumbnail's pixel; looking at every pixel would cost a millisecond a frame


class RefreshOptions(Options):
    period_s: float = Field(default=6.0, ge=0, description="In video, the longest time between two embeddings.")
    least_gap_s: float = Field(default=2.0, ge=0, description="Shortest time between two embeddings of one shot.")
    change: float = Field(
        default=25.0, gt=0, description="Mean change of a thumbnail, out of 255, that needs a new one."
    )


@dataclass
class Snapshot:
    """One embedding, and what was in view when it was made."""

    shot: int
    time_s: float
    thumbnail: np.ndarray
    vector: np.ndarray | None = None  # None until the batch's pictures have been embedded

    def still_shows(self, view: np.ndarray, shot: int, time_s: float, options: RefreshOptions) -> bool:
        age_s = time_s - self.time_s + 1e-6
        if shot != self.shot or age_s >= options.period_s:
            return False
        return age_s < options.least_gap_s or np.abs(thumbnail(view) - self.thumbnail).mean() < options.change


def thumbnail(view: np.ndarray) -> np.ndarray:
    rows, columns = (np.linspace(0, side - 1, _THUMBNAIL * _SAMPLES).astype(int) for side in view.shape[:2])
    small = cv2.resize(view[rows[:, None], columns], (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA)
    return small.astype(np.float32)
