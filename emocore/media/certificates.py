"""The authorities that Python trusts, as the one file that FFmpeg takes."""

import os
import ssl
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

_NAME = "trusted.pem"


def trusted_file() -> str | None:
    """None where Python has neither a file nor a folder, which leaves the choice to FFmpeg."""
    paths = ssl.get_default_verify_paths()
    # A system's own folder repeats its file.
    if paths.capath and (not paths.cafile or paths.openssl_capath_env in os.environ):
        with suppress(OSError):
            return os.fspath(Path(_gathered(paths.cafile, paths.capath).name, _NAME))
    return paths.cafile


@cache  # a playlist opens connections for as long as it plays, so the file lasts as long as the process
def _gathered(file: str | None, folder: str) -> TemporaryDirectory[str]:
    hashed = sorted(Path(folder).glob(f"{'[0-9a-f]' * 8}.[0-9]"))  # the only names that OpenSSL looks for
    sources = [path for path in (*([Path(file)] if file else ()), *hashed) if os.access(path, os.R_OK)]
    home = TemporaryDirectory(prefix="emocore-")
    Path(home.name, _NAME).write_bytes(b"\n".join(path.read_bytes() for path in sources))
    return home
