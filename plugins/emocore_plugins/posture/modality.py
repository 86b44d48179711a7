"""The `posture` modality."""

from typing import Literal

import numpy as np
from pydantic import Field

from emocore.cues import COCO_JOINTS
from emocore.labels import DIMENSIONS
from emocore.plugin import Absent, Batch, Evidence, Modality, Options, Pose, Resources
from emocore_plugins.posture.description import describe
from emocore_plugins.posture.reader import PostureReader, Postures
from emocore_plugins.posture.skeleton import FACE, UNSEEN, keypoints_of, shortfall


class PostureOptions(Options):
    architecture: Literal["default", "emersk"] = Field(default="default", description="Which network reads the body.")


class PostureModality(Modality):
    Options = PostureOptions
    architectures = {"emersk": f"{__package__}.emersk:EmerskPosture"}
    needs = ("pose",)
    weight = 0.5

    def __init__(self, options: PostureOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._reader = PostureReader(resources.arrays("posture"))
        self.prior = self._reader.prior

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        answers = list(batch.cues["pose"])
        if posed := seen_keypoints(batch):
            postures = self._reader.read(np.array(list(posed.values())))
            for position, index in enumerate(posed):
                answers[index] = _evidence(postures, position, answers[index])
        return answers


def seen_keypoints(batch: Batch) -> dict[int, np.ndarray]:
    """Of the rows that have a pose."""
    poses = {index: pose for index, pose in enumerate(batch.cues["pose"]) if not isinstance(pose, Absent)}
    if not poses:
        return {}
    keypoints = keypoints_of(list(poses.values()))
    # BlazePose reports eyes and a nose even on the back of a head.
    keypoints[[batch.rows[index].figure.face is None for index in poses], FACE] = UNSEEN
    return dict(zip(poses, keypoints, strict=True))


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
