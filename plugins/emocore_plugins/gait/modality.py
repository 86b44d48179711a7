"""The `gait` modality."""

from typing import Literal

import numpy as np
from pydantic import Field

from emocore.labels import GAIT_EMOTIONS
from emocore.plugin import Absent, Batch, Evidence, Modality, Options, Resources
from emocore_plugins.gait.features import measure
from emocore_plugins.gait.reader import GaitReader, Gaits
from emocore_plugins.gait.walks import ANKLES, EARS, WRISTS, Walks, shortfall
from emocore_plugins.gait.window import PoseWindow

_WORDS = (  # for a low and a high value of each of the reader's traits
    ("slow steps", "quick steps"),
    ("little arm swing", "wide arm swing"),
    ("short strides", "long strides"),
    ("head lowered", None),
)
_SEEN_IN = [ANKLES, WRISTS, ANKLES, EARS]  # nothing is said of a trait whose part is hidden
_NOTABLE = 0.8  # standard deviations


class GaitOptions(Options):
    threshold: float = Field(default=0.5, ge=0, le=1, description="How sure the network must be that someone walks.")
    architecture: Literal["default", "emersk"] = Field(default="default", description="Which network reads the walk.")


class GaitModality(Modality):
    Options = GaitOptions
    options: GaitOptions
    architectures = {"emersk": f"{__package__}.emersk.modality:EmerskGait"}
    needs = ("pose_window",)
    labels = GAIT_EMOTIONS
    weight = 0.3  # it learnt from acted walks and simulated cameras

    def __init__(self, options: GaitOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._reader = GaitReader(resources.arrays("gait"))

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        windows = batch.cues["pose_window"]
        distinct = {id(window): window for window in windows}  # neighbouring frames share one
        answers: dict[int, Evidence | Absent] = {
            key: absent for key, window in distinct.items() if (absent := _absence(window))
        }
        if wanted := [window for key, window in distinct.items() if key not in answers]:
            walks = Walks.of(wanted)
            gaits = self._reader.read(measure(walks))
            steady, shown = walks.are_steady(), walks.show(_SEEN_IN)
            for row, window in enumerate(wanted):
                evidence = self._evidence(gaits, row, shown[row]) if steady[row] else Absent("pose too unsteady")
                answers[id(window)] = evidence
        return [answers[id(window)] for window in windows]

    def _evidence(self, gaits: Gaits, row: int, shown: np.ndarray) -> Evidence | Absent:
        if gaits.walking[row] < self.options.threshold:
            return Absent("not walking")
        traits = zip((gaits.traits[row] * shown).tolist(), _WORDS, strict=True)
        details = {
            "steps_per_minute": round(120 * float(gaits.strides_hz[row])),
            "described": [word for value, words in traits if abs(value) > _NOTABLE and (word := words[value > 0])],
        }
        features = np.concatenate([gaits.traits[row], np.nan_to_num(gaits.features[row])], dtype=np.float32)
        return Evidence(gaits.scores[row], reliability=float(gaits.walking[row]), features=features, details=details)


def _absence(window: PoseWindow | Absent) -> Absent | None:
    if isinstance(window, Absent):
        return window
    return Absent(reason) if (reason := shortfall(window)) else None
