"""How closely two named people's measures move together, beside what chance gives."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product

import numpy as np

from emocore.analysis.correlation import peak_correlation
from emocore.analysis.figures import PLACES, Sighting
from emocore.analysis.intervals import WHOLE, Interval, Intervals, Placing
from emocore.analysis.people import People, people_in
from emocore.analysis.recordings import Recording, recordings
from emocore.core.measures import Measure
from emocore.cues import Absent
from emocore.errors import UsageError, unknown_name
from emocore.labels import DIMENSIONS
from emocore.results.record import Cells, Record

MAX_LAG_S = 5.0
_LEAST_STEP_S = 0.01
_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("name", "partner", "measure"), str),
    **dict.fromkeys(("both_s", "r_zero", "r_peak", "lag_s"), float),
    "leader": str,
    **dict.fromkeys(("max_lag_s", "surrogate_mean", "surrogate_95", "p"), float),
    **dict.fromkeys(("absent", "error"), str),
}


class Synchrony:
    """A row for each pair of named people and each of `wanted`, in each video or interval.

    `wanted` are columns, or the names of declared measures. The other arguments are those of `Summary`.
    """

    def __init__(
        self,
        records: Iterable[Record],
        wanted: Sequence[str],
        intervals: Intervals | None = None,
        measures: Mapping[str, Measure] = {},
        *,
        people: People | None = None,
        max_lag_s: float = MAX_LAG_S,
    ) -> None:
        self._wanted, self._max_lag_s = list(dict.fromkeys(_column(one, measures) for one in wanted)), max_lag_s
        self.placing = Placing(intervals, _COLUMNS)
        self.columns: dict[str, type] = {"source": str, **self.placing.columns, **_COLUMNS}
        self._rows: list[Cells] = []
        every, found, unpaired = list[Recording](), set(measures), list[str]()
        for recording in recordings(records):
            series = _Series(recording, self._wanted, people.names_of(recording.source) if people else [])
            every.append(recording)
            found |= series.found
            own = intervals.of(recording.source) if intervals else [WHOLE]
            pairs = list(combinations(series.names, 2)) if recording.is_video else []
            shared = {"source": recording.source, "error": recording.error}
            self._rows += [shared | self._cells(series, *case) for case in product(own, pairs, self._wanted)]
            if not pairs and (recording.is_video or recording.error):
                self._rows.append(shared | ({} if recording.error else {"absent": "fewer than two people have a name"}))
                unpaired.append(recording.source)
        if intervals and every:
            intervals.check_matches(every)
        if len(unpaired) == len(self._rows):
            raise UsageError("Synchrony is between two named people in a video. Name them with --people FILE.")
        if unknown := [column for column in self._wanted if column not in found]:
            raise unknown_name("measure", unknown[0], found)

    def rows(self) -> Iterator[Cells]:
        return iter(self._rows)

    def _cells(self, series: _Series, interval: Interval, pair: tuple[str, str], column: str) -> Cells:
        cells = self.placing.cells(interval) | {"name": pair[0], "partner": pair[1], "measure": column}
        one, other = (series.sampled(name, column, interval) for name in pair)
        step_s = series.step_s
        cells["both_s"] = round(float(np.isfinite(one + other).sum() * step_s), 3)
        peak = peak_correlation(one, other, round(min(self._max_lag_s / step_s, len(one))))
        if isinstance(peak, Absent):
            return cells | {"absent": peak.reason}
        figures = {"r_zero": peak.at_zero, "r_peak": peak.highest, "p": peak.p}
        figures |= {"surrogate_mean": peak.surrogates.mean(), "surrogate_95": np.quantile(peak.surrogates, 0.95)}
        cells |= {name: round(float(value), PLACES) for name, value in figures.items()}
        cells |= {"lag_s": round(peak.lag * step_s, 3), "max_lag_s": round(peak.max_lag * step_s, 3)}
        return cells | {"leader": pair[peak.lag < 0] if peak.lag else None}


class _Series:
    """The named people's values in one video, frame by frame."""

    def __init__(self, recording: Recording, columns: Collection[str], names: Sequence[str]) -> None:
        self.names, self.found = dict.fromkeys(names), set[str]()
        self._values: defaultdict[tuple[str, str], dict[int, float]] = defaultdict(dict)
        times = []
        for at, span in enumerate(recording.spans()):
            times.append((span.start_s, span.seconds))
            for who, person in people_in(span.result).items():
                if isinstance(who, str):
                    seen = Sighting.of(person)
                    numbers = seen.scores | seen.levels
                    self.names[who] = None
                    self.found.update(numbers)
                    for column in numbers.keys() & columns:
                        self._values[who, column][at] = numbers[column]
        self._starts_s, self._seconds = np.reshape(times, (-1, 2)).T
        self.step_s = max(float(np.median(self._seconds)), _LEAST_STEP_S) if times else 1.0

    def sampled(self, name: str, column: str, interval: Interval) -> np.ndarray:
        """On an even grid, since frames need not come evenly. NaN where there is no value."""
        values, known = np.full(len(self._starts_s), np.nan), self._values[name, column]
        values[list(known)] = list(known.values())
        first, last = np.searchsorted(self._starts_s, (interval.start_s, interval.end_s))
        if first == last:
            return np.zeros(0)
        ends_s = self._starts_s + self._seconds
        grid = np.arange(self._starts_s[first] + self.step_s / 2, min(ends_s[last - 1], interval.end_s), self.step_s)
        frames = np.searchsorted(self._starts_s, grid, "right") - 1
        return np.where(grid < ends_s[frames], values[frames], np.nan)


def _column(typed: str, measures: Mapping[str, Measure]) -> str:
    alike = [column for column, one in measures.items() if one.name == typed]
    if len(alike) > 1 and typed not in (*measures, *DIMENSIONS):
        raise UsageError(f"Several measures are called {typed}. Name one of {', '.join(alike)}.")
    return alike[0] if alike and typed not in (*measures, *DIMENSIONS) else typed
