"""`--annotate`: a drawn copy of each photo and video."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self

import av
import numpy as np
from PIL import Image

from emocore.core.components import Analysis
from emocore.drawing.film import Film
from emocore.drawing.heads import HeadSearch, blurred
from emocore.drawing.names import Names, photo_suffix
from emocore.drawing.overlay import draw
from emocore.errors import EmocoreError, UsageError
from emocore.media.frames import Frame

_LONGEST_JPEG_SIDE = 65_500


class Annotator:
    """Give it a run's analyses in order, then close it. It only ever creates files, and never replaces one.

    `namesakes` are sources that gain their folder's name. `on_new_file` is told each file's source and path.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        blur_faces: bool = False,
        *,
        namesakes: Collection[str] = (),
        on_new_file: Callable[[str, Path], None] | None = None,
    ) -> None:
        self._folder, self._blur_faces = Path(folder), blur_faces
        self.keeps_sound = not blur_faces  # a voice gives away whoever the blur hides
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=self._folder).close()
        except OSError as error:
            raise UsageError(f"Cannot write pictures into {folder} ({error.strerror}). Name another folder.") from error
        self._search: HeadSearch | None = None
        self._film: Film | None = None
        self._filmed = ("", -1)  # the source and index of the open film's last frame
        self._names, self._on_new_file = Names(self._folder, namesakes), on_new_file

    def add(self, analysis: Analysis) -> None:
        """Draw a batch's frames, and write each to its photo or video."""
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
            suffix = ".png" if max(picture.shape) > _LONGEST_JPEG_SIDE else photo_suffix(frame.source)
            Image.fromarray(picture).save(self._new_file(frame.source, suffix), quality=92, subsampling=0)
            return
        if self._film is None:
            channels = frame.sound.samples.shape[1] if frame.sound and self.keeps_sound else 0
            self._film = Film(self._new_file(frame.source, ".mp4"), picture.shape[1], picture.shape[0], channels)
        self._film.write(picture, frame.time_s, frame.sound)
        self._filmed = (frame.source, frame.index)

    def _new_file(self, source: str, suffix: str) -> Path:
        path = self._names.new_file(source, suffix)
        if self._on_new_file:
            self._on_new_file(source, path)
        return path

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            raise EmocoreError(f"Cannot write pictures into {self._folder} ({error.strerror or error}).") from error
