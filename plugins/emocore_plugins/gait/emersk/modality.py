"""The modality."""

from typing import Any

from emocore.plugin import Absent, Batch, NetworkInput, NetworkModality, Resources, Sample
from emocore_plugins.gait.emersk.silhouettes import FRAMES, SIDE
from emocore_plugins.gait.modality import GaitModality


class EmerskGait(NetworkModality):
    """It reads those whom the default architecture finds walking."""

    needs = ("pose_window", "silhouettes")
    weight = GaitModality.weight
    architecture = f"{__package__}.network:EmerskGaitNet"
    weights = "gait-emersk"
    inputs = (NetworkInput((FRAMES, SIDE, SIDE)),)

    def __init__(self, options: Any, resources: Resources) -> None:
        super().__init__(options, resources)
        self._default = GaitModality(options, resources)

    def samples(self, batch: Batch) -> list[Sample | Absent]:
        films = batch.cues["silhouettes"]
        shared = {id(film): film if isinstance(film, Absent) else (film,) for film in films}
        walks = self._default.predict(batch)
        return [walk if isinstance(walk, Absent) else shared[id(film)] for walk, film in zip(walks, films, strict=True)]
