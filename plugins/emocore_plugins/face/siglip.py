"""The `face_siglip` modality: the mesh's shape, and how well SigLIP finds that words fit the face.

Nothing in it comes from data that forbids commercial use.
"""

from dataclasses import replace

import cv2
import numpy as np
from pydantic import Field

from emocore.labels import EMOTIONS
from emocore.plugin import Absent, Batch, Crop, Evidence, Held, Modality, Options, Provider, Resources
from emocore.scores import softmax
from emocore_plugins.face.geometry import FaceGeometry
from emocore_plugins.face.ratings import ratings_of
from emocore_plugins.shared.framing import framed
from emocore_plugins.shared.head import HEAD_POSE, Head
from emocore_plugins.shared.readability import NO_MESH, ReadabilityOptions
from emocore_plugins.shared.siglip import SIDE, PictureEmbedder

_FRAMING = np.array([[0, -0.2, 3.4], [-0.4, 0, 0]])  # the whole face, and little else
_SHAPE_WEIGHT = 0.3  # the mesh tells a smile well, but little else about real faces


def portrait(image: np.ndarray, mesh: np.ndarray) -> np.ndarray:
    """In grey, as the prompts say, so that the colour of skin or light does not count."""
    region = framed(Head.of(mesh), _FRAMING)
    return cv2.cvtColor(Crop(image, region, SIDE, antialias=True, extend=True, grey=True).pixels(), cv2.COLOR_GRAY2RGB)


class EmbeddingOptions(Options):
    period_s: float = Field(default=1.0, ge=0, description="In video, the time between two embeddings of a face.")


class FaceEmbeddings(Provider):
    Options = EmbeddingOptions
    options: EmbeddingOptions
    needs = ("face_mesh",)
    gives = ("face_embedding",)

    def __init__(self, options: EmbeddingOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._embedder = PictureEmbedder(resources)

    def new_memory(self) -> Held[np.ndarray]:
        return Held(self.options.period_s)

    def provide(self, batch: Batch, memory: Held[np.ndarray]) -> dict[str, list[np.ndarray | Absent]]:
        faces = batch.cues["face_mesh"]
        meshed = [at for at, face in enumerate(faces) if not isinstance(face, Absent) and face.mesh is not None]

        def embedded(due: list[int]) -> list[np.ndarray]:
            pictures = [portrait(batch.rows[meshed[at]].frame.image, faces[meshed[at]].mesh) for at in due]
            return list(self._embedder.embed(pictures))

        vectors = dict(zip(meshed, memory.values([batch.rows[at] for at in meshed], embedded), strict=True))
        return {"face_embedding": [vectors.get(at, NO_MESH) for at in range(len(faces))]}


class SiglipOptions(ReadabilityOptions):
    least_score: float = Field(default=0.35, ge=0, le=1, description="Top score under which the face is declined.")


class FaceSiglip(Modality):
    Options = SiglipOptions
    options: SiglipOptions
    needs = ("face_mesh", "face_embedding")
    measures = HEAD_POSE
    weight = 1.0

    def __init__(self, options: SiglipOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._geometry = FaceGeometry(options, resources)
        self._fitted = resources.arrays("face-siglip")
        self.prior = self._geometry.prior

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        paired = zip(self._geometry.predict(batch), batch.cues["face_embedding"], strict=True)
        return [shape if isinstance(shape, Absent) else self._read(shape, vector) for shape, vector in paired]

    def _read(self, shape: Evidence, vector: np.ndarray | Absent) -> Evidence | Absent:
        if isinstance(vector, Absent) or shape.scores is None:
            return NO_MESH
        logits = self._fitted["words"] @ vector  # the seven emotions, then a covered face
        if logits.argmax() == len(EMOTIONS):
            return Absent("face hidden")
        scores = softmax(logits[: len(EMOTIONS)] + _SHAPE_WEIGHT * np.log(shape.scores + 1e-3))
        if scores.max() < self.options.least_score:
            return Absent("no clear expression")
        return replace(shape, scores=scores, dimensions=ratings_of(scores, None, self._fitted), features=vector)
