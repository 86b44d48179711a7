"""The `peri` modality."""

import numpy as np

from emocore.plugin import Absent, Batch, NetworkInput, NetworkModality, Sample
from emocore_plugins.peri.pas import SIDE, body_crop, landmarks, nearness

CONTEXT_SIDE = 224


class PeriModality(NetworkModality):
    needs = ("pose", "face_mesh")
    architecture = f"{__package__}.network:Peri"
    weights, backbones = "peri", ("resnet18",)
    inputs = (NetworkInput((CONTEXT_SIDE, CONTEXT_SIDE, 3)), NetworkInput((SIDE, SIDE, 3)), NetworkInput((SIDE, SIDE)))

    def samples(self, batch: Batch) -> list[Sample | Absent]:
        samples: list[Sample | Absent] = []
        for frame, rows in zip(batch.frames, batch.rows_by_frame(), strict=True):
            whole = body_crop(frame.image, np.array([0, 0, frame.width, frame.height]), CONTEXT_SIDE) if rows else None
            for row in rows:
                figure, points = (
                    batch.rows[row].figure,
                    landmarks(batch.cues["pose"][row], batch.cues["face_mesh"][row]),
                )
                if whole is None or frame.is_face_crop or not figure.has_body:
                    samples.append(Absent("no body found"))
                else:
                    samples.append(
                        (whole, body_crop(frame.image, figure.box), nearness(frame.image, figure.box, points))
                    )
        return samples
