"""What a page shows of the inputs themselves: small copies of photos, each track's face, and stills of videos."""

import base64
import io
import json
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PIL import Image
from tqdm import tqdm

from emocore.analysis.episodes import ANOMALY, GAP
from emocore.errors import InputError
from emocore.geometry import pixel_slices
from emocore.media.inputs import Input
from emocore.media.photos import open_picture, upright_rgb

_FACE_SIDE, _STILL_SIDE = 112, 560
_FACE_MARGIN = 1.5
_MOST_FACES = 60  # of a video, from those longest in view
_MOST_STILLS, _MOST_STILLS_IN_ALL = 160, 640


class Pictures:
    """Fills in a view's pictures. `find` gives a source's file, if it is at hand. Each frame is decoded only once."""

    def __init__(self, find: Callable[[str], Input | None], progress: bool = False) -> None:
        self._find, self._progress = find, progress
        self._made: dict[tuple[str, float, int | None], str | None] = {}  # by source, time, and a face's id
        self.missing: list[str] = []

    def add_to(self, photos: Sequence[dict[str, Any]], videos: Sequence[dict[str, Any]]) -> None:
        side, most_stills = side_for(len(photos)), min(_MOST_STILLS_IN_ALL // max(len(videos), 1), _MOST_STILLS)
        hidden = None if self._progress else True
        for part in tqdm([*photos, *videos], "Adding pictures", unit=" files", disable=hidden, leave=False, delay=1):
            entry = self._find(part["source"])
            if "lanes" in part:
                is_shown = entry is not None and self._illustrate(part, entry, most_stills)
            else:
                part["picture"] = entry and _thumbnail(entry, part["width"], part["height"], side)
                is_shown = bool(part["picture"])
            if not is_shown:
                self.missing.append(part["source"])
                part["note"] = "The file was not found, or is not the one that was analysed."

    def _illustrate(self, video: dict[str, Any], entry: Input, most_stills: int) -> bool:
        from emocore.media.seeking import pictures_at, plays_in_browsers  # a page of photos need not load FFmpeg

        source, first = video["source"], json.loads(video["moments"][0][1])
        lanes = sorted(video["lanes"], key=lambda lane: -lane["seen_s"])
        tracks = [track for lane in lanes for track in lane["tracks"]][:_MOST_FACES]
        stills = [first["time_s"]] if plays_in_browsers(entry) else _still_times(video, most_stills)
        wanted: defaultdict[float, list[dict[str, Any] | None]] = defaultdict(list)
        for time_s, track in [*((one, None) for one in stills), *((one["time_s"], one) for one in tracks)]:
            if (key := (source, time_s, track["id"] if track else None)) not in self._made:
                self._made[key] = None
                wanted[time_s].append(track)
        for time_s, image in pictures_at(entry, wanted):
            if time_s == first["time_s"] and image.shape[:2] != (first["height"], first["width"]):
                return False
            for track in wanted[time_s]:
                made = _data_url(_head(image, track), _FACE_SIDE) if track else _data_url(image, _STILL_SIDE)
                self._made[source, time_s, track["id"] if track else None] = made
        for track in tracks:
            track["picture"] = self._made[source, track["time_s"], track["id"]]
        video["stills"] = [(time_s, url) for time_s in stills if (url := self._made[source, time_s, None])]
        return bool(video["stills"])


def _still_times(video: dict[str, Any], most: int) -> list[float]:
    """Evenly spread, then at the listed anomalies and gaps. The step is a power of two, so that they stay put."""
    step_s = 2.0 ** math.ceil(math.log2(max(video["duration_s"] or 0, video["edges"][-1], 1e-3) / max(most, 1)))
    spread = {time_s // step_s: time_s for time_s, _ in reversed(video["moments"])}
    frames = [one["frame"] for tier in (ANOMALY, GAP) for one in video["episodes"][tier]["listed"] if one["frame"]]
    return sorted({*spread.values(), *(json.loads(frame)["time_s"] for frame in frames[: most // 2])})


def _head(image: np.ndarray, track: dict[str, Any]) -> np.ndarray:
    """Around the face; of someone who never showed one, their whole box."""
    box = np.array(track["box"])
    if track["is_face"]:
        centre, half = (box[:2] + box[2:]) / 2, _FACE_MARGIN * (box[2:] - box[:2]).max() / 2
        box = np.concatenate([centre - half, centre + half])
    return image[pixel_slices(box, image.shape[1], image.shape[0])]


def side_for(photos: int) -> int:
    """The more photos, the smaller each, so that a thousand still make a light page."""
    return 960 if photos <= 50 else 640 if photos <= 300 else 400


def _thumbnail(entry: Input, width: int, height: int, side: int) -> str | None:
    """None unless the file is a picture of the analysed size."""
    try:
        picture = open_picture(entry.path, entry.source)
        if picture is None:
            return None
        with picture:
            if sorted(picture.size) != sorted((width, height)):
                return None
            picture.draft(None, (side, side))  # a JPEG is then decoded at a fraction of its size
            return _data_url(upright_rgb(picture, entry.source), side)
    except InputError, OSError:
        return None


def _data_url(image: np.ndarray, side: int) -> str:
    """A JPEG, without the file's metadata."""
    small, encoded = Image.fromarray(image), io.BytesIO()
    small.thumbnail((side, side))
    small.save(encoded, "JPEG", quality=75, optimize=True)
    return "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
