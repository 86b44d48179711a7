"""The `face` modality."""

import math

import cv2
import numpy as np
from pydantic import Field

from emocore.geometry import Region
from emocore.plugin import Absent, Batch, Evidence, Face, Frame, Modality, Options, Resources
from emocore.scores import sigmoid, softmax
from emocore_plugins.face.framing import SIDE, framed, grey_crop
from emocore_plugins.face.head import Head
from emocore_plugins.face.reader import FaceReader

_LEAST_CONTRAST = 2.0  # grey levels
_LEAST_IN_PICTURE = 0.7


class FaceOptions(Options):
    threshold: float = Field(default=0.2, ge=0, le=1, description="How sure the network must be of a readable face.")
    least_size: float = Field(default=20, ge=0, description="Long side of the smallest face to read, in pixels.")
    most_turn: float = Field(default=60, ge=0, le=90, description="Largest yaw or pitch to read, in degrees.")


class FaceModality(Modality):
    Options = FaceOptions
    options: FaceOptions
    needs = ("face_mesh",)
    weight = 1.0

    def __init__(self, options: FaceOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._reader = FaceReader(resources)
        self._fitted = resources.arrays("face-calibration")
        self.prior = self._fitted["prior"]

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        views = [self._view(row.frame, face) for row, face in zip(batch.rows, batch.cues["face_mesh"], strict=True)]
        seen = {index: view for index, view in enumerate(views) if not isinstance(view, Absent)}
        answers: dict[int, Evidence | Absent] = {at: view for at, view in enumerate(views) if isinstance(view, Absent)}
        if seen:
            # The mirror image doubles the cost; in video, neighbouring frames do its job.
            mirror = [batch.rows[index].frame.time_s is None for index in seen]
            logits, features = self._reader.read([crop for crop, _ in seen.values()], mirror)
            for (index, (_, head)), row_logits, row_features in zip(seen.items(), logits, features, strict=True):
                answers[index] = self._evidence(row_logits.astype(np.float64), row_features, head)
        return [answers[index] for index in range(len(views))]

    def _view(self, frame: Frame, face: Face | Absent) -> tuple[np.ndarray, Head | None] | Absent:
        """The crop to read, or why there is none."""
        if isinstance(face, Absent):
            return face
        if (face.box[2:] - face.box[:2]).max() < self.options.least_size:
            return Absent("face too small")
        head = None if face.mesh is None else Head.of(face.mesh)
        if frame.is_face_crop:
            crop = crop_of_cut_face(frame.image, head, self._fitted["framing"])
        elif head is None or face.mesh is None:
            return Absent("face turned away, hidden or blurred")
        elif math.degrees(max(abs(head.yaw), abs(head.pitch))) > self.options.most_turn:
            return Absent("face turned away")
        elif _share_in_picture(face.mesh, frame) < _LEAST_IN_PICTURE:
            return Absent("face cut off by the edge of the picture")
        else:
            crop = grey_crop(frame.image, framed(head, self._fitted["framing"]))
        return Absent("no face to see: the picture is blank there") if crop.std() < _LEAST_CONTRAST else (crop, head)

    def _evidence(self, logits: np.ndarray, features: np.ndarray, head: Head | None) -> Evidence | Absent:
        # Without a mesh to vouch for the face, the network alone must be sure.
        needed = self.options.threshold if head else max(self.options.threshold, 0.8)
        if sigmoid(-logits[-1]) < needed:
            return Absent("face hidden, or not a face")
        scores = softmax(logits[:-1] @ self._fitted["weights"] + self._fitted["bias"])
        valence, arousal = np.clip(scores @ self._fitted["dimensions"], 1, 10).tolist()
        details = {"head": head.degrees() if head else None}
        return Evidence(scores, dimensions={"valence": valence, "arousal": arousal}, features=features, details=details)


def crop_of_cut_face(image: np.ndarray, head: Head | None, framing: np.ndarray) -> np.ndarray:
    """A face that someone else cut out: as it is if that resembles the training faces, and otherwise cut again."""
    height, width = image.shape[:2]
    region = framed(head, framing) if head else Region(width / 2, height / 2, min(width, height))
    offset = math.hypot(region.x - width / 2, region.y - height / 2) / region.size
    resembles = all(0.85 < side / region.size < 1.15 for side in (width, height)) and offset < 0.12
    if resembles and abs(region.angle) < 0.25:
        return cv2.cvtColor(cv2.resize(image, (SIDE, SIDE), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY)
    return grey_crop(image, region)


def _share_in_picture(mesh: np.ndarray, frame: Frame) -> float:
    x, y = mesh[:, 0], mesh[:, 1]
    return float(((x >= 0) & (x <= frame.width) & (y >= 0) & (y <= frame.height)).mean())
