"""The `eye_state` cue: eyelids and irises, from the iris network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from emocore.geometry import Region
from emocore.plugin import Absent, Batch, Crop, Face, Options, Provider, Resources, Row, TrackMemory
from emocore_plugins.shared.head import Head
from emocore_plugins.shared.readability import NO_MESH

_SIDE = 64
_MARGIN = 2.3  # the network expects a region this much wider than the eye
_CORNERS = [[33, 133], [362, 263]]  # of each eye in the mesh, from the picture's left
_ENDS, _LOWER_LID, _UPPER_LID = [0, 8], [3, 4, 5], [11, 12, 13]  # of the network's points
_WIDTH_IN_RADII = 2.4  # an eye is about 29 mm wide, and an eyeball's radius is 12 mm
_LEAST_EYE_PIXELS = 6

_SHUT = 0.1  # lids this near, in eye widths, are shut in anyone
_CLOSING, _OPENING = 0.62, 0.72  # shares of the person's own opening; the gap keeps one blink from counting twice
_SUDDEN, _SUDDEN_S = 0.8, 0.09  # on a small or turned face the network sees only a dip, but a quick one
_OWN_OPENING_S = 1.0  # lids that stay lowered for longer, as in reading, are taken to be open
_REMEMBERED_S = 60.0

Lids = tuple[tuple[float, float], ...]  # the latest times and openings


@dataclass(frozen=True)
class EyeState:
    opening: float  # between the lids, in eye widths
    yaw: float  # of the irises in the head, in radians, towards the picture's right; not corrected for the head's turn
    pitch: float  # upwards
    is_shut: bool
    step_s: float | None = None  # the usual time between this person's frames; None in the first, or in a photo


class EyeReader:
    def __init__(self, resources: Resources) -> None:
        self._network = resources.tflite("iris")

    def read(self, faces: Sequence[tuple[np.ndarray, np.ndarray]]) -> list[EyeState]:
        """For each picture and mesh, taken as a photo."""
        if not faces:
            return []
        lids, irises = self._network([crop for image, mesh in faces for crop in _eye_crops(image, mesh)])
        lids, centres = lids.reshape(len(faces), 2, -1, 3), irises.reshape(len(faces), 2, -1, 3)[:, :, 0]
        return [_state(mesh, *points) for (_, mesh), *points in zip(faces, lids, centres, strict=True)]


def _eye_crops(image: np.ndarray, mesh: np.ndarray) -> list[Crop]:
    """The network knows one eye, so the other is mirrored."""
    roll, crops = Head.of(mesh).roll, []
    for side, (first, second) in enumerate(mesh[_CORNERS, :]):
        x, y, _ = ((first + second) / 2).tolist()
        region = Region(x, y, _MARGIN * math.dist(first, second), roll)
        crops.append(Crop(image, region, _SIDE, antialias=True, extend=True, mirrored=bool(side)))
    return crops


def _state(mesh: np.ndarray, lids: np.ndarray, centres: np.ndarray) -> EyeState:
    spans = np.diff(mesh[_CORNERS, :2], axis=1)[:, 0]
    shares = np.square(spans).sum(1) ** 2 + 1e-9  # in a turned head, the far eye is narrow and half hidden
    shares *= _MARGIN / _SIDE / shares.sum()
    opening = max(float(shares @ (lids[:, _LOWER_LID, 1] - lids[:, _UPPER_LID, 1]).mean(1)), 0.0)
    offsets = (centres - lids[:, _ENDS].mean(1))[:, :2] * ((1, -1), (-1, -1))
    yaw, pitch = np.arcsin((_WIDTH_IN_RADII * shares @ offsets).clip(-1, 1)).tolist()
    return EyeState(opening, yaw, pitch, opening < _SHUT)


def followed(state: EyeState, time_s: float, lids: Lids, was_shut: bool) -> tuple[EyeState, Lids]:
    """A blink is over in a few frames and often stops short, so in video it is judged by the person's own opening."""
    steps_s = sorted(after - before for before, after in pairwise([*(one[0] for one in lids), time_s]))
    was_open_by = lids[-1][1] if lids else 0.0
    lids = (*(one for one in lids if time_s - one[0] <= _OWN_OPENING_S), (time_s, state.opening))
    own = sorted(opening for _, opening in lids)[3 * len(lids) // 4]
    just_before = max(opening for then_s, opening in lids if time_s - then_s <= _SUDDEN_S)
    limits = [_SUDDEN * min(own, just_before), *([_OPENING * own, was_open_by] if was_shut else [_CLOSING * own])]
    is_shut = state.is_shut or state.opening < max(limits)
    return replace(state, is_shut=is_shut, step_s=steps_s[len(steps_s) // 2] if steps_s else None), lids


class EyeStates(Provider):
    needs = ("face_mesh",)
    gives = ("eye_state",)

    def __init__(self, options: Options, resources: Resources) -> None:
        super().__init__(options, resources)
        self._reader = EyeReader(resources)

    def new_memory(self) -> TrackMemory[tuple[Lids, bool]]:
        return TrackMemory(_REMEMBERED_S)

    def provide(self, batch: Batch, memory: TrackMemory[tuple[Lids, bool]]) -> dict[str, list[EyeState | Absent]]:
        meshes = list(zip(batch.rows, map(_mesh_of, batch.cues["face_mesh"]), strict=True))
        states = iter(self._reader.read([(row.frame.image, one) for row, one in meshes if not isinstance(one, Absent)]))
        return {
            "eye_state": [
                one if isinstance(one, Absent) else _in_time(next(states), row, memory) for row, one in meshes
            ]
        }


def _mesh_of(face: Face | Absent) -> np.ndarray | Absent:
    if isinstance(face, Absent) or face.mesh is None:
        return face if isinstance(face, Absent) else NO_MESH
    widest = max(math.dist(*corners) for corners in face.mesh[_CORNERS, :])
    return face.mesh if widest >= _LEAST_EYE_PIXELS else Absent("eyes too small")


def _in_time(state: EyeState, row: Row, memory: TrackMemory[tuple[Lids, bool]]) -> EyeState:
    if (time_s := row.frame.time_s) is None:
        return state
    state, lids = followed(state, time_s, *memory.get(row.figure.id, time_s) or ((), False))
    memory.put(row.figure.id, time_s, (lids, state.is_shut))
    return state
