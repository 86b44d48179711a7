"""Slow results, kept on disk under a hash of everything that went into them."""

import hashlib
import io
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from platformdirs import user_cache_path

from emocore.core.evidence import Evidence
from emocore.cues import Absent, Face, Figure, Pose
from emocore.errors import UsageError
from emocore.files import staged
from emocore.geometry import Region

_NUMPY = {
    "numpy": {"dtype", "ndarray"},
    "numpy._core.multiarray": {"_reconstruct", "scalar"},
    "numpy._core.numeric": {"_frombuffer"},
}
_OWN = {kind.__name__: kind for kind in (Absent, Evidence, Face, Figure, Pose, Region)}


class _DataOnly(pickle.Unpickler):
    """Builds arrays and the core's own records and nothing else, so a cache cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("emocore.") and name in _OWN:  # an earlier release may have had it in another module
            return _OWN[name]
        if name not in _NUMPY.get(module, ()):
            raise pickle.UnpicklingError(f"{module}.{name}")
        return super().find_class(module, name)


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode("utf-8", "backslashreplace")).hexdigest()


class Cache:
    """A damaged entry counts as missing. Only the user can read the folder, since it describes their pictures."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = Path(folder or os.environ.get("EMOCORE_CACHE") or user_cache_path("emocore-features"))

    def path(self, key: str) -> Path:
        shelf = self.folder / key[:2]
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            shelf.mkdir(0o700, exist_ok=True)
        except OSError as error:
            raise self._unwritable(error) from error
        return shelf / key[2:32]

    def get(self, key: str) -> Any:
        """None if there is no such entry."""
        with suppress(Exception):
            return _DataOnly(io.BytesIO(self.path(key).read_bytes())).load()
        return None

    def put(self, key: str, value: object) -> None:
        try:
            data = pickle.dumps(value)
            _DataOnly(io.BytesIO(data)).load()
        except Exception:  # a plugin's own kind of cue, which is computed each time instead
            return
        path = self.path(key)
        try:
            with staged(path, path.with_suffix(f".{uuid4().hex}"), durable=False) as partial:  # runs may share a cache
                partial.write_bytes(data)
        except OSError as error:
            raise self._unwritable(error) from error

    def remembered[T](self, compute: Callable[[], T], *key: object) -> T:
        """What `compute` gave for the same `key`, whose parts must have a stable `repr`; or else what it gives now."""
        if (value := self.get(entry := fingerprint(*key))) is None:
            self.put(entry, value := compute())
        return value

    def _unwritable(self, error: OSError) -> UsageError:
        return UsageError(f"Cannot write to the cache {self.folder}: {error.strerror}. Choose another with --cache.")
