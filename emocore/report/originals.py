"""Finding the files that a run analysed, and no namesakes of theirs."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from emocore.media.facts import Media, fingerprint
from emocore.media.inputs import Input, is_address

logger = logging.getLogger(__name__)


class Originals:
    def __init__(self, folders: Sequence[Path], recorded: Mapping[str, Media]) -> None:
        self._folders, self._recorded = folders, recorded
        self._unchecked: list[str] = []

    def find(self, source: str) -> Input | None:
        found = {mark: path for path in (folder / source for folder in self._folders) if (mark := fingerprint(path))}
        if expected := self._recorded.get(source, Media()).fingerprint:
            return Input(found[expected], source) if expected in found else None
        if len(found) != 1:  # of two different files, nothing tells which is meant
            return None
        self._unchecked.append(source)
        return Input(next(iter(found.values())), source)

    def warn(self, missing: Sequence[str]) -> None:
        """Of the files that the page does not show, and of those that it shows on the strength of their names."""
        if files := [source for source in missing if not is_address(source)]:
            logger.warning(
                "%s moved or changed, or cannot be told from a namesake, and the page has no picture there. "
                "Name the run's folder with --media.",
                _some(files, "has", "have"),
            )
        if shown := sorted(set(self._unchecked) - set(missing)):
            logger.warning(
                "%s no fingerprint in a meta file, so only name and size were checked. `emocore run -o` records one.",
                _some(shown, "has", "have"),
            )


def _some(sources: Sequence[str], one: str, many: str) -> str:
    return f"{sources[0]} {one}" if len(sources) == 1 else f"{len(sources)} files, such as {sources[0]}, {many}"
