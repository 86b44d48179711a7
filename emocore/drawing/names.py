"""What the drawings' files are called."""

import logging
import re
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path, PurePath

from emocore.media.inputs import Input

logger = logging.getLogger(__name__)
_UNSAFE_IN_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_MOST_NAME_BYTES = 200


class Names:
    """A drawing is named after its input. A repeated name gains its folder's, and one that is taken gains a number."""

    def __init__(self, folder: Path, namesakes: Collection[str]) -> None:
        self._folder, self._namesakes = folder, namesakes
        self._given: set[str] = set()

    def new_file(self, source: str, suffix: str) -> Path:
        origin = PurePath(source)
        stem = plain = _safe(origin.stem)
        if (plain + suffix in self._given or source in self._namesakes) and origin.parent.name:
            stem = _safe(f"{origin.parent.name}_{origin.stem}")
        self._given.add(plain + suffix)
        for number in count(1):
            path = self._folder / (f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}")
            try:
                path.touch(exist_ok=False)
            except FileExistsError:
                continue
            if path.stem != plain:
                logger.info("%s is drawn as %s, since %s is taken", source, path, plain + suffix)
            break
        return path


def photo_suffix(source: str) -> str:
    return ".png" if source.lower().endswith(".png") else ".jpg"


def namesakes_among(inputs: Sequence[Input]) -> set[str]:
    """The sources whose name belongs to an earlier one, which a worker or a resumed run may never meet."""
    owners: dict[str, str] = {}

    def owner(entry: Input) -> str:
        suffix = photo_suffix(entry.source) if entry.looks_like_photo else ".mp4"
        return owners.setdefault(_safe(PurePath(entry.source).stem) + suffix, entry.source)

    return {entry.source for entry in inputs if owner(entry) != entry.source}


def _safe(stem: str) -> str:
    short = _UNSAFE_IN_NAMES.sub("_", stem).encode()[:_MOST_NAME_BYTES].decode(errors="ignore")
    return short.lstrip(".") or "input"
