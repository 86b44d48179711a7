"""The SHA-256 of model files. A large one is read again only when the file system says that it has changed."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from emocore.errors import ModelError
from emocore.files import sha256, staged

_ALWAYS_READ_BYTES = 4_000_000  # a few milliseconds


def checksum(path: Path, root: Path) -> str:
    """What is learnt is noted in `root`, the model folder, or in the user's cache if that is read-only."""
    try:
        return _checksum(path, root)
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}. Delete it, and it will be replaced.") from error


def _checksum(path: Path, root: Path) -> str:
    status = path.stat()
    if status.st_size <= _ALWAYS_READ_BYTES:
        return sha256(path)
    state = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"  # a copy can keep all but the last
    name = hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
    notes = [folder / "checked" / name for folder in (root, user_cache_path("emocore"))]
    for note in notes:
        noted_state, _, digest = read_note(note).rpartition(" ")
        if noted_state == state:
            return digest
    digest = sha256(path)
    for note in notes:
        if write_note(note, f"{state} {digest}"):
            break
    return digest


def read_note(path: Path) -> str:
    """Empty if there is none."""
    with suppress(OSError, UnicodeError):
        return path.read_text("ascii").strip()
    return ""


def write_note(path: Path, text: str) -> bool:
    """Whether it could be written."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with staged(path, path.with_name(f".partial-{os.getpid()}-{path.name}")) as partial:
            partial.write_text(f"{text}\n", "ascii")
        return True
    return False
