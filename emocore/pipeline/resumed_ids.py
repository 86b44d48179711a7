"""Keeping people's ids across the break in a resumed video."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from emocore.core.batch import Batch
from emocore.core.components import Provider
from emocore.cues import Figure
from emocore.geometry import ious
from emocore.media.frames import Frame
from emocore.media.inputs import Break
from emocore.pipeline.assembly import PEOPLE, Assembly

_SAME_PERSON = 0.5
_GLIMPSE_S, _GONE_S = 6.5, 1.5  # it ends with a while without them, or whoever comes next would seem to be them
_MOST_GONE, _RETURN_S = 64, 3600.0  # whom the bundled tracker knows again

Written = tuple[float, int, list[tuple[int, Sequence[float]]]]  # a frame's time and index, and its ids and boxes


class Glimpses:
    """The last seconds in which each face showed. Looks are never stored, so a resumed run must see them again."""

    def __init__(self) -> None:
        self._frames: dict[int, deque[Written]] = {}  # whoever was seen last comes last
        self._seen_s: dict[int, float] = {}  # of those whose glimpse goes on

    def note(self, frame: Written, faces: Sequence[int]) -> None:
        lately = {person: seen_s for person, seen_s in self._seen_s.items() if frame[0] - seen_s <= _GONE_S}
        self._seen_s = lately | dict.fromkeys(faces, frame[0])
        for person in self._seen_s:
            self._frames[person] = frames = self._frames.pop(person, deque())
            frames.append(frame)
            while frames[0][0] < frame[0] - _GLIMPSE_S:
                frames.popleft()
        for person in list(self._frames)[: -_MOST_GONE - len(self._seen_s)]:
            del self._frames[person]

    def of_those_gone(self, replay_from_s: float, break_s: float) -> list[Written]:
        """The frames to replay before the last stretch."""
        recent = (frames for frames in self._frames.values() if frames[-1][0] >= break_s - _RETURN_S)
        return [frame for frames in recent for frame in frames if frame[0] < replay_from_s]


def with_earlier_ids(assembly: Assembly, earlier: Break) -> Assembly:
    """For one session. The ids change at their source, so that every explanation and drawing has the right ones."""
    providers = assembly.providers.items()
    return replace(assembly, providers={n: _EarlierIds(p, earlier) if PEOPLE in p.gives else p for n, p in providers})


class _EarlierIds(Provider):
    """Pairs the tracker's new ids with the written ones, on the frames that both runs saw. Others get unused ids."""

    per = "frame"

    def __init__(self, tracker: Provider, earlier: Break) -> None:
        super().__init__(tracker.options, tracker.resources)
        self.gives = tracker.gives
        self._tracker, self._earlier = tracker, earlier
        self._ids: dict[int, int] = {}
        self._unused = count(earlier.next_id)

    def new_memory(self) -> Any:
        return self._tracker.new_memory()

    def provide(self, batch: Batch, memory: Any) -> Mapping[str, Sequence[Any]]:
        cues = self._tracker.provide(batch, memory)
        return {**cues, PEOPLE: [self._renumbered(*pair) for pair in zip(batch.frames, cues[PEOPLE], strict=True)]}

    def _renumbered(self, frame: Frame, figures: Sequence[Figure]) -> list[Figure]:
        if frame.index <= self._earlier.frame:
            self._pair(figures, self._earlier.people.get(frame.index, ()))
        else:
            self._ids |= {figure.id: next(self._unused) for figure in figures if figure.id not in self._ids}
        # An id that is still unpaired is never written; the minus keeps it apart from those that were.
        renumbered = [replace(figure, id=self._ids.get(figure.id, -figure.id)) for figure in figures]
        return renumbered if frame.boxes is not None else sorted(renumbered, key=lambda figure: figure.id)

    def _pair(self, figures: Sequence[Figure], written: Sequence[tuple[int, Sequence[float]]]) -> None:
        if not figures or not written:
            return
        overlaps = ious(np.array([figure.box for figure in figures]), np.array([box for _, box in written]))
        while overlaps.max() > _SAME_PERSON:
            found, known = divmod(int(overlaps.argmax()), len(written))
            overlaps[found] = overlaps[:, known] = 0
            new, old = figures[found].id, written[known][0]
            if self._ids.get(new) != old:  # the pairing nearest to the break counts
                self._ids = {key: value for key, value in self._ids.items() if value != old} | {new: old}
