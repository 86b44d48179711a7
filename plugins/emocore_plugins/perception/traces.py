"""What is known of one id, and whether someone in a new frame can be that person.

The limits on a look's difference lie between what one person shows and what two do: an unchanged sitter is within 0.3
of an earlier self, strangers in one room are 0.6 apart, and strangers in the same shirt and studio seldom under 0.4.
"""

import math
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from emocore.geometry import areas, grown, pixel_slices
from emocore.plugin import Figure, Frame
from emocore_plugins.perception.looks import OTHER_BOX, TILE, Look, box_look, head_look

COAST_S = 1.0  # beyond this, a straight line no longer says where a hidden person is
_SAME_PLACE, _SAME_SEAT, _MOVED = 0.3, 0.5, 0.7  # IoU
_MOST_SPEED = 1.0  # heights a second
_OTHER_CLOTHES, _SAME_CLOTHES = 24, 40  # mean differences, out of 255, that raise doubt and that rule out a match
_YOUNG_S = 2.0

_SAME_ANYWHERE, _SAME_HEAD, _EXPECTED_HEAD, _LIKELY_HEAD, _OTHER_HEAD = 0.3, 0.38, 0.46, 0.5, 0.6
_UNCHANGED_BOX, _SAME_BOX = 0.25, 0.3
_CHANGE_PER_S, _AT_ONCE_S = 1.0, 0.15  # of a look, beyond a gap that the limits allow for
_SLACK = 0.25  # for a walker, a head that turns, and a face too small or too cut for a steady mesh
_SETTLED_S = 0.5
_MOST_TURN_PER_S = 2.0  # radians
_TURNS = (0.25, 0.5)  # from what two heads' shapes make alone, to a wide one
_SHARP = 32  # pixels
_NEW_VIEW, _MOST_VIEWS, _VIEW_EVERY_S = 0.2, 12, 0.25


@dataclass(frozen=True)
class Appearance:
    """One figure in one frame."""

    figure: Figure
    frame: Frame
    box: np.ndarray  # the one that is tracked
    is_alone: bool  # no other box covers much of it
    clothes: np.ndarray | None
    patch: Look
    head: Look | None

    @classmethod
    def of(cls, figure: Figure, frame: Frame, box: np.ndarray, is_alone: bool) -> Appearance:
        mesh = figure.face.mesh if figure.face else None
        clothes = _clothes(frame, box) if figure.has_body else None
        head = None if mesh is None else head_look(frame.image, mesh)
        return cls(figure, frame, box, is_alone, clothes, box_look(frame.image, box), head)

    @property
    def framing(self) -> np.ndarray:
        return grown(self.figure.face.box, 0.5) if self.figure.face else self.box

    @property
    def is_at_side(self) -> bool:
        """Whether the side of the picture cuts their face."""
        face = self.figure.face
        return face is not None and min(face.box[0], self.frame.width - face.box[2]) < 1

    @property
    def is_sharp(self) -> bool:
        return self.figure.face is not None and self.figure.face.box[3] - self.figure.face.box[1] >= _SHARP


@dataclass
class _View:
    head: Look
    patch: Look
    framing: np.ndarray


