"""The `posture` modality: its networks in NumPy, and their calibration."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from emocore.labels import CATEGORIES, DIMENSIONS, EMOTIONS
from emocore.plugin import COCO_JOINTS, Absent, Batch, Evidence, Modality, Options, Pose, Resources
from emocore.scores import sigmoid, softmax
from emocore_plugins.posture.description import describe
from emocore_plugins.shared.anchors import anchored
from emocore_plugins.shared.measurements import equivalents, inputs_of
from emocore_plugins.shared.skeleton import seen_keypoints, shortfall, skeletons_of

CATEGORY_OUTPUTS = slice(0, len(CATEGORIES))
EMOTION_OUTPUTS = slice(CATEGORY_OUTPUTS.stop, CATEGORY_OUTPUTS.stop + len(EMOTIONS))
DIMENSION_OUTPUTS = slice(EMOTION_OUTPUTS.stop, EMOTION_OUTPUTS.stop + 3)
MIDDLE_RATING = 5.5
LAYERS = 3


@dataclass(frozen=True)
class Postures:
    """A row for each person."""

    skeletons: np.ndarray
    inputs: np.ndarray
    categories: np.ndarray
    scores: np.ndarray
    dimensions: np.ndarray


class PostureReader:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._arrays = {name: values.astype(np.float32) for name, values in arrays.items()}
        self.prior, self.places = arrays["prior"], arrays.get("places")
        # Weights from 0.2.0 score only the validated emotions, and the others keep their prior.
        self._validated = kept = arrays.get("validated", np.ones(len(EMOTIONS), bool))
        self._mixing = arrays.get("mixing", np.eye(len(kept))[kept] * self.prior[kept].sum() + self.prior * ~kept)

    def read(self, keypoints: np.ndarray) -> Postures:
        skeletons, inputs = inputs_for(keypoints, self._arrays["ranges"])
        outputs = member_outputs(self._arrays, inputs).mean(0)
        dimensions = np.clip(MIDDLE_RATING + outputs[:, DIMENSION_OUTPUTS], 1, 10)
        logits = outputs[:, EMOTION_OUTPUTS][:, self._validated] @ self._arrays["scaling"] + self._arrays["offsets"]
        scores = softmax(logits) @ self._mixing
        return Postures(skeletons[0], inputs[0], sigmoid(outputs[:, CATEGORY_OUTPUTS]), scores, dimensions)


def inputs_for(keypoints: np.ndarray, ranges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Skeletons (4, N, 20) and inputs (4, N, M) for the equivalents of (N, 17) keypoints."""
    skeletons = skeletons_of(np.concatenate(equivalents(keypoints)))
    return skeletons.reshape(4, len(keypoints), -1), inputs_of(skeletons, ranges).reshape(4, len(keypoints), -1)


def member_outputs(arrays: Mapping[str, np.ndarray], inputs: np.ndarray) -> np.ndarray:
    """(members, N, 36): each network's mean over the equivalents in `inputs`."""
    values = np.concatenate(inputs)
    for layer in range(LAYERS):
        # Row by row: a matrix product would wake BLAS's threads, which then spin on the networks' cores.
        values = np.vecmat(np.maximum(values, 0) if layer else values, arrays[f"weights_{layer}"][:, None])
        values += arrays[f"bias_{layer}"]
    return values.reshape(len(values), *inputs.shape[:2], -1).mean(1, dtype=np.float64)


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
                answers[index] = _evidence(postures, position, answers[index], self._reader.places)
        return answers


def _evidence(postures: Postures, row: int, pose: Pose, places: np.ndarray | None) -> Evidence | Absent:
    if reason := shortfall(postures.skeletons[row]):
        return Absent(reason)
    dimensions = dict(zip(DIMENSIONS, postures.dimensions[row].tolist(), strict=True))
    return Evidence(
        postures.scores[row],
        postures.categories[row],
        anchored(dimensions, postures.scores[row], places),
        features=np.concatenate([postures.inputs[row], postures.categories[row]], dtype=np.float32),
        details={"described": describe(postures.skeletons[row], pose.visibility[list(COCO_JOINTS)])},
    )
