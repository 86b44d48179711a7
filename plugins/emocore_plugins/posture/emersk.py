"""`posture` with `architecture: emersk`: the 24 measurements beside a CNN's view of the body."""

from typing import Any

import numpy as np

from emocore.geometry import grown
from emocore.plugin import Absent, Batch, NetworkInput, Resources, Row, Sample
from emocore_plugins.shared.measurements import MEASURED, inputs_of
from emocore_plugins.shared.pas import SIDE, body_crop, in_body_crop
from emocore_plugins.shared.person_network import PersonNetwork
from emocore_plugins.shared.skeleton import seen_keypoints, shortfall, skeletons_of
from emocore_plugins.shared.views import without


class EmerskPosture(PersonNetwork):
    needs = ("pose", "face_mesh")
    architecture = f"{__package__}.emersk_network:EmerskPostureNet"
    weights, backbones = "posture-emersk", ("resnet18",)
    inputs = (NetworkInput((SIDE, SIDE, 3)), NetworkInput((MEASURED,), "float32"))

    def __init__(self, options: Any, resources: Resources) -> None:
        super().__init__(options, resources)
        self._ranges = resources.arrays("posture")["ranges"]

    def samples(self, batch: Batch) -> list[Sample | Absent]:
        samples = list(batch.cues["pose"])
        for index, keypoints in seen_keypoints(batch).items():
            skeleton = skeletons_of(keypoints[None])
            if reason := shortfall(skeleton[0]):
                samples[index] = Absent(reason)
            else:
                samples[index] = (_faceless(batch.rows[index]), inputs_of(skeleton, self._ranges)[0, :MEASURED])
        return samples


def _faceless(row: Row) -> np.ndarray:
    crop = body_crop(row.frame.image, row.figure.box).pixels()
    if row.figure.face is None:
        return crop
    corners = grown(row.figure.face.box, 0.1).reshape(2, 2)
    return without(crop, in_body_crop(row.frame.image, row.figure.box, corners).reshape(1, 4))
