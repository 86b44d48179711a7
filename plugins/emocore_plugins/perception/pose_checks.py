"""Which of BlazePose's skeletons and joints to believe.

Its own scores call nearly every skeleton present and every joint in the picture visible. Its heat maps do not: they
peak only where the picture shows a joint. The limits were chosen on EMOTIC's training people and on OASIS.
"""

import numpy as np

from emocore.geometry import areas, grown
from emocore.plugin import COCO_JOINTS, VISIBLE, Pose, Row
from emocore_plugins.perception.blazepose import Fit
from emocore_plugins.shared.skeleton import HIDDEN

_NOSE, _EARS, _SHOULDERS = 0, [7, 8], [11, 12]
_FACE = [0, 1, 2, 3, 4, 5, 6, 9, 10]
_LEFT_OF_HEAD, _RIGHT_OF_HEAD = [1, 2, 3, 7], [4, 5, 6, 8]
_HANDS = slice(15, 23)
_NOSE_AND_LIMBS = np.array([_NOSE, *COCO_JOINTS[5:]])

SURE_SUPPORT = 0.8  # no other aim need be tried
_LEAST_WITH_HEAD, _LEAST_FROM_AFAR, _LEAST_IN_CLOSE_UP = 0.5, 0.6, 0.75
_CLOSE_UP = 0.12  # of the picture. There a head or a hand is large enough to pass for a body.
_FOLLOWED_SLACK = 0.1

_LEAST_HEAT = np.full(33, 0.5)
_LEAST_HEAT[: _SHOULDERS[0]], _LEAST_HEAT[_SHOULDERS] = 0.0, 0.35
_CLEAR_HAND = 0.6
_TURNED_ASIDE = 0.75  # the sine of the head's turn, from which its far side is hidden


def has_mesh(row: Row) -> bool:
    return row.figure.face is not None and row.figure.face.mesh is not None


def belongs_to(pose: Pose, box: np.ndarray, head: np.ndarray | None) -> bool:
    seen = pose.points[pose.visibility >= VISIBLE]
    if len(seen) < 3 or _inside(seen, grown(box, 0.15)).mean() < 0.75:
        return False
    if head is None:
        return True
    # Shown only a face, the network sometimes fits a whole tiny body into it.
    return bool(_inside(pose.points[_NOSE], grown(head, 0.5)) and not _inside(pose.points[_SHOULDERS], head).all())


def support(fit: Fit, box: np.ndarray) -> float:
    """How well the picture bears the joints out, and how much of the box they span. Up to 1.2."""
    seen = fit.pose.visibility >= VISIBLE
    joints = _NOSE_AND_LIMBS[seen[_NOSE_AND_LIMBS]]
    if not len(joints):
        return 0.0
    span = np.hypot(*np.ptp(fit.pose.points[seen, :2], axis=0)) / np.hypot(*(box[2:] - box[:2]))
    return float(fit.heat[joints].mean() + 0.25 * min(span, 0.8))


def is_believed(fit: Fit, row: Row, head: np.ndarray | None, is_followed: bool = False) -> bool:
    """A skeleton that sits on a known head needs less support than one that was found without."""
    if not has_mesh(row) and not _shown(fit)[_SHOULDERS].any():
        return False
    least = _LEAST_WITH_HEAD
    if head is None:
        is_close = areas(row.figure.box) > _CLOSE_UP * row.frame.width * row.frame.height
        least = _LEAST_IN_CLOSE_UP if is_close else _LEAST_FROM_AFAR
    return support(fit, row.figure.box) >= least - _FOLLOWED_SLACK * is_followed


def seen_pose(fit: Fit, row: Row, cover: np.ndarray | None) -> Pose:
    """The pose, in which only the joints that show are visible."""
    pose, shown = fit.pose, _shown(fit)
    shown[_FACE] &= has_mesh(row)  # on the back of a head, even the heat maps show a nose and eyes
    if cover is not None:
        shown &= ~_inside(pose.points, cover)
    left, right = pose.points[_EARS]
    if abs(aside := (left - right)[2]) > _TURNED_ASIDE * np.linalg.norm(left - right):
        shown[_LEFT_OF_HEAD if aside > 0 else _RIGHT_OF_HEAD] = False
    visibility = _visibility(fit)
    # `dataclasses.replace` would read the silhouette, and so compute it.
    return Pose(**{**vars(pose), "visibility": np.where(shown, visibility, HIDDEN * visibility)})


def _visibility(fit: Fit) -> np.ndarray:
    """With the elbows out of the picture, the network takes hands at the face to be out of it too."""
    visibility = fit.pose.visibility.copy()
    visibility[_HANDS] = np.where(fit.heat >= _CLEAR_HAND, fit.unhidden, visibility)[_HANDS]
    return visibility


def _shown(fit: Fit) -> np.ndarray:
    return np.asarray((_visibility(fit) >= VISIBLE) & (fit.heat >= _LEAST_HEAT))


def _inside(points: np.ndarray, box: np.ndarray) -> np.ndarray:
    return np.asarray(((points[..., :2] >= box[:2]) & (points[..., :2] <= box[2:])).all(-1))
