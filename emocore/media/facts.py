"""What is known of a file without analysing it: a fingerprint that tells it from others, and its length."""

import hashlib
import os
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from emocore.errors import InputError
from emocore.media.inputs import Input

# The report's script takes the same blocks of a video that the reader chooses.
BLOCKS, BLOCK_BYTES = 8, 16_384


@dataclass(frozen=True)
class Media:
    fingerprint: str | None = None
    duration_s: float | None = None
    preroll_s: float = 0.0  # of frames that a trimmed video still holds before its first

    @classmethod
    def of(cls, entry: Input) -> Media:
        if (length_s := duration_s(entry)) is None:
            return cls(None if entry.address else fingerprint(entry.path))
        from emocore.media.seeking import preroll_s  # a run on photos need not load FFmpeg

        return cls(fingerprint(entry.path), length_s, preroll_s(entry))


def fingerprint(path: Path) -> str | None:
    """The size, and a hash of blocks spread from the first byte to the last, so that no video is read twice."""
    if not os.path.isfile(path):  # noqa: PTH113  (it never raises)
        return None
    with suppress(OSError), path.open("rb") as file:
        size, digest = file.seek(0, os.SEEK_END), hashlib.sha256()
        for block in range(BLOCKS):
            file.seek(max(size - BLOCK_BYTES, 0) * block // (BLOCKS - 1))
            digest.update(file.read(BLOCK_BYTES))
        return f"{size}-{digest.hexdigest()[:16]}"
    return None


def duration_s(entry: Input) -> float | None:
    """As a video file states it. None for anything else."""
    if not (entry.looks_like_photo or entry.address) and os.path.isfile(entry.path):  # noqa: PTH113  (it never raises)
        from emocore.media.videos import Video  # a run on photos need not load FFmpeg

        with suppress(InputError), closing(Video.open(entry.path, entry.source, entry.most_pixels)) as video:
            return video.duration_s
    return None
