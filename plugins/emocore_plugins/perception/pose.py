"""The `pose` cue: BlazePose in each person's box, following its own landmarks through a video."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby, islice

import numpy as np
from pydantic import Field

from emocore.geometry import Region
from emocore.plugin import Absent, Batch, Held, Options, Pose, Provider, Resources, Row, TrackMemory
from emocore_plugins.perception.blazepose import Fit, PoseFitter
from emocore_plugins.perception.following import Lookahead, has_drifted
from emocore_plugins.perception.heads import blind_aims, face_cover, first_aims, with_drawn_face
from emocore_plugins.perception.pose_checks import SURE_SUPPORT, belongs_to, has_mesh, is_believed, seen_pose, support
from emocore_plugins.perception.resting import Resting

_FOLLOW_WITHIN_S = 0.5
_SEARCH_EVERY_S = 1.0  # in between, someone without a skeleton gets one aim at a time
_POSES_AHEAD = 8
_MOST_FITS = 3  # from one aim, each in the region that the last one asks for
_FAINT = 0.02  # a presence from which the next fit may still find the person

_Job = tuple[int, Region]  # a person, and where to look for them


class PoseOptions(Options):
    threshold: float = Field(default=0.5, gt=0, lt=1, description="How sure the network must be of a body.")
    least_size: float = Field(default=40, ge=0, description="Long side of the smallest box to look at, in pixels.")
    refresh_s: float = Field(default=0.1, ge=0, description="Time between measurements in video; 0 for every frame.")
    rest_s: float = Field(default=0.5, ge=0, description="How long a pose is kept for someone who does not move.")
    check: bool = Field(default=True, description="Leave out skeletons and joints that the picture does not bear out.")


@dataclass(frozen=True)
class _Aim:
    """Where to look for a person. It moves with their box."""

    region: Region
    box: np.ndarray
    steadiness: int = 0  # how many more measurements it is expected to serve; it changes no answer

    def region_for(self, row: Row) -> Region:
        left, top, right, bottom = (row.figure.box - self.box).tolist()
        return replace(self.region, x=self.region.x + (left + right) / 2, y=self.region.y + (top + bottom) / 2)

    def after(self, fit: Fit, row: Row) -> _Aim:
        if has_drifted(self.region_for(row), fit.next_region):
            return _Aim(fit.next_region, row.figure.box, self.steadiness // 2)
        return replace(self, steadiness=min(self.steadiness + 2, _POSES_AHEAD))


@dataclass
class _Memory:
    held: Held[Pose | Absent]
    aims: TrackMemory[_Aim]
    searched: TrackMemory[bool]
    resting: Resting

    def aim(self, row: Row, aim: _Aim) -> None:
        self.aims.put(row.figure.id, row.frame.time_s, aim)


@dataclass(frozen=True)
class _Person:
    """One row, and how its fits are judged."""

    row: Row
    options: PoseOptions

    @cached_property
    def cover(self) -> np.ndarray | None:
        return face_cover(self.row) if self.options.check and not has_mesh(self.row) else None

    @cached_property
    def shown(self) -> Row:
        """What the network gets to see."""
        if self.cover is None:
            return self.row
        return replace(self.row, frame=replace(self.row.frame, image=with_drawn_face(self.row.frame.image, self.cover)))

    @property
    def head(self) -> np.ndarray | None:
        """Where the head is known to be. A face that no mesh fits may be an ear or a hand."""
        face = self.row.figure.face
        return face.box if face and (has_mesh(self.row) or not self.options.check) else self.cover

    def aims(self) -> list[Region]:
        box, face = self.row.figure.box, self.row.figure.face
        aims = first_aims(box, face.box if face and self.cover is None else self.cover)
        return aims + blind_aims(box) if self.options.check and not has_mesh(self.row) else aims

    def is_own(self, fit: Fit) -> bool:
        return fit.presence >= self.options.threshold and belongs_to(fit.pose, self.row.figure.box, self.head)

    def accepts(self, fit: Fit, is_followed: bool = False) -> bool:
        return self.is_own(fit) and (not self.options.check or is_believed(fit, self.row, self.head, is_followed))

    def support(self, fit: Fit) -> float:
        return support(fit, self.row.figure.box)

    def pose(self, fit: Fit) -> Pose:
        return seen_pose(fit, self.row, self.cover) if self.options.check else fit.pose


class _Search:
    """For one person's skeleton: each aim is refined a few times, and the best supported fit wins."""

    def __init__(self, person: _Person, is_brief: bool) -> None:
        self._person, self._aims = person, person.aims()[: 1 if is_brief else None]
        self._most_fits = _MOST_FITS if person.options.check and not is_brief else 2
        self._fits = 0
        self.region: Region | None = self._aims.pop(0)  # None once it is over
        self.best: Fit | None = None

    def take(self, fit: Fit) -> None:
        person, is_checked = self._person, self._person.options.check
        self._fits += 1
        is_settled = self._fits > 1 or not is_checked
        if is_settled and person.accepts(fit):
            is_better = not (is_checked and self.best) or person.support(fit) > person.support(self.best)
            self.best = fit if is_better else self.best
        if is_checked and self.best and person.support(self.best) >= SURE_SUPPORT:
            self.region = None
        elif self._fits < self._most_fits and (fit.presence >= _FAINT if is_checked else person.is_own(fit)):
            self.region = fit.next_region
        else:
            is_done = self.best is not None and (has_mesh(person.row) or not is_checked)
            self._fits, self.region = 0, self._aims.pop(0) if self._aims and not is_done else None


