"""The `movements` modality."""

import math
from collections.abc import Mapping

import numpy as np
from pydantic import Field

from emocore.plugin import Absent, Batch, Evidence, Face, Frame, Measure, Modality, Resources
from emocore.scores import sigmoid
from emocore_plugins.movements.eyes import EyeState
from emocore_plugins.movements.regions import BROWS, MOUTH, colour_step
from emocore_plugins.shared.head import Head, frontal
from emocore_plugins.shared.readability import NO_MESH, ReadabilityOptions, readable_head

_SHARE = (0, 1)
MEASURES = (
    Measure("smile", "The strength of a smile: about 0.1 at rest, and 0.7 in a usual smile.", range=_SHARE),
    Measure("brow_raise", "How far the brows are raised: about 0.1 at rest, and 0.7 in surprise.", range=_SHARE),
    Measure("brow_lower", "How far the brows are drawn down: about 0.1 at rest, and 0.7 in anger.", range=_SHARE),
    Measure(
        "eye_open", "The gap between the eyelids: 0 is shut, and 1 half the eye's width.", range=_SHARE, smoothed=False
    ),
    Measure("blink", "1 while the eyes are shut.", range=_SHARE, kind="event"),
    Measure(
        "mouth_open",
        "The gap between the lips: 0 is shut, and 1 is 0.4 of the face's width.",
        range=_SHARE,
        smoothed=False,
    ),
    Measure(
        "gaze_yaw", "How far the eyes are turned in the head, to the picture's right.", unit="degrees", smoothed=False
    ),
    Measure("gaze_pitch", "How far the eyes are raised in the head.", unit="degrees", smoothed=False),
    Measure(
        "speaking", "The chance that the person is speaking.", range=_SHARE, smoothed=False, kind="state", disturbs=True
    ),
)
_WIDEST_EYE, _WIDEST_MOUTH = 0.5, 0.4
_LONGEST_STEP_S = 0.11  # with fewer frames than that, many blinks fall between them
_WIDEST_GAZE = 60  # degrees; no eye turns further, so the iris was not found
_FITTED_TURN = 0.8  # radians; the corrections are not carried further


class MovementOptions(ReadabilityOptions):
    most_turn: float = Field(default=50, ge=0, le=90, description="Largest yaw or pitch to read, in degrees.")
    sound: bool = Field(default=True, description="Whether `speaking` also listens to the sound track.")


def turn_terms(head: Head) -> np.ndarray:
    """What each measure's drift is a sum of. All are 0 for a head that faces the camera."""
    yaw, pitch = (min(max(angle, -_FITTED_TURN), _FITTED_TURN) for angle in (head.yaw, head.pitch))
    return np.array([pitch, pitch**2, yaw**2, pitch * yaw**2, yaw, yaw * pitch, yaw**3])


def lip_gap(front: np.ndarray) -> float:
    return float((front[[87, 14, 317], 1] - front[[82, 13, 312], 1]).mean())


class Movements(Modality):
    Options = MovementOptions
    options: MovementOptions
    needs: tuple[str, ...] = ("face_mesh", "eye_state", "lip_speech", "sound_heard")
    labels = ()
    measures = MEASURES

    def __init__(self, options: MovementOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self.needs = tuple(cue for cue in self.needs if options.sound or cue != "sound_heard")
        self._fitted = resources.arrays("movements")

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        cues = (batch.cues[name] for name in ("face_mesh", "eye_state", "lip_speech"))
        return [self._read(row.frame, *own) for row, *own in zip(batch.rows, *cues, strict=True)]

    def _read(
        self, frame: Frame, face: Face | Absent, eyes: EyeState | Absent, speech: float | Absent
    ) -> Evidence | Absent:
        if isinstance(face, Absent):
            return face
        head = readable_head(frame, face, self.options)
        if head is None or face.mesh is None or isinstance(head, Absent):
            return head if isinstance(head, Absent) else NO_MESH
        front, turn = frontal(face.mesh), turn_terms(head)
        mouth, brows = (region.describe(frame.image, face.mesh, front) for region in (MOUTH, BROWS))
        values = {name: self._strength(name, brows, turn) for name in ("brow_raise", "brow_lower")}
        covering = np.concatenate([mouth, colour_step(frame.image, face.mesh)]) @ self._fitted["covered.weights"]
        if is_seen := covering + self._fitted["covered.bias"].item() < 0:
            gap = lip_gap(front) - turn @ self._fitted["mouth_open.drift"]
            values |= {"smile": self._strength("smile", mouth, turn), "mouth_open": _share(gap / _WIDEST_MOUTH)}
            values |= {} if isinstance(speech, Absent) else {"speaking": speech}
        if isinstance(eyes, EyeState):
            values |= _eye_values(eyes, turn, self._fitted)
        ordered = {one.name: values[one.name] for one in MEASURES if one.name in values}
        return Evidence(
            values=ordered,
            features=np.concatenate([mouth, brows], dtype=np.float32),
            details={} if is_seen else {"mouth": "covered"},
        )

    def _strength(self, name: str, description: np.ndarray, turn: np.ndarray) -> float:
        weights, bias, drift = (self._fitted[f"{name}.{part}"] for part in ("weights", "bias", "drift"))
        return float(sigmoid(description @ weights + bias - turn @ drift).item())


def _eye_values(eyes: EyeState, turn: np.ndarray, fitted: Mapping[str, np.ndarray]) -> dict[str, float]:
    values = {"eye_open": _share(eyes.opening / math.exp(turn @ fitted["eye_open.drift"]) / _WIDEST_EYE)}
    if eyes.step_s is None or eyes.step_s <= _LONGEST_STEP_S:
        values["blink"] = float(eyes.is_shut)
    gaze = {
        name: math.degrees(
            ((angle - turn @ fitted[f"{name}.drift"]) * fitted[f"{name}.gain"] + fitted[f"{name}.bias"]).item()
        )
        for name, angle in (("gaze_yaw", eyes.yaw), ("gaze_pitch", eyes.pitch))
    }
    return values if eyes.is_shut or max(map(abs, gaze.values())) > _WIDEST_GAZE else values | gaze


def _share(value: float) -> float:
    return min(max(float(value), 0.0), 1.0)
