"""ELAN annotation files: each person's episodes in a video, linked to that video."""

import logging
import mimetypes
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from itertools import takewhile
from pathlib import Path, PurePosixPath

from pympi import Eaf

from emocore.analysis.episodes import EMOTION, GAP, NOT_IN_VIEW, UNCLEAR, Episode, Episodes
from emocore.analysis.people import Who, title_of
from emocore.analysis.quality import Quality
from emocore.analysis.recordings import Recording
from emocore.analysis.tally import measured
from emocore.core.measures import Measure
from emocore.errors import InputError
from emocore.media.facts import Media, fingerprint
from emocore.media.inputs import is_address
from emocore.media.videos import Video
from emocore.outputs.table import printable

Annotation = tuple[float, float, str]  # from, to, and its text
logger = logging.getLogger(__name__)
_NOT_IN_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]')


class Tiers:
    """Those of one video.

    Args:
        recording: Its spans are taken at once.
        measures: What the run declared, by column. Each state and event that has any value gets a tier.
        names: Those who get tiers even if they were never seen.
    """

    def __init__(self, recording: Recording, measures: Mapping[str, Measure], names: Sequence[str] = ()) -> None:
        self.source = recording.source
        self._annotations: defaultdict[tuple[Who, str], list[Annotation]] = defaultdict(list)
        episodes, quality, told = Episodes(measures), Quality({}, names), set[str]()
        switched = {column: one.name for column, one in measures.items() if one.kind != "level"}
        first_s = end_s = None
        for span in recording.spans():
            self._keep(episodes.add(span))
            quality.add(span)
            first_s, end_s = span.start_s if first_s is None else first_s, span.end_s
            if not told >= switched.keys():
                told.update(column for person in span.result.people for column in measured(person))
        self._keep(episodes.finish())
        self._video = quality.finish()
        for who, person in self._video.people.items():
            if not person.ids and first_s is not None and end_s is not None:
                self._annotations[who, GAP].append((first_s, end_s, NOT_IN_VIEW))
        # An empty tier would say that nobody spoke, where it could not be told.
        self.untold = [column for column in switched if column not in told]
        taken = [EMOTION, "gaps", *switched.values()]
        own = {
            column: name if taken.count(name) == 1 else column for column, name in switched.items() if column in told
        }
        self._titles = {EMOTION: EMOTION, **own, GAP: "gaps"}

    def save(self, file: Path, final: Path, video: Path | None) -> None:
        """Into `file`, with a link that is right once it has been moved to `final`."""
        document = Eaf(author="emocore")
        document.remove_tier("default")
        document.header |= {"MEDIA_FILE": "", "TIME_UNITS": "milliseconds"}
        for who in self._video.people:
            if isinstance(who, str) or (who, EMOTION) in self._annotations:  # a false detection gets no tiers
                for tier, title in self._titles.items():
                    _add_tier(document, f"{title_of(who)} {title}", title_of(who), self._annotations[who, tier])
        if self._video.damaged:
            _add_tier(document, "damaged", None, [(*stretch, "damaged") for stretch in self._video.damaged])
        document.properties = [("lastUsedAnnotationId", document.maxaid)]
        if video:
            _link(document, video, final.parent)
        file.unlink(missing_ok=True)  # or the library would keep it as a .bak
        document.to_file(file)

    def _keep(self, episodes: Iterable[Episode]) -> None:
        for one in episodes:
            annotations = self._annotations[one.who, one.tier]
            if (one.tier, one.what) != (EMOTION, UNCLEAR):  # the gaps tell that, and why
                annotations.append((one.start_s, one.end_s, one.what))


def _add_tier(document: Eaf, title: str, participant: str | None, annotations: Iterable[Annotation]) -> None:
    title = printable(title)
    while title in document.tiers:  # someone may be named "id 2"
        title += "'"
    document.add_tier(title, part=participant and printable(participant), ann="emocore")
    for start_s, end_s, text in sorted(annotations):
        if (start := round(1000 * start_s)) < (end := round(1000 * end_s)):
            document.add_annotation(title, start, end, printable(text))


def _link(document: Eaf, video: Path, folder: Path) -> None:
    """ELAN writes these paths as they are, without a URL's escapes."""
    full, relative, origin_ms = Path(os.path.normpath(video.absolute())).as_posix(), None, 0
    with suppress(ValueError):  # on another drive
        relative = Path(os.path.relpath(video, folder)).as_posix()
        relative = printable(relative if relative.startswith("../") else f"./{relative}")
    with suppress(InputError), closing(Video.open(video, str(video))) as opened:
        origin_ms = round(1000 * opened.first_frame_s)
    kind = mimetypes.guess_type(video.name)[0] or ""
    kind = kind if kind.startswith("video/") else "video/*"
    document.add_linked_file(f"file:///{printable(full).removeprefix('/')}", relative, kind, origin_ms or None)


def video_of(source: str, folders: Sequence[Path], analysed: Media | None) -> Path | None:
    """The file that was analysed, or failing that where it should be. None for a camera or a stream."""
    if is_address(source):
        return None
    places, known = [folder / source for folder in folders], analysed and analysed.fingerprint
    present = [place for place in places if os.path.isfile(place)]  # noqa: PTH113  (it never raises)
    if found := next((place for place in present if not known or fingerprint(place) == known), None):
        return found
    cause = "is not the file that was analysed" if present else "is not there, so ELAN will ask for it"
    logger.warning("%s %s. See --media.", (present or places)[0], cause)
    return None if present else places[0]


def file_names(sources: Sequence[str]) -> list[str]:
    """A different one for each: the video's own, after the folders in which the videos differ."""
    paths = [PurePosixPath(source.replace("\\", "/")) for source in sources]
    shared = len(
        list(takewhile(lambda names: len(set(names)) == 1, zip(*(path.parts[:-1] for path in paths), strict=False)))
    )
    taken: dict[str, str] = {}
    for path in paths:
        stem = _NOT_IN_A_NAME.sub("_", "_".join([*path.parts[shared:-1], path.stem])).lstrip("._")[-200:] or "video"
        names = (f"{stem}{f'_{number}' * (number > 1)}.eaf" for number in range(1, len(paths) + 1))
        name = next(name for name in names if name.casefold() not in taken)
        taken[name.casefold()] = name
    return list(taken.values())
