"""Finding the media that the user named."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from emocore.media.addresses import is_address, problem_of, public_name
from emocore.media.photos import PHOTO_SUFFIXES

VIDEO_SUFFIXES = frozenset(
    [".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".mpg", ".mpeg", ".vob",
     ".mts", ".m2ts", ".ts", ".flv", ".ogv", ".mxf", ".dv", ".h264", ".hevc", ".y4m"]
)  # fmt: skip
_MEDIA_SUFFIXES = PHOTO_SUFFIXES | VIDEO_SUFFIXES
SAMPLE_PHOTO = Path(__file__).with_name("sample.jpg")
RECONNECT_S = 30.0


@dataclass(frozen=True)
class Break:
    """Where an earlier run stopped in a video. Its last stretch is analysed again, to restore what the run knew."""

    frame: int  # the last one written
    replay_from_s: float
    people: Mapping[int, Sequence[tuple[int, Sequence[float]]]]  # the ids and boxes written since then, by frame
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

    @classmethod
    def named(cls, typed: str | os.PathLike[str], problem: str | None = None) -> "Input":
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
        if entry.is_dir():
            yield from _walk(entry.path, above | {real})
        elif Path(entry.name).suffix.lower() in _MEDIA_SUFFIXES:
            yield Input.named(entry.path)
