"""Finding and blurring heads.

A run's own people will not do: it may look for faces only, be given boxes, or drop those it is unsure of. So
blurring searches again, with detectors set to miss as little as they can.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import cv2
import numpy as np

from emocore.core.batch import Batch
from emocore.core.catalog import Catalog
from emocore.core.components import Modality
from emocore.cues import Absent, Figure
from emocore.geometry import areas, grown, intersections, pixel_slices
from emocore.hooks import API_VERSION, Announcement
from emocore.media.frames import Frame
from emocore.pipeline.assembly import assemble
from emocore.pipeline.session import Session
from emocore.pipeline.settings import Settings
from emocore.runtime.resources import Resources

_NAME = "head-search"
_SETTINGS = Settings(modalities=[_NAME], explainers=[])
_LINGER_S = 0.5  # a head stays covered this long after the detectors lose it
_CELLS = 4  # colours kept across a blurred face


class NeedsBodies(Modality):
    """Reads nothing; it makes a pipeline run the people detector."""

    needs = ("bodies",)

    def predict(self, batch: Batch) -> list[Absent]:
        return [Absent("not read")] * len(batch.rows)


class HeadSearch:
    """Takes photos, and the frames of one video after another."""

    def __init__(self, resources: Resources) -> None:
        catalog = Catalog([Announcement(_NAME, "modality", f"{__name__}:NeedsBodies", API_VERSION)])
        resources = copy(resources)
        resources.digests = {}  # the detector has no part in the results, so it is not among their models
        thorough = {name: one.thorough for name, one in assemble(_SETTINGS, catalog, resources).providers.items()}
        self._assembly = assemble(_SETTINGS.model_copy(update={"options": thorough}), catalog, resources)
        self.restart()

    def restart(self) -> None:
        """Forget the video so far."""
        self._session = Session(self._assembly, _SETTINGS)
        self._recent: list[tuple[float, np.ndarray]] = []

    def heads(self, frame: Frame, known: Sequence[Figure] = ()) -> list[np.ndarray]:
        """Boxes that cover every head, those of the `known` people included."""
        if frame.is_face_crop:
            return [np.array([0.0, 0.0, frame.width, frame.height])]
        found = self._session.analyse([replace(frame, boxes=None, cues={})]).batch.rows
        heads = _distinct([head_box(figure) for figure in (*(row.figure for row in found), *known)])
        if frame.time_s is None:
            return heads
        lingering = [(seen_s, box) for seen_s, box in self._recent if frame.time_s - seen_s <= _LINGER_S]
        lost = [(seen_s, box) for seen_s, box in lingering if not _is_covered(box, heads, 0.6)]
        self._recent = [(frame.time_s, box) for box in heads] + lost
        return [box for _, box in self._recent]


def head_box(figure: Figure) -> np.ndarray:
    """Around the face or, without one, wherever a head can be: the top of an upright body, and all of a lying one."""
    if figure.face:
        face = figure.face.box
        return grown(face, 0.3) - np.array([0, 0.2 * (face[3] - face[1]), 0, 0])
    left, top, right, bottom = figure.box.tolist()
    depth = min(max(0.3 * (bottom - top), 0.75 * (right - left)), bottom - top)
    return grown(np.array([left, top, right, top + depth]), 0.08)


def blurred(image: np.ndarray, heads: Sequence[np.ndarray]) -> np.ndarray:
    """A copy in which each box holds only a few mean colours. Unlike a Gaussian blur, that cannot be undone."""
    canvas = image.copy()
    for box in heads:
        patch = canvas[pixel_slices(box, image.shape[1], image.shape[0])]
        cells = cv2.resize(patch, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
        patch[:] = cv2.resize(cells, patch.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return canvas


def _distinct(boxes: Sequence[np.ndarray]) -> list[np.ndarray]:
    kept: list[np.ndarray] = []
    for box in boxes:
        if not _is_covered(box, kept, 0.99):
            kept.append(box)
    return kept


def _is_covered(box: np.ndarray, others: Sequence[np.ndarray], share: float) -> bool:
    return bool((intersections(box[None], np.reshape(others, (-1, 4))) >= share * areas(box)).any())
