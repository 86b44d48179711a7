"""Finding the media that the user named."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from emocore.media.photos import PHOTO_SUFFIXES

VIDEO_SUFFIXES = frozenset(
    [".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".mpg", ".mpeg", ".vob",
     ".mts", ".m2ts", ".ts", ".flv", ".ogv", ".mxf", ".dv", ".h264", ".hevc", ".y4m"]
)  # fmt: skip
_MEDIA_SUFFIXES = PHOTO_SUFFIXES | VIDEO_SUFFIXES
SAMPLE_PHOTO = Path(__file__).with_name("sample.jpg")


@dataclass(frozen=True)
class Input:
    """One photo or video."""

    path: Path
    source: str  # what its records call it
    boxes: np.ndarray | None = None
    problem: str | None = None  # known before it is opened

    @classmethod
    def named(cls, typed: str | os.PathLike[str], problem: str | None = None) -> "Input":
        # A name that is not valid Unicode could not be written to JSON.
        return cls(Path(typed), os.fsencode(typed).decode("utf-8", "backslashreplace"), problem=problem)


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
