"""The embedding cues. Each value is a read-only unit vector (768,) or `Absent`.

Between two refreshes of a video the value is the very same array, so a consumer can skip work by identity.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from emocore.plugin import Absent, Batch, Provider, Resources, TrackMemory
from emocore_plugins.context.refresh import RefreshOptions, Snapshot, thumbnail
from emocore_plugins.context.siglip import PictureEmbedder, squeezed

_FACE_CROP = Absent("the picture is only a face")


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
                due.append((snapshot, squeezed(subject.picture())))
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
