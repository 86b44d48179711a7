"""The `posture` modality."""

import numpy as np

from emocore.cues import COCO_JOINTS
from emocore.labels import DIMENSIONS
from emocore.plugin import Absent, Batch, Evidence, Modality, Options, Pose, Resources
from emocore_plugins.posture.description import describe
from emocore_plugins.posture.reader import PostureReader, Postures
from emocore_plugins.posture.skeleton import FACE, UNSEEN, keypoints_of, shortfall


class PostureModality(Modality):
    needs = ("pose",)
    weight = 0.5

    def __init__(self, options: Options, resources: Resources) -> None:
        super().__init__(options, resources)
        self._reader = PostureReader(resources.arrays("posture"))
        self.prior = self._reader.prior

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        answers = list(batch.cues["pose"])
        posed = [index for index, pose in enumerate(answers) if not isinstance(pose, Absent)]
        if posed:
            keypoints = keypoints_of([answers[index] for index in posed])
            # BlazePose reports eyes and a nose even on the back of a head.
            keypoints[[batch.rows[index].figure.face is None for index in posed], FACE] = UNSEEN
            postures = self._reader.read(keypoints)
            for position, index in enumerate(posed):
                answers[index] = _evidence(postures, position, answers[index])
        return answers


def _evidence(postures: Postures, row: int, pose: Pose) -> Evidence | Absent:
    if reason := shortfall(postures.skeletons[row]):
        return Absent(reason)
    return Evidence(
        postures.scores[row],
        postures.categories[row],
        dict(zip(DIMENSIONS, postures.dimensions[row].tolist(), strict=True)),
        features=np.concatenate([postures.inputs[row], postures.categories[row]], dtype=np.float32),
        details={"described": describe(postures.skeletons[row], pose.visibility[list(COCO_JOINTS)])},
    )
