"""The files, cameras and URLs that the user named, under names that give no password away."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from emocore.media.photos import MOST_PIXELS, PHOTO_SUFFIXES

VIDEO_SUFFIXES = frozenset(
    [".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".mpg", ".mpeg", ".vob",
     ".mts", ".m2ts", ".ts", ".flv", ".ogv", ".mxf", ".dv", ".h264", ".hevc", ".y4m"]
)  # fmt: skip
_MEDIA_SUFFIXES = PHOTO_SUFFIXES | VIDEO_SUFFIXES
SAMPLE_PHOTO = Path(__file__).with_name("sample.jpg")
RECONNECT_S = 30.0

SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "http", "https")
_ADDRESS = re.compile(r"camera:|[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_VALUE = re.compile(r"[?&;/](?P<key>[^/?&;=]*)=(?P<value>[^&]*)|[?#](?P<bare>[^=&]+)(?=&|$)")
_HARMLESS = re.compile(r"(action|camera|channel|subtype|stream|profile|resolution|fps)=\w{1,12}", re.IGNORECASE)


@dataclass(frozen=True)
class Break:
    """Where an earlier run stopped in a video. Its last stretch is analysed again, to restore what the run knew."""

    frame: int  # the last one written
    replay_from_s: float
    people: Mapping[int, Sequence[tuple[int, Sequence[float]]]]  # the ids and boxes in each frame to replay
    next_id: int


@dataclass(frozen=True)
class Input:
    """One photo, video, camera or stream."""

    path: Path
    source: str  # what its records call it
    boxes: np.ndarray | None = None
    problem: str | None = None  # known before it is opened
    address: str | None = field(default=None, repr=False)  # of a camera or stream, with any password
    reconnect_s: float = RECONNECT_S  # how long to keep trying when it is lost
    resumed: Break | None = None
    most_pixels: int = MOST_PIXELS  # in a picture or frame
    with_sound: bool = False  # whether its sound track is decoded
    names: Sequence[str | None] = ()  # of the boxes' people, where the user gave any

    @classmethod
    def named(cls, typed: str | os.PathLike[str], problem: str | None = None) -> Input:
        # A name that is not valid Unicode could not be written to JSON.
        source = os.fsencode(typed).decode("utf-8", "backslashreplace")
        if isinstance(typed, str) and is_address(source):
            return cls(Path(name := public_name(source)), name, problem=problem_of(source), address=source)
        return cls(Path(typed), source, problem=problem)

    @property
    def looks_like_photo(self) -> bool:
        """By its name, which is enough to lay out a table or a progress bar."""
        return not self.address and self.path.suffix.lower() in PHOTO_SUFFIXES - {".gif", ".apng"}


def find_inputs(typed: Iterable[str | os.PathLike[str] | Input]) -> Iterator[Input]:
    """Files as they are, and folders walked in name order."""
    for entry in typed:
        if isinstance(entry, Input):
            yield entry
        elif os.path.isdir(entry):  # noqa: PTH112  (unlike Path's, it never raises)
            found = list(_walk(os.fspath(entry), frozenset()))
            yield from found or [Input.named(entry, "the folder holds no photo or video. Check the path.")]
        else:
            yield Input.named(entry)


def _walk(folder: str, above: frozenset[Path]) -> Iterator[Input]:
    real = Path(folder).resolve()
    if real in above:  # a link back to a parent
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield Input.named(folder, f"the folder cannot be read ({error.strerror}).")
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if os.path.isdir(entry):  # noqa: PTH112  (the entry's own method raises on a link to itself)
            yield from _walk(entry.path, above | {real})
        elif Path(entry.name).suffix.lower() in _MEDIA_SUFFIXES:
            yield Input.named(entry.path)


def is_address(typed: str) -> bool:
    return bool(_ADDRESS.match(typed))


def problem_of(address: str) -> str | None:
    if address.lower().startswith("camera:"):
        return None if re.fullmatch(r"camera:[0-9]{1,2}", address.lower()) else "name a camera by number, as camera:0."
    if address.partition(":")[0].lower() not in SCHEMES:
        return f"such a URL cannot be read. Name a file, or a URL that starts with one of: {', '.join(SCHEMES)}."
    return None


def public_name(address: str) -> str:
    """The address without its user and password, and with `***` for each parameter's value that may be a secret."""
    scheme, separator, rest = address.partition("://")
    # People paste passwords unescaped, so one may hold any of "/?#@". When in doubt, hide too much.
    before_host = rest[: rest.rfind("@") + 1]
    start = len(before_host) if ":" in before_host or "/" not in before_host else rest.partition("/")[0].rfind("@") + 1
    shown, position = "", start
    for found in _VALUE.finditer(rest):
        first, last = found.span("bare" if found["bare"] else "value")
        if last > position and not _HARMLESS.fullmatch(found[0][1:]):
            shown, position = f"{shown}{rest[position:first]}***", last
    return f"{scheme}{separator}{shown}{rest[position:]}"
