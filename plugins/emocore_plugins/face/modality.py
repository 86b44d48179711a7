"""The `face` modality."""

from typing import Literal

import numpy as np
from pydantic import Field

from emocore.labels import EMOTIONS
from emocore.plugin import Absent, Batch, Cut, Evidence, Face, Frame, Modality, Resources
from emocore.scores import sigmoid, softmax
from emocore_plugins.face.ratings import ratings_of
from emocore_plugins.face.reader import FaceReader
from emocore_plugins.shared.framing import views_of
from emocore_plugins.shared.head import HEAD_POSE, Head
from emocore_plugins.shared.readability import (
    BLANK,
    LEAST_CONTRAST,
    TURNED_AWAY,
    ReadabilityOptions,
    head_pose,
    readable_head,
)

_SURE = 0.98
_SIDE_ON = {"yaw": 60, "pitch": 75}  # degrees; from here on a face tends to look neutral, whatever it shows
_PLAIN = 0.8
_EXPRESSIONS = np.array(EMOTIONS) != "neutral"


class FaceOptions(ReadabilityOptions):
    most_turn: float = Field(default=90, ge=0, le=90, description="Largest yaw or pitch to read, in degrees.")
    threshold: float = Field(default=0.3, ge=0, le=1, description="How sure the network must be of a readable face.")
    architecture: Literal["default", "emersk", "group"] = Field(
        default="default", description="Which network reads the face."
    )
    int8: bool = Field(default=True, description="On a CPU, read video with the bundled network in 8-bit integers.")


class FaceModality(Modality):
    Options = FaceOptions
    options: FaceOptions
    architectures = {
        "emersk": f"{__package__}.papers.modalities:EmerskFaceModality",
        "group": f"{__package__}.papers.modalities:GroupFaceModality",
    }
    needs = ("face_mesh",)
    measures = HEAD_POSE
    weight = 1.0
    revision = 2
    former = {1: {"int8": False}}

    def __init__(self, options: FaceOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._fitted = resources.arrays("face-calibration")
        # A model folder brings its own calibration, and those of 0.2.0 have neither of these.
        self._pose_curves = self._fitted.get("pose_curves")
        self._photo_views = self._fitted.get("photo_views", np.arange(4)).tolist()
        # Such a calibration belongs to what is now `face-base`, unless its folder has a network too.
        stands_on_base = self._pose_curves is None and not resources.store.is_replaced("face")
        weights = "face-base" if stands_on_base else "face"
        self._reader = FaceReader(resources, weights)
        # Rounding tips a near tie now and then. Smoothing evens that out, and in a photo it would save little time.
        self._video_reader = FaceReader(resources, weights, int8=options.int8)
        self.prior = self._fitted["prior"]

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        faces = batch.cues["face_mesh"]
        views = [self._view(row.frame, face) for row, face in zip(batch.rows, faces, strict=True)]
        seen = {index: view for index, view in enumerate(views) if not isinstance(view, Absent)}
        answers: dict[int, Evidence | Absent] = {at: view for at, view in enumerate(views) if isinstance(view, Absent)}
        if seen:
            reader = self._reader if batch.frames[0].time_s is None else self._video_reader
            outputs = reader.read([crops for crops, _ in seen.values()])
            for (index, (_, head)), logits, features, contrast in zip(seen.items(), *outputs, strict=True):
                blank = contrast.item() < LEAST_CONTRAST
                answers[index] = BLANK if blank else self._evidence(logits, features, faces[index].mesh, head)
        return [answers[index] for index in range(len(views))]

    def _view(self, frame: Frame, face: Face | Absent) -> tuple[list[Cut], Head | None] | Absent:
        """The crops to read, or why there are none."""
        if isinstance(face, Absent):
            return face
        head = readable_head(frame, face, self.options, self._pose_curves)
        if isinstance(head, Absent):
            return head
        # More views multiply the cost; in video, neighbouring frames do their job.
        views = self._photo_views if frame.time_s is None else [0]
        return views_of(frame.image, head, self._fitted["framing"], views, is_cut=frame.is_face_crop), head

    def _evidence(
        self, logits: np.ndarray, features: np.ndarray, mesh: np.ndarray | None, head: Head | None
    ) -> Evidence | Absent:
        # Without a mesh to vouch for the face, the network alone must be sure.
        needed = self.options.threshold if head else max(self.options.threshold, _SURE)
        if sigmoid(-logits[-1]) < needed:
            return Absent("face hidden, or not a face")
        scores = softmax(logits[:-1] @ self._fitted["weights"] + self._fitted["bias"])
        pose = head_pose(head, self._pose_curves) if head else None
        if self._is_side_on(pose) and scores[_EXPRESSIONS].max() < _PLAIN:
            return TURNED_AWAY
        return Evidence(
            scores,
            dimensions=ratings_of(scores, mesh, self._fitted),
            features=features.astype(np.float32),
            details={"head": pose},
            values=pose or {},
        )

    def _is_side_on(self, pose: dict[str, float] | None) -> bool:
        """Only corrected angles can tell."""
        if pose is None or self._pose_curves is None:
            return False
        return any(abs(pose[axis]) > most for axis, most in _SIDE_ON.items())
