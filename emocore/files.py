"""Following a typed path, hashing a file, and writing one whole or not at all."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from emocore.errors import UsageError


def expanded(folder: Path) -> Path:
    """With a leading `~` as the home folder."""
    try:
        return folder.expanduser()
    except RuntimeError:
        raise UsageError(f"{folder} is no user's home folder. Start it with ~/, or give the full path.") from None


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def publish(partial: Path, path: Path, *, durable: bool = True) -> None:
    """Put a whole file in its place. If `durable`, not even a power cut leaves half of it there."""
    if durable:
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
    path.parent.mkdir(parents=True, exist_ok=True)
    partial.replace(path)


@contextmanager
def staged(path: Path, partial: Path | None = None, *, durable: bool = True) -> Iterator[Path]:
    """Where to write a file that takes the place of `path` only once it is whole.

    By default that is a hidden name beside it, always the same, so that the next try clears what a killed one left.
    """
    partial = partial or path.with_name(f".partial-{path.name}")
    try:
        yield partial
        publish(partial, path, durable=durable)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """`staged`, as an open file."""
    with staged(path) as partial, partial.open("wb") as file:
        yield file
