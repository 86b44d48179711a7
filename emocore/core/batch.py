"""What components are given: some frames, their people, and the cues computed so far."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from emocore.cues import Figure
from emocore.media.frames import Frame


@dataclass(frozen=True)
class Row:
    """One person in one frame."""

    frame: Frame
    frame_position: int  # of `frame` in the batch, which also indexes frame cues
    figure: Figure

    @property
    def prominence(self) -> float:
        """MCAER-Net's face selector: large and central. Without a face, a head is taken to be 1/8 of the body."""
        box, face = self.figure.box, self.figure.face
        size = (face.box[2:] - face.box[:2]).max() if face else (box[3] - box[1]) / 8
        off_centre = np.hypot(*((box[:2] + box[2:]) / (2 * self.frame.width, 2 * self.frame.height) - 0.5))
        return float(size * (1 - off_centre))


@dataclass(frozen=True)
class Batch:
    """Either unrelated photos, or consecutive frames of one stream. Rows are in the order of their frames."""

    frames: Sequence[Frame]
    rows: Sequence[Row] = ()
    cues: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # one value per frame, or per row

    def rows_by_frame(self) -> list[list[int]]:
        """For each frame, the indices of its rows."""
        grouped: list[list[int]] = [[] for _ in self.frames]
        for index, row in enumerate(self.rows):
            grouped[row.frame_position].append(index)
        return grouped
