"""The interface of a fusion that `emocore train` can train."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from emocore.components import Fusion, Modality, Provider, Readings
from emocore.training.space import LabelSpace

Inputs = Mapping[str, Modality | Provider]


@dataclass(frozen=True)
class Lesson:
    """Labelled rows: a person in a photo, or one moment of a clip."""

    space: LabelSpace
    targets: np.ndarray  # (N, space.width)
    weights: np.ndarray  # (N,); those of one clip sum to 1
    folds: np.ndarray  # (N,) from 0; one person or video is in one fold

    @classmethod
    def joined(cls, lessons: Sequence["Lesson"]) -> "Lesson":
        columns = zip(*((one.targets, one.weights, one.folds) for one in lessons), strict=True)
        return cls(lessons[0].space, *map(np.concatenate, columns))

    @property
    def class_counts(self) -> np.ndarray:
        """Weighted, with half an example added so that no share is 0."""
        return self.weights @ np.nan_to_num(self.targets[:, self.space.class_columns]) + 0.5

    def __getitem__(self, rows: np.ndarray) -> "Lesson":
        return Lesson(self.space, self.targets[rows], self.weights[rows], self.folds[rows])


@dataclass(frozen=True)
class Learned:
    """What a fusion was trained on, and the arrays that came of it."""

    space: LabelSpace
    modalities: tuple[str, ...]
    arrays: Mapping[str, np.ndarray]


class TrainableFusion(Fusion):
    @abstractmethod
    def fit(
        self, people: Sequence[Readings], modalities: Mapping[str, Modality], lesson: Lesson, seed: int, scratch: Path
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The arrays to store, and each row's targets as predicted without its fold.

        No head behind `people` saw the row that it answers for. `scratch` names a file that is the same when a stopped
        training is run again.
        """

    @abstractmethod
    def prepare(self, learned: Learned | None, inputs: Inputs) -> None:
        """Called once, before `fuse`, with what a user's model holds for it, and the run's modalities and providers."""
