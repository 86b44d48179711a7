"""The `people` cue, which joins each face to its body and tracks them, and `face_mesh`, which hands that face on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from emocore.geometry import areas, intersections
from emocore.plugin import Absent, Batch, Face, Figure, Frame, Options, Provider
from emocore_plugins.perception.blazeface import SURE
from emocore_plugins.perception.false_people import Sieve, distinct_bodies
from emocore_plugins.perception.identities import RETURN_S, Identities
from emocore_plugins.perception.stills import Stills

_LEAST_INSIDE = 0.6
_MOST_FACES_PER_BODY = 18  # a body's long side, in face heights


class PeopleOptions(Options):
    lost_s: float = Field(default=3.0, gt=0, description="How long a moving person may be hidden and keep their id.")
    seat_s: float = Field(default=60, ge=0, description="The same for someone who had stayed in one place.")
    return_s: float = Field(
        default=RETURN_S, ge=0, description="The same for someone whose face returns in the same framing."
    )
    drop_false: bool = Field(default=True, description="Leave out pictures of people, ears, hands and repeated bodies.")


@dataclass(frozen=True)
class _Memory:
    identities: Identities
    sieve: Sieve
    stills: Stills


class People(Provider):
    Options = PeopleOptions
    options: PeopleOptions
    needs = ("shot", "faces")
    uses = ("bodies",)
    gives = ("people",)
    per = "frame"
    thorough = {"drop_false": False}  # a photo on the wall shows a face too

    def new_memory(self) -> _Memory:
        options = self.options
        identities = Identities(options.lost_s, options.seat_s, options.return_s, is_wary=options.drop_false)
        return _Memory(identities, Sieve(), Stills(max(options.lost_s, options.seat_s, options.return_s)))

    def provide(self, batch: Batch, memory: _Memory) -> dict[str, list[list[Figure]]]:
        cues = batch.cues
        bodies = cues.get("bodies", [None] * len(batch.frames))
        each = zip(batch.frames, cues["faces"], bodies, cues["shot"], strict=True)
        return {"people": [self._people(frame, faces, found, shot, memory) for frame, faces, found, shot in each]}

    def _people(
        self, frame: Frame, faces: Sequence[Face], bodies: np.ndarray | None, shot: int, memory: _Memory
    ) -> list[Figure]:
        # In a photo without bodies, a doubtful face is more likely food or an animal.
        if frame.time_s is None and bodies is not None and not len(bodies):
            faces = [face for face in faces if face.score >= SURE]
        if frame.boxes is not None or frame.is_face_crop or not self.options.drop_false:
            return memory.identities.numbered(_figures(frame, faces, bodies), frame, shot)
        bodies = None if bodies is None else distinct_bodies(bodies, faces)
        figures = memory.sieve.people(_figures(frame, faces, bodies), frame, bodies)
        figures = memory.identities.numbered(figures, frame, shot)
        return figures if frame.time_s is None else memory.stills.without_pictures(figures, frame, frame.time_s, shot)


class FaceMesh(Provider):
    gives = ("face_mesh",)

    def provide(self, batch: Batch, memory: None) -> dict[str, list[Face | Absent]]:
        return {"face_mesh": [row.figure.face or Absent("no face found") for row in batch.rows]}


def _figures(frame: Frame, faces: Sequence[Face], bodies: np.ndarray | None) -> list[Figure]:
    """Given people in their order; found people from left to right."""
    found = np.zeros((0, 4)) if bodies is None else bodies[:, :4]
    boxes = found if frame.boxes is None else frame.boxes
    owned = match_faces(np.reshape([face.box for face in faces], (-1, 4)), boxes)
    figures = [Figure(0, box, faces[owned[index]] if index in owned else None) for index, box in enumerate(boxes)]
    if frame.boxes is not None:
        return figures
    bodiless = [face for index, face in enumerate(faces) if index not in owned.values()]
    figures += [Figure(0, face.box, face, has_body=False) for face in bodiless]
    return sorted(figures, key=lambda figure: figure.box[0] + figure.box[2])


def match_faces(faces: np.ndarray, bodies: np.ndarray) -> dict[int, int]:
    """For each body that has one, the index of its face: the one that sits best at the top of its box."""
    if not len(faces) or not len(bodies):
        return {}
    face, body = faces[:, None], bodies[None]
    face_height, body_size = face[..., 3] - face[..., 1], body[..., 2:] - body[..., :2]
    headroom = bodies - np.outer(bodies[:, 3] - bodies[:, 1], (0, 0.05, 0, 0))  # boxes often clip the head
    inside = intersections(faces, headroom) / np.minimum(areas(faces)[:, None], areas(bodies)[None])
    below_top = np.abs((face[..., 1] - body[..., 1]) / face_height - 0.3)
    off_centre = np.abs(face[..., 0] + face[..., 2] - body[..., 0] - body[..., 2]) / body_size[..., 0]
    proportion = body_size.max(-1) / face_height
    costs = np.log1p(below_top) + off_centre + 3 * (1 - inside) + np.maximum(np.log(proportion / 10), 0)
    possible = (inside >= _LEAST_INSIDE) & (proportion <= _MOST_FACES_PER_BODY) & (proportion > 0.5)
    owned: dict[int, int] = {}
    for face_index, body_index in np.argwhere(possible)[np.argsort(costs[possible], kind="stable")].tolist():
        if body_index not in owned and face_index not in owned.values():
            owned[body_index] = face_index
    return owned
