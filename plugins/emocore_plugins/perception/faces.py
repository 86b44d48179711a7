"""The `faces` cue: detection on photos and key frames, and following by the mesh in between."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

import numpy as np
from pydantic import Field

from emocore.geometry import Region
from emocore.plugin import Batch, Face, Frame, Provider, Resources, tick
from emocore_plugins.perception.blazeface import Sighting
from emocore_plugins.perception.face_search import FaceSearch, Find, SearchOptions, best_first, placed, without_repeats
from emocore_plugins.perception.following import Lookahead, held
from emocore_plugins.shared.facemesh import Fit, mesh_region

_MOST_ZOOM_IN_VIDEO = 4
_FEW_TILES = 3  # across a picture
_QUICK_SEARCH_S = 0.1  # while no face is in view
_FRAMES_AHEAD = 16

_Meshes = Callable[[Sequence[Region]], list[Fit | None]]  # of one frame


class FaceOptions(SearchOptions):
    tile: int = Field(default=256, ge=128, description="Side of the smallest tile; it finds faces an eighth as tall.")
    hint: float = Field(default=0.03, ge=0, lt=1, description="Score that opens a smallest tile; 0 opens them all.")
    most_zoom: float = Field(default=12, ge=1, description="The picture's long side over the smallest tile, at most.")
    detect_every_s: float = Field(default=0.5, ge=0, description="Time between searches for new faces in video.")


@dataclass
class _Memory:
    finds: list[Find] = field(default_factory=list)
    turn: int = 0  # the way up of the last sound face
    regions: dict[int, Region] = field(default_factory=dict)  # where to fit each mesh next, by trail
    shot: int = -1
    cell: float = -1
    quick_cell: float = -1
    trails: Iterator[int] = field(default_factory=lambda: count(1))


class Faces(Provider):
    Options = FaceOptions
    options: FaceOptions
    needs = ("shot",)
    gives = ("faces",)
    per = "frame"
    quick = {"most_zoom": 2}  # a main person is seldom small, and the search for small faces takes most of the time
    thorough = {"detect_every_s": 0.0, "hint": 0.0, "every_way": True, "check": False}
    revision = 2
    former = {1: {"check": False}}

    def __init__(self, options: FaceOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._search = FaceSearch(options, resources)

    def new_memory(self) -> _Memory:
        return _Memory()

    def provide(self, batch: Batch, memory: _Memory) -> dict[str, list[list[Face]]]:
        frames, positions = batch.frames, range(len(batch.frames))
        ahead: Lookahead[tuple[int, Region], Fit | None] = Lookahead(
            lambda jobs: self._search.fitter.fit([(frames[at].image, region) for at, region in jobs]),
            self.resources.is_batched,
        )

        def meshes(now: int, regions: Sequence[Region]) -> list[Fit | None]:
            soon = positions[now : now + _FRAMES_AHEAD]
            return ahead.answers([(now, one) for one in regions], lambda job: [(at, job[1]) for at in soon])

        def faces(now: int) -> list[Face]:
            return self._faces(frames[now], batch.cues["shot"][now], memory, partial(meshes, now))

        # A search is many small calls in turn, so photos side by side fill the cores better than its tiles do.
        side_by_side = not self.resources.is_batched and all(frame.time_s is None for frame in frames)
        return {"faces": self.resources.spread(faces, positions) if side_by_side else list(map(faces, positions))}

    def _faces(self, frame: Frame, shot: int, memory: _Memory, meshes: _Meshes) -> list[Face]:
        if frame.is_face_crop:
            fit = self._search.fitter.fit_cut_face(frame.image)
            return [Face(np.array([0.0, 0.0, frame.width, frame.height]), 1.0, fit.mesh if fit else None, trail=1)]
        if frame.boxes is not None and not len(frame.boxes):
            return []
        finds = self._in_photo(frame.image) if frame.time_s is None else self._in_video(frame, shot, memory, meshes)
        return [find.face for find in finds]

    def _in_photo(self, image: np.ndarray) -> list[Find]:
        longest = max(image.shape[:2])
        tile = max(self.options.tile, longest / self.options.most_zoom)
        hint = self.options.hint * (longest > _FEW_TILES * tile)  # a small photo has too few tiles to risk a face
        found = self._search.at_turn(image, [], tile, hint, 0)
        if not any(find.is_sound for find in found):
            found += self._search.cut_out(image)
        found += self._search.at_other_turns(image, [], found, tile, self.options.hint, 0)
        return without_repeats(best_first(found))

    def _in_video(self, frame: Frame, shot: int, memory: _Memory, meshes: _Meshes) -> list[Find]:
        image, time_s, longest = frame.image, frame.time_s or 0.0, max(frame.width, frame.height)
        is_new_shot, hint = shot != memory.shot, self.options.hint
        followed = [] if is_new_shot else self._followed(image, memory, meshes)
        cell, quick_cell = tick(time_s, self.options.detect_every_s), tick(time_s, _QUICK_SEARCH_S)
        if cell != memory.cell:  # a head may have turned away
            followed = self._search.steady(image, followed, memory.turn)
        known, found = [find.face for find in followed], []
        if cell != memory.cell or is_new_shot:
            tile = max(1.25 * self.options.tile, longest / min(self.options.most_zoom, _MOST_ZOOM_IN_VIDEO))
            found = self._search.at_turn(image, known, tile, hint, memory.turn)
            if is_new_shot or self.options.every_way:
                found += self._search.at_other_turns(image, known, found, tile, hint, memory.turn)
            elif not known:  # the camera may have been turned, but much footage just has no face in it
                found += self._search.at_other_turns(image, known, found, longest, hint, memory.turn)
        elif not known and quick_cell != memory.quick_cell:
            found = self._search.at_turn(image, known, longest, hint, memory.turn)
        finds = without_repeats(followed + best_first(found))
        memory.finds = [find if find.face.trail else _on_trail(find, next(memory.trails)) for find in finds]
        memory.regions = {
            face.trail: held(memory.regions.get(face.trail), mesh_region(face.mesh))
            for face in (find.face for find in memory.finds)
            if face.mesh is not None
        }
        memory.turn = next((find.turn for find in finds if find.is_sound), memory.turn)
        memory.shot, memory.cell, memory.quick_cell = shot, cell, quick_cell
        return memory.finds

    def _followed(self, image: np.ndarray, memory: _Memory, meshes: _Meshes) -> list[Find]:
        fits = iter(meshes(list(memory.regions.values())))
        finds, lost = [], []
        for before in memory.finds:
            fit = None if before.face.mesh is None else next(fits)
            find = placed(image, Sighting(before.face.box, before.face.score, before.roll), fit)
            if find.face.mesh is None:
                lost.append(before)
            else:
                finds.append(_on_trail(find, before.face.trail))
        looks, _ = self._search.second_look(image, lost, self.options.threshold)
        trails = [before.face.trail for before, look in zip(lost, looks, strict=True) if look]
        refound = self._search.fitted(image, [look for look in looks if look])
        return without_repeats(finds + list(map(_on_trail, refound, trails, strict=True)))


def _on_trail(find: Find, trail: int) -> Find:
    return replace(find, face=replace(find.face, trail=trail))
