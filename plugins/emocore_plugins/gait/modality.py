"""The `gait` modality: from a window to four traits of the walk, as they are in 3-D, and from those to emotion.

A few hundred labelled walks can teach only a handful of numbers. So the networks learn to undo the camera and the
noise, for which simulation gives endless examples, and the labels train nothing but a linear last step.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Literal

import numpy as np
from pydantic import Field

from emocore.labels import GAIT_EMOTIONS
from emocore.plugin import Absent, Batch, Evidence, Measure, Modality, Options, Resources
from emocore.scores import sigmoid, softmax
from emocore_plugins.gait.features import ANKLES, EARS, STRIDES_HZ, WRISTS, Measured, Walks, measure, shortfall
from emocore_plugins.gait.window import PoseWindow

_MOST_DEVIATIONS = 4

LOG_RATES = np.log(STRIDES_HZ)

_WORDS = (  # for a low and a high value of each of the reader's traits
    ("slow steps", "quick steps"),
    ("little arm swing", "wide arm swing"),
    ("short strides", "long strides"),
    ("head lowered", None),
)
_SEEN_IN = [ANKLES, WRISTS, ANKLES, EARS]  # nothing is said of a trait whose part is hidden
_NOTABLE = 0.8  # standard deviations


@dataclass(frozen=True)
class Perceptron:
    """One hidden layer."""

    middle: np.ndarray
    spread: np.ndarray
    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray], name: str) -> Perceptron:
        return cls(*(arrays[f"{name}.{field.name}"] for field in fields(cls)))

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        return {f"{name}.{field}": values for field, values in vars(self).items()}

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        hidden = standardised(inputs, self.middle, self.spread) @ self.hidden_weights + self.hidden_bias
        return np.maximum(hidden, 0) @ self.weights + self.bias


def standardised(inputs: np.ndarray, middle: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """An input that is NaN takes the training mean."""
    scaled = ((inputs - middle) / spread).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
    return np.where(np.isnan(scaled), 0, scaled)


@dataclass(frozen=True)
class Gaits:
    """A row for each window."""

    walking: np.ndarray  # the probability
    strides_hz: np.ndarray
    features: np.ndarray
    traits: np.ndarray  # cadence, arm swing, stride and head height, in standard deviations of the training walks
    scores: np.ndarray  # for equal shares of the emotions


class GaitReader:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._rhythm, self._traits, self._walking = (
            Perceptron.of(arrays, one) for one in ("rhythm", "traits", "walking")
        )
        self._arrays = arrays

    def read(self, measured: Measured) -> Gaits:
        features = features_of(measured, self._rhythm)
        traits = self._traits(features)
        scores = softmax(traits @ self._arrays["emotion.weights"] + self._arrays["emotion.bias"])
        walking = sigmoid(self._walking(np.column_stack([features, measured.travel]))[:, 0])
        if "walking.limits" in self._arrays:
            # Someone who stops or turns shows no rhythm and stays in place, and would pass for a slow, sad walker.
            most_doubt, least_speed = self._arrays["walking.limits"]
            doubt = features[:, measured.waves.shape[2] + 1]
            walking = np.where((doubt > most_doubt) & (measured.travel[:, 0] < least_speed), 0.0, walking)
        return Gaits(walking, np.exp(features[:, 0]), features, traits, scores)


def under_prior(scores: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Bayes' rule, for scores that assume equal shares."""
    return scores * prior / (scores @ prior)[..., None]


def rhythm_inputs(measured: Measured) -> np.ndarray:
    """(N, F, W + 1): each candidate stride rate, with the waves at that rate."""
    rates = np.broadcast_to(LOG_RATES[:, None], (*measured.waves.shape[:2], 1))
    return np.concatenate([rates, measured.waves], 2, dtype=np.float32)


def features_of(measured: Measured, rhythm: Perceptron) -> np.ndarray:
    """The log of the stride rate, the waves at that rate, how unsure the rate is, and the moments."""
    candidates = rhythm_inputs(measured)
    belief = softmax(rhythm(candidates)[..., 0])
    expected = (belief[:, None] @ candidates)[:, 0]
    doubt = np.sqrt((belief * (LOG_RATES - expected[:, :1]) ** 2).sum(1))
    return np.column_stack([expected, doubt, measured.moments]).astype(np.float32)


class GaitOptions(Options):
    threshold: float = Field(default=0.5, ge=0, le=1, description="How sure the network must be that someone walks.")
    everyday: bool = Field(
        default=True, description="Expect mostly neutral walks. Turn it off where the four emotions are equally likely."
    )
    architecture: Literal["default", "emersk"] = Field(default="default", description="Which network reads the walk.")


class GaitModality(Modality):
    Options = GaitOptions
    options: GaitOptions
    architectures = {"emersk": f"{__package__}.emersk.modality:EmerskGait"}
    needs = ("pose_window",)
    labels = GAIT_EMOTIONS
    measures = (Measure("steps_per_minute", "The pace of the last few steps.", unit="per minute", smoothed=False),)
    weight = 0.3  # it learnt from acted walks and simulated cameras

    def __init__(self, options: GaitOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        arrays = resources.arrays("gait")
        self._reader = GaitReader(arrays)
        self.prior = arrays.get("emotion.prior") if options.everyday else None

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
        described = [word for value, words in traits if abs(value) > _NOTABLE and (word := words[value > 0])]
        values = {"steps_per_minute": round(120 * float(gaits.strides_hz[row]))}
        features = np.concatenate([gaits.traits[row], np.nan_to_num(gaits.features[row])], dtype=np.float32)
        return Evidence(
            gaits.scores[row] if self.prior is None else under_prior(gaits.scores[row], self.prior),
            reliability=float(gaits.walking[row]),
            features=features,
            details={**values, "described": described},
            values=values,
        )


def _absence(window: PoseWindow | Absent) -> Absent | None:
    if isinstance(window, Absent):
        return window
    return Absent(reason) if (reason := shortfall(window)) else None
