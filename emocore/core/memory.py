"""Per-stream state for providers and explainers. All of it runs on media time, so a file always gives one answer."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence

from emocore.core.batch import Row
from emocore.media.frames import tick


class TrackMemory[T]:
    """A value per track, forgotten `keep_s` after it was last put. Photos (time None) leave no trace."""

    def __init__(self, keep_s: float = 2.0) -> None:
        self._keep_s = keep_s
        self._values: OrderedDict[Hashable, tuple[float, T]] = OrderedDict()

    def get(self, track: Hashable, time_s: float | None) -> T | None:
        """The value last put for this track, or None if it is too old."""
        if time_s is None or track not in self._values:
            return None
        put_s, value = self._values[track]
        return value if time_s - put_s <= self._keep_s else None

    def put(self, track: Hashable, time_s: float | None, value: T) -> None:
        if time_s is None:
            return
        self._values[track] = (time_s, value)
        self._values.move_to_end(track)
        while time_s - next(iter(self._values.values()))[0] > self._keep_s:
            self._values.popitem(last=False)


class Held[T]:
    """Computes a slow row cue once per track and cell of a time grid, and repeats it in between."""

    def __init__(self, period_s: float) -> None:
        self._period_s = period_s
        self._cells: TrackMemory[tuple[float, list[T]]] = TrackMemory(period_s)

    def values(self, rows: Sequence[Row], compute: Callable[[list[int]], Sequence[T]]) -> list[T]:
        """A value for each row. `compute` is called once, with the indices of the rows that are due."""
        due: dict[int, list[T]] = {}
        slots = []
        for index, row in enumerate(rows):
            time_s = row.frame.time_s
            cell = tick(time_s or 0.0, self._period_s)
            held = self._cells.get(row.figure.id, time_s)
            if held is None or held[0] != cell:
                held = (cell, due.setdefault(index, []))
                self._cells.put(row.figure.id, time_s, held)
            slots.append(held[1])
        for slot, value in zip(due.values(), compute(list(due)) if due else (), strict=True):
            slot.append(value)
        return [slot[0] for slot in slots]
