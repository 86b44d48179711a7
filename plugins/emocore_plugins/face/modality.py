"""The `face` modality."""

import numpy as np
from pydantic import Field

from emocore.plugin import Absent, Batch, Evidence, Face, Frame, Modality, Resources
from emocore.scores import sigmoid, softmax
from emocore_plugins.face.framing import views_of
from emocore_plugins.face.head import Head
from emocore_plugins.face.readability import ReadabilityOptions, readable_head
from emocore_plugins.face.reader import FaceReader

_SURE = 0.98
_LEAST_CONTRAST = 2.0  # grey levels


class FaceOptions(ReadabilityOptions):
    threshold: float = Field(default=0.3, ge=0, le=1, description="How sure the network must be of a readable face.")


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
            logits, features = self._reader.read([crops for crops, _ in seen.values()])
            for (index, (_, head)), row_logits, row_features in zip(seen.items(), logits, features, strict=True):
                answers[index] = self._evidence(row_logits, row_features, head)
        return [answers[index] for index in range(len(views))]

    def _view(self, frame: Frame, face: Face | Absent) -> tuple[list[np.ndarray], Head | None] | Absent:
        """The crops to read, or why there are none."""
        if isinstance(face, Absent):
            return face
        head = readable_head(frame, face, self.options)
        if isinstance(head, Absent):
            return head
        # More views multiply the cost; in video, neighbouring frames do their job.
        crops = views_of(
            frame.image, head, self._fitted["framing"], is_cut=frame.is_face_crop, thorough=frame.time_s is None
        )
        return Absent("no face to see: the picture is blank") if crops[0].std() < _LEAST_CONTRAST else (crops, head)

    def _evidence(self, logits: np.ndarray, features: np.ndarray, head: Head | None) -> Evidence | Absent:
        # Without a mesh to vouch for the face, the network alone must be sure.
        needed = self.options.threshold if head else max(self.options.threshold, _SURE)
        if sigmoid(-logits[-1]) < needed:
            return Absent("face hidden, or not a face")
        scores = softmax(logits[:-1] @ self._fitted["weights"] + self._fitted["bias"])
        valence, arousal = (scores @ self._fitted["dimensions"]).tolist()
        details = {"head": head.degrees() if head else None}
        return Evidence(scores, dimensions={"valence": valence, "arousal": arousal}, features=features, details=details)
