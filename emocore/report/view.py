"""All that the viewer shows of a run, gathered from its records in one pass."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from emocore.analysis.people import People
from emocore.core.measures import Measure, column_of, values_of
from emocore.drawing.overlay import applying_labels, labels_of
from emocore.drawing.tags import colours
from emocore.labels import GROUP_LABELS
from emocore.media.facts import Media
from emocore.report.moments import Timed, is_flagged, moment, thinned_sketches
from emocore.report.pictures import Pictures
from emocore.report.timeline import Timeline
from emocore.results.record import COCO_BONES, Failure, Record, Result

MeasureKey = tuple[str | None, str]  # the modality, if one measured it, and the name
_MOMENT_CHARACTERS = 12_000_000  # for all videos together
_THINNERS: dict[str, Callable[[Timed], Timed]] = {
    "moments": lambda timed: timed[::2],
    "glimpses": lambda timed: timed[::2],
    "sketches": thinned_sketches,
}


class View:
    """A measure that `declared` lacks under its column is shown without a meaning, unit or range.

    `media` is by source. `people` is the table that named the records, if any.
    """

    def __init__(
        self, declared: Mapping[str, Measure] = {}, media: Mapping[str, Media] = {}, people: People | None = None
    ) -> None:
        self._declared, self._media, self._people = declared, media, people
        self._measures: dict[MeasureKey, None] = {}
        self._photos: list[dict[str, Any]] = []
        self._videos: list[dict[str, Any]] = []
        self._failures: list[dict[str, str]] = []
        self._timeline: Timeline | None = None
        self._labels: dict[str, None] = {}
        self._has_anomalies = False  # flagged or not
        self._votes: dict[str, bool] = {}  # whether each modality does, as far as its readings tell

    def add(self, record: Record) -> None:
        if isinstance(record, Failure):
            self._failures.append({"source": record.source, "error": record.error})
            return
        self._labels |= dict.fromkeys(labels_of(record.people))
        self._measures |= {(owner, name): None for person in record.people for owner, name, _ in values_of(person)}
        for person in record.people:
            self._has_anomalies |= person.anomaly is not None
            for name, reading in person.modalities.items():
                self._votes[name] = self._votes.get(name, True) if reading.absent else bool(reading.emotion)
        if record.time_s is None:
            self._photos.append(_photo(record))
            return
        if not (self._timeline and self._timeline.is_continued_by(record)):
            self._end_video()
            names = self._people.names_of(record.source) if self._people else ()
            self._timeline = Timeline(record.source, self._media.get(record.source, Media()), self._declared, names)
        self._timeline.add(record)

    def so_far(self, pictures: Pictures | None = None) -> dict[str, Any]:
        """What `finish` would give now. Records may still be added."""
        return self._shown(
            _within_budget([*self._videos, *([self._timeline.so_far()] if self._timeline else [])]), pictures
        )

    def finish(self, pictures: Pictures | None = None) -> dict[str, Any]:
        self._end_video()
        return self._shown(self._videos, pictures)

    def _shown(self, videos: list[dict[str, Any]], pictures: Pictures | None) -> dict[str, Any]:
        if pictures:
            pictures.add_to(self._photos, videos)
        sources = dict.fromkeys(one["source"] for one in (*videos, *self._photos))
        return look(self._labels, self._measures, self._declared) | {
            "is_compared": self._has_anomalies and sum(self._votes.values()) > 1,
            "photos": self._photos,
            "videos": videos,
            "failures": self._failures,
            "table": _table(self._people, sources) if self._people else {"notes": [], "rows": []},
        }

    def _end_video(self) -> None:
        if self._timeline:
            self._videos, self._timeline = _within_budget([*self._videos, self._timeline.finish()]), None


def look(labels: Iterable[str], measures: Iterable[MeasureKey], declared: Mapping[str, Measure]) -> dict[str, Any]:
    """What the viewer needs in order to draw any record."""

    def described(modality: str | None, name: str) -> dict[str, Any]:
        known = declared.get(column := column_of(modality, name))
        return (asdict(known) if known else {}) | {"modality": modality, "name": name, "column": column}

    names = list(labels)
    return {
        "labels": names,
        "colours": [(label, f"rgb{colour}") for label, colour in (colours(GROUP_LABELS) | colours(names)).items()],
        "bones": COCO_BONES,
        "measures": [described(*key) for key in measures],
    }


def _within_budget(videos: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Timelines keep their detail. Only the single frames are thinned, where they weigh most."""
    weights = {(at, key): _weight(video[key]) for at, video in enumerate(videos) for key in _THINNERS}
    while sum(weights.values()) > _MOMENT_CHARACTERS:
        at, key = heaviest = max(weights, key=weights.__getitem__)
        videos[at][key] = _THINNERS[key](videos[at][key])
        weights[heaviest] = _weight(videos[at][key])
    return videos


def _weight(timed: Timed) -> int:
    """Of the frames that may go: the first few always stay."""
    return sum(len(text) for _, text in timed[3:])


def _photo(result: Result) -> dict[str, Any]:
    people = [
        {"id": one.id, "name": one.name, "labels": applying_labels(one), "flagged": is_flagged(one) and one.anomaly}
        for one in result.people
    ]
    return result.model_dump(include={"source", "width", "height"}) | {"people": people, "moment": moment(result)}


def _table(people: People, sources: Iterable[str]) -> dict[str, Sequence[Any]]:
    """The user's table, so that the one that the page gives back loses no seat and no column of theirs."""
    rows = [
        {"file": source, "name": one.name, "id": one.id, "seat": one.seat}
        | {"notes": [one.row.cells[column] for column in people.note_columns]}
        for source in sources
        for one in people.entries_of(source)
    ]
    return {"notes": people.note_columns, "rows": rows}
