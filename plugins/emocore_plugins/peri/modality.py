"""The `peri` modality."""

from emocore.plugin import Absent, Batch, NetworkInput, NetworkModality, Sample
from emocore_plugins.shared.pas import SIDE, body_crop, landmarks, nearness, square

CONTEXT_SIDE = 224


class PeriModality(NetworkModality):
    needs = ("pose", "face_mesh")
    architecture = f"{__package__}.network:Peri"
    weights, backbones = "peri", ("resnet18",)
    inputs = (NetworkInput((CONTEXT_SIDE, CONTEXT_SIDE, 3)), NetworkInput((SIDE, SIDE, 3)), NetworkInput((SIDE, SIDE)))

    def samples(self, batch: Batch) -> list[Sample | Absent]:
        wholes = [square(frame.image, CONTEXT_SIDE) for frame in batch.frames]
        samples: list[Sample | Absent] = []
        for row, pose, face in zip(batch.rows, batch.cues["pose"], batch.cues["face_mesh"], strict=True):
            image, box = row.frame.image, row.figure.box
            if row.frame.is_face_crop or not row.figure.has_body:
                samples.append(Absent("no body found"))
            else:
                near = nearness(image, box, landmarks(pose, face))
                samples.append((wholes[row.frame_position], body_crop(image, box), near))
        return samples
