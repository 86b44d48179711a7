"""The `mcaer` modality."""

from typing import Any

import cv2
import numpy as np
from pydantic import Field

from emocore.geometry import Region, grown, pixel_slices
from emocore.plugin import (
    Absent,
    Batch,
    Cut,
    Measure,
    NetworkInput,
    Options,
    Pose,
    Resized,
    Resources,
    Row,
    Sample,
)
from emocore_plugins.shared.feature_maps import FeatureMaps
from emocore_plugins.shared.framing import face_crop, framed
from emocore_plugins.shared.head import Head
from emocore_plugins.shared.measurements import MEASURED, inputs_of
from emocore_plugins.shared.person_network import PersonNetwork
from emocore_plugins.shared.skeleton import seen_keypoints, skeletons_of

STREAMS = ("face", "context", "body")
_FACE_SIDE, _BODY_SIDE = 96, 256
_CONTEXT_SHAPE = (133, 237)
_HAIR = 0.15
_NO_FACE = Resized(np.zeros((1, 1, 3), np.uint8), _FACE_SIDE, _FACE_SIDE)  # an array would keep the others on the CPU


class McaerOptions(Options):
    lead_only: bool = Field(default=False, description="Read only each frame's largest and most central face.")


class McaerModality(PersonNetwork):
    Options = McaerOptions
    options: McaerOptions
    needs = ("pose", "face_mesh")
    measures = tuple(Measure(f"{name}_stream", f"The weight of the {name} stream.", range=(0, 1)) for name in STREAMS)
    architecture = f"{__package__}.network:Mcaer"
    weights, backbones = "mcaer", ("resnet18", "face-base")
    inputs = (
        NetworkInput((_FACE_SIDE, _FACE_SIDE, 3)),
        NetworkInput((*_CONTEXT_SHAPE, 3)),
        NetworkInput((_BODY_SIDE, _BODY_SIDE, 3)),
        NetworkInput((MEASURED,), "float32"),
        NetworkInput((len(STREAMS),)),
    )

    def __init__(self, options: McaerOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._framing = resources.arrays("face-calibration")["framing"]
        self._ranges = resources.arrays("posture")["ranges"]
        if self.has_second_layer:
            self.weight = 1  # it reads the face, so it can be trusted alone

    def samples(self, batch: Batch) -> list[Sample | Absent]:
        samples: list[Sample | Absent] = []
        keypoints = seen_keypoints(batch)
        for rows in filter(None, batch.rows_by_frame()):
            lead = max(rows, key=lambda row: batch.rows[row].prominence)
            small = _shrunken(batch.rows[lead].frame.image)
            for row in rows:
                if batch.rows[row].frame.is_face_crop:
                    samples.append(Absent("the picture is only a face"))
                elif self.options.lead_only and row != lead:
                    samples.append(Absent("not the lead"))
                else:
                    samples.append(self._sample(batch.rows[row], batch.cues["pose"][row], keypoints.get(row), small))
        return samples

    def feature_maps(self, batch: Batch, row: int) -> FeatureMaps:
        """Of the context stream."""
        at, keypoints = batch.rows[row], seen_keypoints(batch).get(row)
        small = _shrunken(at.frame.image)
        *_, maps = self.outputs([self._sample(at, batch.cues["pose"][row], keypoints, small)])
        white = np.full_like(small, 255)
        area, shown = (picture[..., 0] > 0 for picture in (_with_margins(white), _context(at, white)))
        return FeatureMaps(maps[0], area, area & ~shown)

    def details(self, *outputs: np.ndarray) -> dict[str, Any]:
        return {"streams": {name: round(weight, 3) for name, weight in zip(STREAMS, outputs[0].tolist(), strict=True)}}

    def values(self, *outputs: np.ndarray) -> dict[str, float]:
        return {f"{name}_stream": weight for name, weight in self.details(*outputs)["streams"].items()}

    def _sample(self, row: Row, pose: Pose | Absent, keypoints: np.ndarray | None, small: np.ndarray) -> Sample:
        face, measured = row.figure.face, np.zeros(MEASURED)
        crop: Cut = _NO_FACE
        if face:
            region = (
                Region.around(face.box, 1 + _HAIR) if face.mesh is None else framed(Head.of(face.mesh), self._framing)
            )
            crop = face_crop(row.frame.image, region, _FACE_SIDE)
        if keypoints is not None:
            measured = inputs_of(skeletons_of(keypoints[None]), self._ranges)[0, :MEASURED]
        present = np.array([face is not None, True, row.figure.has_body], np.uint8)
        return crop, _context(row, small), _masked_body(row, pose), measured.astype(np.float32), present


def _shrunken(image: np.ndarray) -> np.ndarray:
    scale = min(np.divide(_CONTEXT_SHAPE, image.shape[:2]))
    size = [max(round(side * scale), 1) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _context(row: Row, small: np.ndarray) -> np.ndarray:
    """The shrunken picture, black over this person's face, with black margins."""
    if row.figure.face:
        small, scale = small.copy(), max(small.shape[:2]) / max(row.frame.width, row.frame.height)
        small[pixel_slices(scale * grown(row.figure.face.box, _HAIR), *small.shape[1::-1])] = 0
    return _with_margins(small)


def _with_margins(small: np.ndarray) -> np.ndarray:
    gaps = np.subtract(_CONTEXT_SHAPE, small.shape[:2])
    return np.pad(small, [*zip(gaps // 2, gaps - gaps // 2, strict=True), (0, 0)])


def _masked_body(row: Row, pose: Pose | Absent) -> np.ndarray:
    """The square around the person, black outside their mask or, without one, their box."""
    rows, columns = pixel_slices(row.figure.box, row.frame.width, row.frame.height)
    crop = row.frame.image[rows, columns]
    if isinstance(pose, Pose) and (mask := pose.mask_within(rows, columns)) is not None:
        crop = crop * mask[..., None]
    return Region.around(np.array([0, 0, *crop.shape[1::-1]])).crop(crop, _BODY_SIDE, antialias=True)
