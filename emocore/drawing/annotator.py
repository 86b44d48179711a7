"""`--annotate`: a drawn copy of each photo and video."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PurePath
from tempfile import TemporaryFile
from typing import Self

import av
import numpy as np
from PIL import Image

from emocore.batch import Frame
from emocore.components import Analysis
from emocore.drawing.film import Film
from emocore.drawing.heads import HeadSearch, blurred
from emocore.drawing.overlay import draw
from emocore.errors import EmocoreError, UsageError

logger = logging.getLogger(__name__)
_UNSAFE_IN_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_MOST_NAME_BYTES = 200
_LONGEST_JPEG_SIDE = 65_500


class Annotator:
    """Give it a run's analyses in order, then close it. It only ever creates files, and never replaces one."""

    def __init__(self, folder: str | os.PathLike[str], blur_faces: bool = False) -> None:
        self._folder, self._blur_faces = Path(folder), blur_faces
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=self._folder).close()
        except OSError as error:
            raise UsageError(f"Cannot write pictures into {folder} ({error.strerror}). Name another folder.") from error
        self._search: HeadSearch | None = None
        self._film: Film | None = None
        self._filmed = ("", -1)  # the source and index of the open film's last frame
        self._names: set[str] = set()

    def add(self, analysis: Analysis) -> None:
        if self._blur_faces and self._search is None:
            self._search = HeadSearch(analysis.fusion.resources)
        batch = analysis.batch
        for frame, rows, result in zip(batch.frames, batch.rows_by_frame(), analysis.results, strict=True):
            if frame.time_s is None or frame.source != self._filmed[0] or frame.index <= self._filmed[1]:
                self.close()
            image = frame.image
            if self._search:
                image = blurred(image, self._search.heads(frame, [batch.rows[row].figure for row in rows]))
            with self._writing():
                self._save(draw(image, result), frame)

    def close(self) -> None:
        """Finish the open video."""
        film, self._film, self._filmed = self._film, None, ("", -1)
        if self._search:
            self._search.restart()
        if film:
            with self._writing():
                film.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _save(self, picture: np.ndarray, frame: Frame) -> None:
        if frame.time_s is None:
            lossless = frame.source.lower().endswith(".png") or max(picture.shape) > _LONGEST_JPEG_SIDE
            path = self._new_file(frame.source, ".png" if lossless else ".jpg")
            Image.fromarray(picture).save(path, quality=92, subsampling=0)
            return
        if self._film is None:
            self._film = Film(self._new_file(frame.source, ".mp4"), picture.shape[1], picture.shape[0])
        self._film.write(picture, frame.time_s)
        self._filmed = (frame.source, frame.index)

    def _new_file(self, source: str, suffix: str) -> Path:
        """Named after the input. A repeated name gains its folder's, and one that is taken gains a number."""
        origin = PurePath(source)
        stem = plain = _safe(origin.stem)
        if plain + suffix in self._names and origin.parent.name:
            stem = _safe(f"{origin.parent.name}_{origin.stem}")
        self._names.add(plain + suffix)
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

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            raise EmocoreError(f"Cannot write pictures into {self._folder} ({error.strerror or error}).") from error


def _safe(stem: str) -> str:
    short = _UNSAFE_IN_NAMES.sub("_", stem).encode()[:_MOST_NAME_BYTES].decode(errors="ignore")
    return short.lstrip(".") or "input"