@dataclass
class Trace:
    box: np.ndarray
    patch: Look
    place: np.ndarray  # a box that the person has stayed near since `placed_s`
    born_s: float
    seen_s: float
    placed_s: float
    walked_s: float = -math.inf
    clothes: np.ndarray | None = None
    crowded_s: float = -math.inf
    is_leaving: bool = False  # last seen at the side of the picture, where the next to come is someone else
    has_walked_out: bool = False  # their face was last seen going over the side, after a stay elsewhere
    is_cut_off: bool = False  # by a cut, or by someone else in their place: from then on only their look counts
    latest: _View | None = None
    latest_s: float = -math.inf
    turned_away_s: float = math.inf  # since when they are seen without a mesh
    views: list[_View] = field(default_factory=list)  # unlike each other; the one that was of use longest ago first
    viewed_s: float = -math.inf

    @classmethod
    def begun(cls, one: Appearance, time_s: float) -> Trace:
        return cls(one.box, one.patch, one.box, time_s, time_s, time_s, clothes=one.clothes)

    def note(self, one: Appearance, time_s: float) -> None:
        if overlap(self.place, one.box) < _SAME_PLACE:
            self.place, self.placed_s = one.box, time_s
            self.walked_s = self.walked_s if self.is_cut_off else time_s
        self.box, self.patch, self.seen_s = one.box, one.patch, time_s
        self.crowded_s, self.is_cut_off = self.crowded_s if one.is_alone else time_s, False
        left, top, right, bottom = one.figure.box.tolist()
        self.is_leaving = min(left, one.frame.width - right) < 0.05 * (bottom - top)
        if one.frame.is_damaged:
            return
        if one.clothes is not None and one.is_alone:
            self.clothes = one.clothes if self.clothes is None else self.clothes + 0.2 * (one.clothes - self.clothes)
        if one.head is None:
            self.turned_away_s = min(self.turned_away_s, time_s)
            return
        self.latest, self.latest_s, self.turned_away_s = _View(one.head, one.patch, one.framing), time_s, math.inf
        self.has_walked_out = one.is_at_side and any(overlap(view.framing, one.framing) < _MOVED for view in self.views)
        if time_s - self.viewed_s >= _VIEW_EVERY_S:
            self._keep(self.latest)
            self.viewed_s = time_s

    def _keep(self, new: _View) -> None:
        for at, view in reversed(list(enumerate(self.views))):
            if overlap(view.framing, new.framing) > _SAME_SEAT and view.head.difference(new.head) < _NEW_VIEW:
                self.views.append(self.views.pop(at))
                return
        self.views = [*self.views[1 - _MOST_VIEWS :], new]

    def rescale(self, across: float, down: float) -> None:
        """To a picture of another size."""
        factors = np.array([across, down, across, down])
        self.box, self.place = self.box * factors, self.place * factors
        self.views = [replace(view, framing=view.framing * factors) for view in self.views]
        self.latest = self.latest and replace(self.latest, framing=self.latest.framing * factors)

    def is_young(self, time_s: float) -> bool:
        return time_s - self.born_s < _YOUNG_S

    def is_doubtful(self, one: Appearance, time_s: float) -> bool:
        unlike = self._unlikeness(one.clothes)
        return unlike is not None and (unlike > _OTHER_CLOTHES or self.is_young(time_s))

    def strangeness(self, one: Appearance, time_s: float, lost_s: float) -> float:
        """Below 1 if, by place, motion and clothes, a newly found person could be this one."""
        box, gap_s, height = one.box, time_s - self.seen_s, self.box[3] - self.box[1]
        unlike = self._unlikeness(one.clothes)
        if unlike is not None and unlike > _SAME_CLOTHES:
            return math.inf
        shared = overlap(self.box, box)
        if shared > _SAME_PLACE and self.seen_s - self.placed_s >= min(gap_s, lost_s):
            return math.hypot(1 - shared, 2 * (unlike or 0) / _SAME_CLOTHES) / 2
        if (
            unlike is None
            or gap_s > (COAST_S if self.is_leaving else lost_s)
            or not 0.7 < (box[3] - box[1]) / height < 1.4
        ):
            return math.inf
        distance = math.dist((box[:2] + box[2:]) / 2, (self.box[:2] + self.box[2:]) / 2)
        return math.hypot(distance / height / (0.5 + _MOST_SPEED * gap_s), unlike / _SAME_CLOTHES)

    def rules_out(self, one: Appearance, time_s: float, previous_s: float) -> bool:
        """Whether someone who is where this person should be looks like somebody else."""
        is_unbroken, is_walking = self.seen_s >= previous_s, time_s - self.walked_s < COAST_S
        # A mesh can slip, above all on a walker's profile, so the box must have changed too.
        usual = OTHER_BOX if is_walking and one.figure.has_body else _UNCHANGED_BOX
        if one.frame.is_damaged or (is_unbroken and one.patch.difference(self.patch) < usual):
            return False
        has_head = one.is_sharp or not one.figure.has_body  # from far off, clothes say more than a face
        # Whoever has faced away for long may turn back in any pose and light.
        if has_head and one.head and self.latest and time_s - self.turned_away_s <= COAST_S:
            gap_s = time_s - self.latest_s
            limit = min(_SAME_HEAD + _change_in(gap_s), _OTHER_HEAD if is_unbroken else _LIKELY_HEAD)
            turn = min(self.latest.head.turn_to(one.head), _MOST_TURN_PER_S * gap_s) if is_unbroken else 0.0
            is_unsteady = is_walking or not one.is_sharp or (is_unbroken and self.has_walked_out and one.is_at_side)
            limit += _SLACK * (1.0 if is_unsteady else float(np.interp(turn, _TURNS, (0, 1))))
            heads = [view.head for view in (self.latest, *self.views)]
            return one.head.nearest(heads) > limit and not one.head.is_partly(heads[0])
        # Among passers-by a box changes all the time, so only that of someone who sits apart tells anything.
        is_settled = is_unbroken and not is_walking and self.seen_s - max(self.crowded_s, self.placed_s) >= _SETTLED_S
        is_apart = one.is_alone and float(areas(one.box)) > TILE * one.frame.width * one.frame.height
        return (not one.figure.has_body or (is_settled and is_apart)) and self._has_other_box(one, time_s)

    def _has_other_box(self, one: Appearance, time_s: float) -> bool:
        limit = OTHER_BOX + min(_change_in(time_s - self.seen_s), _SLACK)
        patches = one.patch, box_look(one.frame.image, self.box)  # a detector may just have drawn the box anew
        return self.patch.nearest(patches) > limit and not any(map(self.patch.is_partly, patches))

    def doubt_of_return(self, one: Appearance, time_s: float, previous_s: float, may_have_moved: bool) -> float:
        """Below 1 if their look alone shows this to be the same person."""
        is_unbroken = self.seen_s >= previous_s
        change = _change_in(time_s - self.seen_s) * is_unbroken
        doubt = math.inf
        if one.head and self.latest:
            framing = one.framing
            if (
                is_unbroken
                and overlap(self.latest.framing, framing) > _SAME_SEAT
                and one.head.is_partly(self.latest.head)
            ):
                doubt = 0.99  # something has come before them; any better claim goes first
            for view in (self.latest, *self.views):
                if overlap(view.framing, framing) > _SAME_PLACE:
                    # A head that is only likely the same needs the same clothes and background too.
                    is_backed = view.patch.difference(one.patch) < _SAME_BOX
                    # Whoever walked out is expected back, and in another pose.
                    usual = _EXPECTED_HEAD if self.has_walked_out and one.is_sharp else _SAME_HEAD
                    limit = _LIKELY_HEAD if is_backed else min(usual + change, _LIKELY_HEAD)
                    doubt = min(doubt, view.head.difference(one.head) / limit)
                elif may_have_moved and one.is_sharp:
                    doubt = min(doubt, view.head.difference(one.head) / _SAME_ANYWHERE)
            if one.is_sharp and self.turned_away_s == math.inf:
                return doubt
        if overlap(self.box, one.box) > _SAME_SEAT:
            difference = self.patch.nearest([one.patch, box_look(one.frame.image, self.box)])
            doubt = min(doubt, difference / (_SAME_BOX + min(change, 0.1)))
        return doubt

    def _unlikeness(self, clothes: np.ndarray | None) -> float | None:
        return None if clothes is None or self.clothes is None else float(np.abs(clothes - self.clothes).mean())


def _change_in(gap_s: float) -> float:
    return _CHANGE_PER_S * max(gap_s - _AT_ONCE_S, 0.0)


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """The IoU of two boxes, in a tenth of the time that arrays take."""
    (left, top, right, bottom), (x1, y1, x2, y2) = first[:4].tolist(), second[:4].tolist()
    shared = max(min(right, x2) - max(left, x1), 0) * max(min(bottom, y2) - max(top, y1), 0)
    return float(shared / max((right - left) * (bottom - top) + (x2 - x1) * (y2 - y1) - shared, 1e-9))


def _clothes(frame: Frame, box: np.ndarray) -> np.ndarray:
    """Mean colours of four bands down the middle of the box, below the head."""
    left, top, right, bottom = box.tolist()
    width, height = right - left, bottom - top
    middle = np.array([left + 0.3 * width, top + 0.2 * height, right - 0.3 * width, top + 0.8 * height])
    sampled = cv2.resize(frame.image[pixel_slices(middle, frame.width, frame.height)], (8, 16))
    return cv2.resize(sampled, (1, 4), interpolation=cv2.INTER_AREA).astype(np.float32)
