"""The `pictures` explainer: visual evidence, added to the records of a run that names it."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from pydantic import Field

from emocore.geometry import areas, grown, pixel_slices
from emocore.plugin import COCO_BONES, Analysis, Explainer, Options, Person, Picture, Pose, Scores, tick
from emocore_plugins.explain.grad_cam import grad_cam
from emocore_plugins.explain.occlusion import (
    CONTEXT_CUE,
    FACE_CUE,
    alike,
    context_probe,
    face_probe,
    leaning,
    occlusion_map,
)
from emocore_plugins.explain.sentences import adjective, listed, the
from emocore_plugins.shared.pas import landmarks, pas_image
from emocore_plugins.shared.siglip import PictureEmbedder

# Cells across, and a window's width in cells. A context window costs a pass of a far larger network.
FACE_GRID, CONTEXT_GRID = (8, 2), (4, 1)
_NO_EFFECT = 0.01  # in log-odds

_SIDE = 256
_STRIPE = 12  # pixels
_FAINT = 0.1  # in log-odds; a map that never reaches it stays pale rather than stretching noise


class PictureOptions(Options):
    every_s: float = Field(default=5.0, ge=0, description="In video, the time between frames that get pictures.")
    most_people: int = Field(default=12, ge=1, description="How many of a frame's largest people get pictures.")


@dataclass
class _Memory:
    cell: float | None = None


class Pictures(Explainer):
    """It explains the modalities that ran, and loads nothing for others."""

    Options = PictureOptions
    options: PictureOptions
    writes = ("pictures",)

    def new_memory(self) -> _Memory:
        return _Memory()

    def explain(self, analysis: Analysis, memory: _Memory) -> None:
        for result, rows in zip(analysis.results, analysis.batch.rows_by_frame(), strict=True):
            cell = None if result.time_s is None else tick(result.time_s, self.options.every_s)
            if not rows or (cell is not None and cell == memory.cell):
                continue
            memory.cell = cell
            shared = list(self._context_maps(analysis, rows, result.people[0]))
            people = sorted(
                zip(rows, result.people, strict=True), key=lambda pair: -areas(analysis.batch.rows[pair[0]].figure.box)
            )
            for row, person in people[: self.options.most_people]:
                maps = [*_face_maps(analysis, row, person), *shared, *_grad_cams(analysis, row)]
                person.pictures = [*maps, *_body_pictures(analysis, row, person)]

    @cached_property
    def _embedder(self) -> PictureEmbedder:
        return PictureEmbedder(self.resources)

    def _context_maps(self, analysis: Analysis, rows: list[int], person: Person) -> Iterator[Picture]:
        crowd = [analysis.batch.rows[row] for row in rows]
        for name, scores in _readers_of(CONTEXT_CUE, analysis, person):
            label = leaning(analysis.modalities[name], scores)
            probe = context_probe(analysis.modalities[name], label, crowd, self._embedder)
            heat = occlusion_map(probe, *CONTEXT_GRID)
            tied = alike(analysis.modalities[name], scores, label)
            rest = [one for one in scores if one not in tied]
            caption = _caption(name, rest, heat, "less ") if 0 < len(rest) < len(tied) else _caption(name, tied, heat)
            image = data_url(struck_out(highlighted(probe.view, heat), ~probe.area))
            yield Picture(name=name, caption=f"{caption}. The people (striped) are hidden from it", image=image)


def _readers_of(cue: str, analysis: Analysis, person: Person) -> Iterator[tuple[str, Scores]]:
    """The name and scores of each modality that needs this cue and no other."""
    for name, modality in analysis.modalities.items():
        scores = person.modalities[name].scores
        if scores and tuple(modality.needs) == (cue,) and not modality.uses:
            yield name, scores


def _face_maps(analysis: Analysis, row: int, person: Person) -> Iterator[Picture]:
    at = analysis.batch.rows[row]
    for name, scores in _readers_of(FACE_CUE, analysis, person):
        if at.figure.face:
            probe = face_probe(analysis.modalities[name], max(scores, key=scores.__getitem__), at.frame, at.figure.face)
            heat = occlusion_map(probe, *FACE_GRID)
            image = data_url(highlighted(probe.view, heat))
            yield Picture(name=name, caption=_caption(name, [probe.label], heat), image=image)


def _grad_cams(analysis: Analysis, row: int) -> Iterator[Picture]:
    for name in analysis.modalities:
        if cam := grad_cam(analysis, name, row):
            image = struck_out(highlighted(analysis.batch.rows[row].frame.image, cam.heat), cam.hidden)
            opening = "The glow shows what" if cam.heat.max() > _NO_EFFECT else "No region"
            caption = f'{opening} speaks for "{cam.label}" in the context stream of {name} (Grad-CAM)'
            hidden = ". The face (striped) is hidden from it" if cam.hidden.any() else ""
            yield Picture(name=name, caption=caption + hidden, image=data_url(image))


def _caption(name: str, labels: list[str], heat: np.ndarray, degree: str = "") -> str:
    opening = "The glow shows what makes" if heat.max() > _NO_EFFECT else "No single region makes"
    return f"{opening} {the(name)} look {degree}{listed([*map(adjective, labels)], 'or')}"


def _body_pictures(analysis: Analysis, row: int, person: Person) -> Iterator[Picture]:
    at = analysis.batch.rows[row]
    pose = analysis.batch.cues["pose"][row] if "pose" in analysis.batch.cues else None
    if not isinstance(pose, Pose):
        return
    image, box = at.frame.image, at.figure.box
    pas = data_url(pas_image(image, box, landmarks(pose, at.figure.face)), (box[3] - box[1], box[2] - box[0]))
    yield Picture(name="pas", caption="The parts near landmarks (PAS)", image=pas)
    yield Picture(name="skeleton", caption="The joints that were seen", image=data_url(skeleton_picture(image, person)))


def data_url(image: np.ndarray, shape: tuple[int, ...] | None = None) -> str:
    """As a JPEG; `shape` restores the proportions of a picture that was squeezed into a square."""
    if shape:
        image = _fitted(image, shape)
    _, encoded = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 80])
    return "data:image/jpeg;base64," + base64.b64encode(encoded.tobytes()).decode()


def highlighted(picture: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """In grey, glowing where the heat, which is stretched over it, is positive."""
    picture = _fitted(picture, picture.shape)
    strength = cv2.resize(np.clip(heat / max(heat.max(), _FAINT), 0, 1), picture.shape[1::-1])
    glow = cv2.applyColorMap((110 + 125 * strength).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
    grey, opacity = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None], 0.7 * strength[..., None]
    return (0.8 * grey * (1 - opacity) + glow * opacity).astype(np.uint8)


def struck_out(picture: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Dark stripes over the mask, which is stretched over the picture."""
    masked = cv2.resize(mask.astype(np.uint8), picture.shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0
    striped = np.indices(masked.shape).sum(0) % _STRIPE < _STRIPE // 4
    return (picture * np.where(masked, np.where(striped, 0.2, 0.75), 1)[..., None]).astype(np.uint8)


def skeleton_picture(image: np.ndarray, person: Person) -> np.ndarray:
    rows, columns = pixel_slices(grown(np.array(person.box), 0.05), image.shape[1], image.shape[0])
    crop = image[rows, columns]
    canvas, scale = _fitted(crop, crop.shape) // 2, _SIDE / max(crop.shape[:2])
    joints = {
        index: (round((joint[0] - columns.start) * scale), round((joint[1] - rows.start) * scale))
        for index, joint in enumerate(person.skeleton or ())
        if joint
    }
    for first, second in COCO_BONES:
        if first in joints and second in joints:
            cv2.line(canvas, joints[first], joints[second], (64, 214, 214), 2, cv2.LINE_AA)
    for joint in joints.values():
        cv2.circle(canvas, joint, 2, (255, 255, 255), cv2.FILLED, cv2.LINE_AA)
    return canvas


def _fitted(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    size = [max(round(side * _SIDE / max(shape[:2])), 1) for side in shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if len(image) > _SIDE else cv2.INTER_LINEAR)
