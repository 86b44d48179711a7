"""The embedding cues. Each value is a read-only unit vector (768,) or `Absent`.

Between two refreshes of a video the value is the very same array, so a consumer can skip work by identity.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np
from pydantic import Field

from emocore.geometry import areas
from emocore.plugin import Absent, Batch, Options, Provider, Resources, Row, TrackMemory
from emocore_plugins.shared.siglip import PictureEmbedder
from emocore_plugins.shared.views import background, covering_boxes, person_crop, share_uncovered

_THUMBNAIL = 8
_SAMPLES = 8  # per side of a thumbnail's pixel; looking at every pixel would cost a millisecond a frame

_FACE_CROP = Absent("the picture is only a face")


class RefreshOptions(Options):
    period_s: float = Field(default=6.0, ge=0, description="In video, the longest time between two embeddings.")
    least_gap_s: float = Field(default=2.0, ge=0, description="Shortest time between two embeddings of one shot.")
    change: float = Field(
        default=25.0, gt=0, description="Mean change of a thumbnail, out of 255, that needs a new one."
    )


@dataclass
class Snapshot:
    """One embedding, and what was in view when it was made."""

    shot: int
    time_s: float
    thumbnail: np.ndarray
    vector: np.ndarray | None = None  # None until the batch's pictures have been embedded

    def still_shows(self, view: np.ndarray, shot: int, time_s: float, options: RefreshOptions) -> bool:
        age_s = time_s - self.time_s + 1e-6
        if shot != self.shot or age_s >= options.period_s:
            return False
        return age_s < options.least_gap_s or np.abs(thumbnail(view) - self.thumbnail).mean() < options.change


def thumbnail(view: np.ndarray) -> np.ndarray:
    rows, columns = (np.linspace(0, side - 1, _THUMBNAIL * _SAMPLES).astype(int) for side in view.shape[:2])
    small = cv2.resize(view[rows[:, None], columns], (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA)
    return small.astype(np.float32)


@dataclass(frozen=True)
class _Subject:
    """Something to embed, if its last embedding no longer serves."""

    frame_position: int
    track: Hashable
    view: np.ndarray  # watched for change
    picture: Callable[[], np.ndarray]  # called only when an embedding is due


class _Embeddings(Provider):
    Options = RefreshOptions
    options: RefreshOptions
    needs: tuple[str, ...] = ("shot",)

    def __init__(self, options: RefreshOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._embedder = PictureEmbedder(resources)

    def new_memory(self) -> TrackMemory[Snapshot]:
        return TrackMemory(self.options.period_s)

    def _vectors(self, subjects: list[_Subject | Absent], batch: Batch, memory: TrackMemory[Snapshot]) -> list[Any]:
        snapshots: list[Snapshot | Absent] = []
        due = []
        for subject in subjects:
            if isinstance(subject, Absent):
                snapshots.append(subject)
                continue
            time_s, shot = batch.frames[subject.frame_position].time_s, batch.cues["shot"][subject.frame_position]
            snapshot = memory.get(subject.track, time_s)
            if snapshot is None or not snapshot.still_shows(subject.view, shot, time_s or 0.0, self.options):
                snapshot = Snapshot(shot, time_s or 0.0, thumbnail(subject.view))
                memory.put(subject.track, time_s, snapshot)
                due.append((snapshot, subject.picture()))
            snapshots.append(snapshot)
        if due:
            vectors = self._embedder.embed([picture for _, picture in due])
            vectors.flags.writeable = False
            for (snapshot, _), vector in zip(due, vectors, strict=True):
                snapshot.vector = vector
        return [one if isinstance(one, Absent) else one.vector for one in snapshots]


class Scenes(_Embeddings):
    gives = ("scene_embedding",)
    per = "frame"

    def provide(self, batch: Batch, memory: TrackMemory[Snapshot]) -> dict[str, list[Any]]:
        subjects = [
            _FACE_CROP if frame.is_face_crop else _Subject(position, None, frame.image, frame.image.view)
            for position, frame in enumerate(batch.frames)
        ]
        return {"scene_embedding": self._vectors(subjects, batch, memory)}


class BackgroundOptions(RefreshOptions):
    least_share: float = Field(
        default=0.15, gt=0, le=1, description="Share of the picture that must be free of people."
    )


class Backgrounds(_Embeddings):
    """The frame with its people removed. It is embedded once, and all the frame's rows share the array."""

    Options = BackgroundOptions
    options: BackgroundOptions
    needs = ("shot", "bodies")
    gives = ("background_embedding",)

    def provide(self, batch: Batch, memory: TrackMemory[Snapshot]) -> dict[str, list[Any]]:
        crowds = [[batch.rows[index] for index in rows] for rows in batch.rows_by_frame() if rows]
        vectors = self._vectors([self._subject(crowd) for crowd in crowds], batch, memory)
        return {"background_embedding": [vector for vector, crowd in zip(vectors, crowds, strict=True) for _ in crowd]}

    def _subject(self, crowd: list[Row]) -> _Subject | Absent:
        frame = crowd[0].frame
        if frame.is_face_crop:
            return _FACE_CROP
        boxes = covering_boxes([row.figure for row in crowd])
        if share_uncovered(boxes, frame.width, frame.height) < self.options.least_share:
            return Absent("people fill the picture")
        return _Subject(crowd[0].frame_position, None, frame.image, partial(background, frame.image, boxes))


class CropOptions(RefreshOptions):
    least_gap_s: float = Field(default=3.0, ge=0, description="Shortest time between two embeddings of one person.")
    most_people: int = Field(
        default=8, ge=0, description="How many of the largest people to embed, unless given boxes."
    )
    least_size: float = Field(default=32, ge=0, description="Long side of the smallest box to embed, in pixels.")


class Crops(_Embeddings):
    Options = CropOptions
    options: CropOptions
    needs = ("shot", "bodies")
    gives = ("body_embedding",)

    def provide(self, batch: Batch, memory: TrackMemory[Snapshot]) -> dict[str, list[Any]]:
        subjects = []
        for rows in batch.rows_by_frame():
            crowd = [batch.rows[index] for index in rows]
            sizes = [areas(row.figure.box) * row.figure.has_body for row in crowd]
            ranks = np.argsort(np.negative(sizes), kind="stable").argsort()
            subjects += [self._subject(row, rank) for row, rank in zip(crowd, ranks.tolist(), strict=True)]
        return {"body_embedding": self._vectors(subjects, batch, memory)}

    def _subject(self, row: Row, rank: int) -> _Subject | Absent:
        if row.frame.is_face_crop:
            return _FACE_CROP
        if not row.figure.has_body:
            return Absent("no body found")
        if rank >= self.options.most_people and row.frame.boxes is None:
            return Absent(f"not among the {self.options.most_people} largest people")
        if (row.figure.box[2:] - row.figure.box[:2]).max() < self.options.least_size:
            return Absent("person too small")
        crop = person_crop(row.frame.image, row.figure.box)
        return _Subject(row.frame_position, row.figure.id, crop, crop.view)
