"""The `face_geometry` modality: a linear model on the shape of the mesh, trained only on CC0 pictures."""

import numpy as np

from emocore.plugin import Absent, Batch, Evidence, Face, Frame, Modality, Resources
from emocore.scores import softmax
from emocore_plugins.shared.head import HEAD_POSE, frontal
from emocore_plugins.shared.readability import NO_MESH, ReadabilityOptions, readable_head

_LIPS = [61, 291, 0, 17, 13, 14, 78, 308, 40, 270, 91, 321, 81, 311, 178, 402]
_EYES = [33, 133, 159, 145, 263, 362, 386, 374]
_BROWS = [70, 105, 107, 55, 300, 334, 336, 285]
_NOSE_AND_CHEEKS = [2, 98, 327, 205, 425, 152]


def shape_of(mesh: np.ndarray) -> np.ndarray:
    """The points that move with an expression, seen from the front."""
    return frontal(mesh)[_LIPS + _EYES + _BROWS + _NOSE_AND_CHEEKS, :2].ravel()


class FaceGeometry(Modality):
    Options = ReadabilityOptions
    options: ReadabilityOptions
    needs = ("face_mesh",)
    measures = HEAD_POSE
    weight = 1.0

    def __init__(self, options: ReadabilityOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._fitted = resources.arrays("face-geometry")
        self.prior = self._fitted["prior"]

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        paired = zip(batch.rows, batch.cues["face_mesh"], strict=True)
        return [face if isinstance(face, Absent) else self._read(row.frame, face) for row, face in paired]

    def _read(self, frame: Frame, face: Face) -> Evidence | Absent:
        head = readable_head(frame, face, self.options)
        if head is None or face.mesh is None or isinstance(head, Absent):
            return head if isinstance(head, Absent) else NO_MESH
        shape = shape_of(face.mesh)
        scores = softmax(shape @ self._fitted["weights"] + self._fitted["bias"])
        valence, arousal = (scores @ self._fitted["dimensions"]).tolist()
        dimensions, pose = {"valence": valence, "arousal": arousal}, head.degrees()
        return Evidence(scores, dimensions=dimensions, features=shape, details={"head": pose}, values=pose)
