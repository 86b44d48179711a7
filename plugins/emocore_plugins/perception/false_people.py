"""What the detectors take for one more person: the same body twice, an ear or a hand, and a print on a shirt."""

from collections.abc import Sequence

import cv2
import numpy as np

from emocore.geometry import areas, grown, intersections, pixel_slices
from emocore.plugin import Face, Figure, Frame, TrackMemory
from emocore_plugins.perception.blazeface import SURE
from emocore_plugins.perception.looks import shrunk

_SURE_BODY = 0.95
_WITHIN = 0.9  # share of a box
_SAME_EDGE = 0.06  # of the smaller box's side
_AT_EDGE = 2  # pixels

# Places around a face, in its heights from its centre, and sizes as shares of the wearer's face.
_TORSO_HALF_WIDTH, _TORSO = 0.9, (1.2, 3.6)
_CHEST = ((-0.65, 1.4), (0.65, 1.4))
_BESIDE = ((-1.05, -0.5), (1.05, -0.5), (-1.05, 0.2), (1.05, 0.2))
_BENEATH = ((-0.5, 1.5), (0, 1.5), (0.5, 1.5))  # where a real child has a chest of their own
_LARGEST_PRINT, _SMALL_PRINT = 0.8, 0.68  # someone in the row in front is larger, and few children are smaller
_LEAST_BODY = 3.0  # in face heights; a print's "body" ends at the neck
_SAME_CLOTH, _MOST_SHADE = 15, 1.5  # out of 255, once one spot is lit like the other

_SAME_SKIN = 0.03  # in shares of red, green and blue
_MOST_VOTES = 50


def distinct_bodies(bodies: np.ndarray, faces: Sequence[Face]) -> np.ndarray:
    """(N, 5), without the unsure boxes that repeat a part or the whole of a better one, head and all."""
    if len(bodies) < 2 or bodies[:, 4].min() >= _SURE_BODY:
        return bodies
    first, second = bodies[:, None], bodies[None]
    nested = intersections(bodies, bodies) > _WITHIN * np.minimum(areas(first), areas(second))
    sides = np.tile(np.minimum(first[..., 2:4] - first[..., :2], second[..., 2:4] - second[..., :2]), 2)
    shared = np.abs(first[..., :4] - second[..., :4]) < _SAME_EDGE * sides
    face_boxes = np.reshape([face.box for face in faces], (-1, 4))
    heads = (intersections(bodies, face_boxes) > 0.5 * areas(face_boxes)).sum(1)
    repeats = nested & shared[..., 1] & (shared.sum(-1) >= 3) & (np.maximum(heads[:, None], heads) < 2)
    return bodies[~(repeats & (first[..., 4] < np.minimum(second[..., 4], _SURE_BODY))).any(1)]


class Sieve:
    """One stream's. In video a face is judged by most of its frames, so that nobody flickers."""

    def __init__(self) -> None:
        self._votes: TrackMemory[int] = TrackMemory()

    def people(self, figures: Sequence[Figure], frame: Frame, bodies: np.ndarray | None) -> list[Figure]:
        """`bodies` are the detector's (N, 5) boxes and scores, if it ran."""
        hosts = [one for one in figures if one.face and one.face.mesh is not None]
        kept = []
        for figure in figures:
            others = [host for host in hosts if host is not figure]
            if figure.face is None:
                is_false = _is_hand(figure.box, others, frame)
            else:
                is_false = _is_part(figure, others, frame, bodies) or _is_print(figure, others, frame, bodies)
                votes = (self._votes.get(figure.face.trail, frame.time_s) or 0) + (1 if is_false else -1)
                self._votes.put(figure.face.trail, frame.time_s, max(-_MOST_VOTES, min(votes, _MOST_VOTES)))
                is_false = votes > 0 or (votes == 0 and is_false)
            if not is_false:
                kept.append(figure)
        return kept


def _is_part(figure: Figure, hosts: Sequence[Figure], frame: Frame, bodies: np.ndarray | None) -> bool:
    """An ear or a hand that passed for a face: no mesh fits it, and it has no body but somebody else's."""
    face = figure.face
    if face is None or face.mesh is not None or figure.has_body:
        return False
    x, y, size = _centre_and_height(face.box)
    if face.score < SURE and bodies is not None and any(_holds(body, x, y) for body in bodies):
        return True
    for head in map(_face_box, hosts):
        share = size / (head[3] - head[1])
        is_by_head = share < 0.5 and _holds(grown(head, 0.3), x, y)
        if is_by_head or (share < 1 and face.score < SURE and _is_at_edge(face.box, frame)):
            return True
    return False


