"""Maps of what a modality relies on, made by blurring one window of its input after another.

Unlike Grad-CAM or attention, this needs neither gradients nor a look inside, so it explains the very network
and head that ran, whichever they are.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import cv2
import numpy as np

from emocore.geometry import grown, pixel_slices
from emocore.plugin import Batch, Evidence, Face, Figure, Frame, Modality, Row
from emocore_plugins.shared.siglip import SIDE, PictureEmbedder, squeezed
from emocore_plugins.shared.views import background, covering_boxes

_FLOOR = 1e-6

FACE_CUE, CONTEXT_CUE = "face_mesh", "background_embedding"
_FACE_SIDE = 128
_FACE_MARGIN = 0.3  # holds all of the turned square that the face modality cuts out


@dataclass(frozen=True)
class Probe:
    """A modality's input for one person, and a way to have it read altered copies."""

    picture: np.ndarray
    area: np.ndarray  # boolean, the size of the picture: where there is something to explain
    view: np.ndarray  # what the picture was made from, to draw the map on
    label: str  # the answer to explain
    score: Callable[[Sequence[np.ndarray]], np.ndarray]  # that label's score in each picture


def occlusion_map(probe: Probe, cells: int, window: int) -> np.ndarray:
    """For each pixel, how far the log-odds fall without it. Windows are `window` wide on a grid of `cells`."""
    left, top, width, height = cv2.boundingRect(probe.area.astype(np.uint8))
    rows = np.linspace(top, top + height, cells + 1).round().astype(int)
    columns = np.linspace(left, left + width, cells + 1).round().astype(int)
    # A flat patch would be an object of its own: on a face, it reads as an open mouth.
    blurred = cv2.GaussianBlur(probe.picture, (0, 0), max(width, height) * window / cells / 2)
    windows = {
        (row, column): np.s_[rows[row] : rows[row + window], columns[column] : columns[column + window]]
        for row, column in product(range(cells - window + 1), repeat=2)
    }
    corners = [corner for corner, hidden in windows.items() if probe.area[hidden].any()]
    copies = [probe.picture.copy() for _ in corners]
    for copy, hidden in zip(copies, map(windows.__getitem__, corners), strict=True):
        copy[hidden] = np.where(probe.area[hidden][..., None], blurred[hidden], copy[hidden])
    whole, *altered = _log_odds(probe.score([probe.picture, *copies]))

    drops, counts = np.zeros((2, cells, cells))
    for value, (row, column) in zip(altered, corners, strict=True):
        drops[row : row + window, column : column + window] += whole - value
        counts[row : row + window, column : column + window] += 1
    return spread_over(drops / np.maximum(counts, 1), probe.area)


def spread_over(grid: np.ndarray, area: np.ndarray) -> np.ndarray:
    """A coarse map stretched over the area's bounding box, and zero outside the area."""
    left, top, width, height = cv2.boundingRect(area.astype(np.uint8))
    heat = np.zeros(area.shape)
    heat[top : top + height, left : left + width] = cv2.resize(grid, (width, height), interpolation=cv2.INTER_CUBIC)
    return heat * area


def _log_odds(scores: np.ndarray) -> np.ndarray:
    return np.log((scores + _FLOOR) / (1 - scores + _FLOOR))


def face_probe(modality: Modality, label: str, frame: Frame, face: Face) -> Probe:
    rows, columns = pixel_slices(grown(face.box, _FACE_MARGIN), frame.width, frame.height)
    crop = frame.image[rows, columns]
    scale = _FACE_SIDE / max(crop.shape[:2])
    size = [max(round(side * scale), 1) for side in crop.shape[1::-1]]
    picture = cv2.resize(crop, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    origin = np.array([columns.start, rows.start, 0])
    box = (face.box - np.tile(origin[:2], 2)) * scale
    moved = replace(face, box=box, mesh=None if face.mesh is None else (face.mesh - origin) * scale)

    def batch_of(pictures: Sequence[np.ndarray]) -> Batch:
        return _batch(frame, pictures, Figure(0, box, moved), FACE_CUE, [moved] * len(pictures))

    area = np.zeros(picture.shape[:2], bool)
    area[pixel_slices(box, *size)] = True
    return Probe(picture, area, crop, label, partial(_scores, modality, label, batch_of))


def context_probe(modality: Modality, label: str, crowd: Sequence[Row], embedder: PictureEmbedder) -> Probe:
    """The frame without `crowd`, who are all its people."""
    frame, boxes = crowd[0].frame, covering_boxes([row.figure for row in crowd])

    def batch_of(pictures: Sequence[np.ndarray]) -> Batch:
        return _batch(frame, pictures, crowd[0].figure, CONTEXT_CUE, list(embedder.embed(pictures)))

    area = np.ones((SIDE, SIDE), bool)
    for box in boxes * SIDE / np.tile([frame.width, frame.height], 2):
        area[pixel_slices(box, SIDE, SIDE)] = False
    picture = squeezed(background(frame.image, boxes)).pixels()
    return Probe(picture, area, frame.image, label, partial(_scores, modality, label, batch_of))


def leaning(modality: Modality, scores: Mapping[str, float]) -> str:
    """The label that gains most on its prior. A weak modality's top label is the prior's, whatever the picture."""
    return max(scores, key=lambda label: scores[label] - _prior(modality, label))


def alike(modality: Modality, scores: Mapping[str, float], label: str) -> list[str]:
    """`label`, and those that the modality does not tell from it: they all keep the proportions of its prior."""
    gains = {one: score / max(_prior(modality, one), _FLOOR) for one, score in scores.items()}
    return [one for one, gain in gains.items() if math.isclose(gain, gains[label], rel_tol=0.01)]


def _prior(modality: Modality, label: str) -> float:
    return 1 / len(modality.labels) if modality.prior is None else modality.prior[modality.labels.index(label)]


def _batch(frame: Frame, pictures: Sequence[np.ndarray], figure: Figure, cue: str, values: Sequence[object]) -> Batch:
    frames = [replace(frame, image=picture, boxes=None, cues={}) for picture in pictures]
    return Batch(frames, [Row(one, position, figure) for position, one in enumerate(frames)], {cue: values})


def _scores(
    modality: Modality, label: str, batch_of: Callable[[Sequence[np.ndarray]], Batch], pictures: Sequence[np.ndarray]
) -> np.ndarray:
    """A picture that can no longer be read gets the prior."""
    place = modality.labels.index(label)
    prior = _prior(modality, label)
    answers = modality.predict(batch_of(pictures))
    return np.array(
        [one.scores[place] if isinstance(one, Evidence) and one.scores is not None else prior for one in answers]
    )
