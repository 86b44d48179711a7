"""The `context` and `body` modalities."""

from dataclasses import replace

import numpy as np

from emocore.geometry import areas
from emocore.plugin import Absent, Batch, Evidence, Face, Modality, Options, Resources, Row
from emocore_plugins.shared.embedding_head import Head

_BESIDE_A_LIVE_FACE = 0.1  # in video the crop may be seconds old, and shows an expression that has since passed
# By the face's share of the person's box. A close-up shows no body, and `face` reads it better.
_FACE_SHARES, _IN_CLOSE_UPS = (0.3, 0.6), (1.0, 0.2)


class _EmbeddingModality(Modality):
    model: str  # its name in the registry
    weight = 0.5

    def __init__(self, options: Options, resources: Resources) -> None:
        super().__init__(options, resources)
        self._head = Head(resources.arrays(self.model))
        self.prior = self._head.prior

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        embeddings = batch.cues[self.needs[0]]
        distinct = {id(one): one for one in embeddings}  # many rows share one array
        answers = {key: one if isinstance(one, Absent) else self._head.read(one) for key, one in distinct.items()}
        return [answers[id(one)] for one in embeddings]


class ContextModality(_EmbeddingModality):
    model = "context"
    needs = ("background_embedding",)


class BodyModality(_EmbeddingModality):
    model = "body"
    needs = ("body_embedding", "living")
    uses = ("face_mesh",)

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        answers = super().predict(batch)
        if self._head.tells_only_happy:
            return answers
        for at, face in enumerate(batch.cues.get("face_mesh", ())):
            if isinstance(face, Face) and face.mesh is not None and isinstance(answer := answers[at], Evidence):
                answers[at] = replace(answer, reliability=_reliability(batch.rows[at], face))
        return answers


def _reliability(row: Row, face: Face) -> float:
    """Beside a face that can be read."""
    if row.frame.time_s is not None:
        return _BESIDE_A_LIVE_FACE
    return float(np.interp(areas(face.box) / max(float(areas(row.figure.box)), 1), _FACE_SHARES, _IN_CLOSE_UPS))
