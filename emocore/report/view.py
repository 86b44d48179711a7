"""All that the viewer shows of a run, gathered from its records in one pass."""

import base64
import io
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from PIL import Image

from emocore.core.measures import Measure, column_of, values_of
from emocore.drawing.overlay import labels_of
from emocore.drawing.tags import colours
from emocore.errors import InputError
from emocore.media.photos import open_picture, upright_rgb
from emocore.report.timeline import Timeline, moment
from emocore.results.record import COCO_BONES, Failure, Record, Result

# From a photo's source, width and height, and the wanted long side, to a `data:` URL.
PictureFinder = Callable[[str, int, int, int], str | None]
_MOMENT_CHARACTERS = 8_000_000  # for all videos together


class View:
    def __init__(self, declared: Mapping[str, Measure] | None = None) -> None:
        """A measure that `declared` lacks under its column is shown without a meaning, unit or range."""
        self._declared = declared or {}
        self._measures: dict[tuple[str | None, str], None] = {}
        self._photos: list[dict[str, Any]] = []
        self._videos: list[dict[str, Any]] = []
        self._failures: list[dict[str, str]] = []
        self._timeline: Timeline | None = None
        self._labels: dict[str, None] = {}

    def add(self, record: Record) -> None:
        if isinstance(record, Failure):
            self._failures.append({"source": record.source, "error": record.error})
            return
        self._labels |= dict.fromkeys(labels_of(record.people))
        self._measures |= {(owner, name): None for person in record.people for owner, name, _ in values_of(person)}
        if record.time_s is None:
            self._photos.append(_photo(record))
            return
        if not (self._timeline and self._timeline.is_continued_by(record)):
            self._end_video()
            self._timeline = Timeline(record.source)
        self._timeline.add(record)

    def finish(self, find_picture: PictureFinder | None = None) -> dict[str, Any]:
        self._end_video()
        side = side_for(len(self._photos))
        for photo in self._photos:
            photo["picture"] = find_picture and find_picture(photo["source"], photo["width"], photo["height"], side)
        palette = colours(["positive", "neutral", "negative"]) | colours(self._labels)
        return {
            "labels": list(self._labels),
            "colours": [(label, f"rgb{colour}") for label, colour in palette.items()],
            "bones": COCO_BONES,
            "measures": [self._described(*key) for key in self._measures],
            "photos": self._photos,
            "videos": self._videos,
            "failures": self._failures,
        }

    def _described(self, modality: str | None, name: str) -> dict[str, Any]:
        declared = self._declared.get(column := column_of(modality, name))
        return (asdict(declared) if declared else {}) | {"modality": modality, "name": name, "column": column}

    def _end_video(self) -> None:
        if self._timeline is None:
            return
        self._videos.append(self._timeline.finish())
        self._timeline = None
        # Timelines keep their detail. Only the frames that can be opened are thinned, where they weigh most.
        weights = [_weight(video) for video in self._videos]
        while sum(weights) > _MOMENT_CHARACTERS:
            heaviest = weights.index(max(weights))
            self._videos[heaviest]["moments"] = self._videos[heaviest]["moments"][::2]
            weights[heaviest] = _weight(self._videos[heaviest])


def _weight(video: dict[str, Any]) -> int:
    """Of the moments that may go: the first always stays."""
    return sum(len(text) for _, text in video["moments"][1:])


def _photo(result: Result) -> dict[str, Any]:
    flagged = [
        {"id": person.id, "score": person.anomaly.score, "what": ", ".join(person.anomaly.modalities)}
        for person in result.people
        if person.anomaly and person.anomaly.flagged
    ]
    return result.model_dump(include={"source", "width", "height"}) | {
        "emotions": [person.emotion for person in result.people],
        "flagged": flagged,
        "moment": moment(result),
    }


def side_for(photos: int) -> int:
    """The more photos, the smaller each, so that a thousand still make a light page."""
    return 960 if photos <= 50 else 640 if photos <= 300 else 400


def thumbnail(path: Path, width: int, height: int, side: int) -> str | None:
    """A `data:` URL without the photo's metadata; None unless the file is a picture of the analysed size."""
    try:
        picture = open_picture(path, str(path)) if path.is_file() else None
        if picture is None:
            return None
        with picture:
            if sorted(picture.size) != sorted((width, height)):
                return None
            picture.draft(None, (side, side))  # a JPEG is then decoded at a fraction of its size
            small = Image.fromarray(upright_rgb(picture, str(path)))
    except (InputError, OSError):
        return None
    small.thumbnail((side, side))
    encoded = io.BytesIO()
    small.save(encoded, "JPEG", quality=75, optimize=True)
    return "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