class Poses(Provider):
    Options = PoseOptions
    options: PoseOptions
    needs = ("bodies",)
    gives = ("pose",)
    revision = 3
    former = {1: {"check": False, "rest_s": 0.0}, 2: {"rest_s": 0.0}}

    def __init__(self, options: PoseOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._fitter = PoseFitter(resources)

    def new_memory(self) -> _Memory:
        rest_s = self.options.rest_s if self.options.refresh_s else 0.0
        aims = TrackMemory[_Aim](_FOLLOW_WITHIN_S + rest_s)
        return _Memory(Held(self.options.refresh_s), aims, TrackMemory(_SEARCH_EVERY_S), Resting(rest_s))

    def provide(self, batch: Batch, memory: _Memory) -> dict[str, list[Pose | Absent]]:
        return {"pose": memory.held.values(batch.rows, lambda due: self._poses([batch.rows[at] for at in due], memory))}

    def _poses(self, due: Sequence[Row], memory: _Memory) -> list[Pose | Absent]:
        refusals = [self._refusal(row) for row in due]
        rows = [row for row, why in zip(due, refusals, strict=True) if not why]
        measured = iter(memory.resting.poses(rows, partial(self._measured, memory)))
        return [Absent(why) if why else next(measured) for why in refusals]

    def _measured(self, memory: _Memory, rows: Sequence[Row]) -> list[Pose | Absent]:
        people = [_Person(row, self.options) for row in rows]
        ahead = Lookahead(partial(self._fits, people), self.resources.is_batched)
        fits: dict[int, Fit] = {}
        # In video each measurement aims the next, so frames take turns. Photos all go at once.
        turns = [0 if one.row.frame.time_s is None else one.row.frame_position for one in people]
        for _, turn in groupby(range(len(people)), turns.__getitem__):
            indices = list(turn)
            fits |= _followed(people, indices, memory, ahead)
            fits |= self._found(people, [index for index in indices if index not in fits], memory)
        return [one.pose(fits[at]) if at in fits else Absent("no pose found") for at, one in enumerate(people)]

    def _found(self, people: Sequence[_Person], indices: list[int], memory: _Memory) -> dict[int, Fit]:
        searches = {}
        for at in indices:
            track = people[at].row.figure.id, people[at].row.frame.time_s
            is_brief = self.options.check and bool(memory.searched.get(*track))
            searches[at] = _Search(people[at], is_brief)
            if not is_brief:
                memory.searched.put(*track, True)
        while jobs := [(at, search.region) for at, search in searches.items() if search.region]:
            for (at, _), fit in zip(jobs, self._fits(people, jobs), strict=True):
                searches[at].take(fit)
        fits = {at: search.best for at, search in searches.items() if search.best}
        for at, fit in fits.items():
            memory.aim(people[at].row, _Aim(fit.next_region, people[at].row.figure.box))
        return fits

    def _refusal(self, row: Row) -> str | None:
        box, face = row.figure.box, row.figure.face
        if not row.figure.has_body:
            return "no body found"
        if face and row.frame.height - face.box[3] < 0.2 * (face.box[3] - face.box[1]):
            return "only the head is in the picture"
        return "person too small" if (box[2:] - box[:2]).max() < self.options.least_size else None

    def _fits(self, people: Sequence[_Person], jobs: list[_Job]) -> list[Fit]:
        return self._fitter.fit([people[at].shown for at, _ in jobs], [region for _, region in jobs])


def _followed(
    people: Sequence[_Person], indices: list[int], memory: _Memory, ahead: Lookahead[_Job, Fit]
) -> dict[int, Fit]:
    rows = [person.row for person in people]
    aims = {at: aim for at in indices if (aim := memory.aims.get(rows[at].figure.id, rows[at].frame.time_s))}

    def likely_after(job: _Job) -> list[_Job]:
        now, _ = job
        later = (at for at in range(now + 1, len(rows)) if rows[at].figure.id == rows[now].figure.id)
        return [(at, aims[now].region_for(rows[at])) for at in islice(later, aims[now].steadiness)]

    jobs = [(at, aim.region_for(rows[at])) for at, aim in aims.items()]
    answers = zip(aims, ahead.answers(jobs, likely_after), strict=True)
    fits = {at: fit for at, fit in answers if people[at].accepts(fit, is_followed=True)}
    for at, fit in fits.items():
        memory.aim(rows[at], aims[at].after(fit, rows[at]))
    return fits