def _is_hand(box: np.ndarray, hosts: Sequence[Figure], frame: Frame) -> bool:
    """A body that is no larger than a hand, comes in at the edge, and has the colour of somebody's face."""
    if not (hosts and _is_at_edge(box, frame)):
        return False
    short, long = sorted((box[2:] - box[:2]).tolist())
    for face in map(_face_box, hosts):
        if 0.5 < long / (face[3] - face[1]) < 2 and long < 2.5 * short:
            skin = np.median(_hues(frame, grown(face, -0.2)), axis=0)
            is_skin = np.abs(_hues(frame, grown(box, -0.15)) - skin).max(1) < _SAME_SKIN
            if skin[0] - skin[2] > 2 * _SAME_SKIN and is_skin.mean() > 0.5:  # in a grey picture, everything would be
                return True
    return False


def _is_print(figure: Figure, hosts: Sequence[Figure], frame: Frame, bodies: np.ndarray | None) -> bool:
    """A face on someone's chest that has no body of its own."""
    x, y, size = _centre_and_height(_face_box(figure))
    if figure.has_body and figure.box[3] - figure.box[1] >= _LEAST_BODY * size:
        return False
    for host in hosts:
        host_x, host_y, host_size = _centre_and_height(_face_box(host))
        across, down = abs(x - host_x) / host_size, (y - host_y) / host_size
        if across < _TORSO_HALF_WIDTH and _TORSO[0] < down < _TORSO[1] and size < _LARGEST_PRINT * host_size:
            is_worn = host.has_body and _holds(host.box, x, y + size / 3) and size < _SMALL_PRINT * host_size
            if bodies is not None and is_worn and not _has_sure_body(figure, bodies):
                return True
            if _is_amid_shirt(_face_box(figure), _face_box(host), frame):
                return True
    return False


def _is_amid_shirt(face: np.ndarray, wearer: np.ndarray, frame: Frame) -> bool:
    """Whether the wearer's shirt lies on both sides of the face, and also where its own chest would be."""
    shirt, beside, beneath = (
        _colours(frame, wearer, _CHEST),
        _colours(frame, face, _BESIDE),
        _colours(frame, face, _BENEATH),
    )
    is_small = face[3] - face[1] < _SMALL_PRINT * (wearer[3] - wearer[1])
    if not shirt or len(beside) < len(_BESIDE) - 1 or not (beneath or is_small):
        return False
    spots = np.array(beside + beneath)[:, None]
    shade = np.clip((spots.sum(-1) + 1) / (np.sum(shirt, axis=-1) + 1), 1 / _MOST_SHADE, _MOST_SHADE)
    is_shirt = np.abs(spots - shade[..., None] * shirt).max(-1).min(-1) < _SAME_CLOTH
    return bool(is_shirt[: len(beside)].mean() > 0.7 and is_shirt[len(beside) :].all())


def _has_sure_body(figure: Figure, bodies: np.ndarray) -> bool:
    return figure.has_body and bool((bodies[(bodies[:, :4] == figure.box).all(1), 4] >= _SURE_BODY).any())


def _colours(frame: Frame, face: np.ndarray, spots: Sequence[tuple[float, float]]) -> list[np.ndarray]:
    """The mean colour at each spot that lies in the picture, over enough of it to even out a pattern."""
    x, y, size = _centre_and_height(face)
    centres = [(x + across * size, y + down * size) for across, down in spots]
    inside = [centre for centre in centres if 0 <= centre[0] < frame.width and 0 <= centre[1] < frame.height]
    boxes = [np.tile(centre, 2) + 0.15 * size * np.array([-1, -1, 1, 1]) for centre in inside]
    return [np.array(cv2.mean(frame.image[pixel_slices(box, frame.width, frame.height)])[:3]) for box in boxes]


def _hues(frame: Frame, box: np.ndarray) -> np.ndarray:
    colours = shrunk(frame.image[pixel_slices(box, frame.width, frame.height)], 8, 8).reshape(-1, 3) + 1.0
    return colours / colours.sum(1, keepdims=True)


def _face_box(figure: Figure) -> np.ndarray:
    return figure.face.box if figure.face else figure.box


def _centre_and_height(box: np.ndarray) -> tuple[float, float, float]:
    left, top, right, bottom = box.tolist()
    return (left + right) / 2, (top + bottom) / 2, bottom - top


def _holds(box: np.ndarray, x: float, y: float) -> bool:
    return bool(box[0] <= x <= box[2] and box[1] <= y <= box[3])


def _is_at_edge(box: np.ndarray, frame: Frame) -> bool:
    return bool(min(box[0], box[1], frame.width - box[2], frame.height - box[3]) < _AT_EDGE)
