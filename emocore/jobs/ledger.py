"""The list by which a resumed run knows its own drawings from other files."""

import json
import os
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

from emocore.files import replacing


@dataclass(frozen=True)
class Ledger:
    """The drawings made for one output, in a hidden file beside it. Several processes may add to it."""

    output: Path

    def add(self, source: str, drawing: Path) -> None:
        with self._path.open("a", encoding="ascii") as file:
            # Each entry starts its line, so a torn one harms no other.
            file.write("\n" + json.dumps([source, self._place_of(drawing.parent), drawing.name]))

    def discard(self, folder: Path, done: Counter[str], to_do: Collection[str]) -> None:
        """Delete what was drawn of the inputs that will be drawn again. `done` counts, as one may be named twice."""
        place, spared, kept = self._place_of(folder), done.copy(), []
        for source, its_place, name in self._entries():
            spared[source] -= its_place == place
            if its_place == place and source in to_do and spared[source] < 0:
                (folder / PurePath(name).name).unlink(missing_ok=True)
            else:
                kept.append("\n" + json.dumps([source, its_place, name]))
        with replacing(self._path) as file:
            file.write("".join(kept).encode())

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)

    @property
    def _path(self) -> Path:
        return self.output.with_name(f".{self.output.name}.drawn")

    def _place_of(self, folder: Path) -> str:
        """Seen from the output where it lies below it, so that the two may be moved together."""
        real, home = folder.resolve(), self.output.parent.resolve()
        return os.fspath(real.relative_to(home) if real.is_relative_to(home) else real)

    def _entries(self) -> Iterator[tuple[str, str, str]]:
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError):
                source, place, name = json.loads(line)
                yield source, place, name
