"""`face` with another `architecture`. These networks cannot tell a hidden face, so only the mesh vouches for one."""

from abc import abstractmethod
from typing import Any

import numpy as np

from emocore.geometry import Region
from emocore.plugin import Absent, Batch, Face, Frame, NetworkInput, NetworkModality, Resources, Sample
from emocore_plugins.shared.framing import SIDE, face_crop, region_of
from emocore_plugins.shared.head import HEAD_POSE
from emocore_plugins.shared.readability import BLANK, LEAST_CONTRAST, readable_head

GROUP_SIDE = 64


class _PaperFace(NetworkModality):
    needs = ("face_mesh",)
    measures = HEAD_POSE  # left empty, so that a table has the same columns with every architecture
    weight = 1.0

    def __init__(self, options: Any, resources: Resources) -> None:
        super().__init__(options, resources)
        self._framing = resources.arrays("face-calibration")["framing"]

    def samples(self, batch: Batch) -> list[Sample | Absent]:
        return [self._sample(row.frame, face) for row, face in zip(batch.rows, batch.cues["face_mesh"], strict=True)]

    def _sample(self, frame: Frame, face: Face | Absent) -> Sample | Absent:
        head = face if isinstance(face, Absent) else readable_head(frame, face, self.options)
        if isinstance(head, Absent):
            return head
        crop = self._crop(frame, region_of(frame.image, head, self._framing))
        return BLANK if crop.std((0, 1)).max() < LEAST_CONTRAST else (crop,)

    @abstractmethod
    def _crop(self, frame: Frame, region: Region) -> np.ndarray: ...


class EmerskFaceModality(_PaperFace):
    architecture = f"{__package__}.emersk:EmerskFace"
    weights = "face-emersk"
    inputs = (NetworkInput((SIDE, SIDE)),)

    def _crop(self, frame: Frame, region: Region) -> np.ndarray:
        return face_crop(frame.image, region, is_cut=frame.is_face_crop, grey=True).pixels()


class GroupFaceModality(_PaperFace):
    architecture = f"{__package__}.group:GroupFace"
    weights = "face-group"
    inputs = (NetworkInput((GROUP_SIDE, GROUP_SIDE, 3)),)

    def _crop(self, frame: Frame, region: Region) -> np.ndarray:
        return face_crop(frame.image, region, GROUP_SIDE, is_cut=frame.is_face_crop).pixels()
