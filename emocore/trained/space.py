"""What a model is trained to tell: classes, ratings, or both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from emocore.core.evidence import Evidence, Verdict
from emocore.labels import CATEGORIES, DIMENSIONS
from emocore.scores import sigmoid, softmax

_FLOOR = 1e-5


class Scale(BaseModel):
    """Of one rating, as the training data has it."""

    model_config = ConfigDict(frozen=True)

    low: float
    high: float
    mean: float
    spread: float

    @classmethod
    def of(cls, ratings: np.ndarray) -> Scale:
        return cls(low=ratings.min(), high=ratings.max(), mean=ratings.mean(), spread=ratings.std() or 1.0)

    @property
    def has_ten_points(self) -> bool:
        return self.low >= 1 and 7 < self.high <= 10


class LabelSpace(BaseModel):
    """A row of *targets* holds a share or chance for each class, then the ratings; NaN stands for unknown.

    A row of *outputs* holds the same as a network gives it: logits, and ratings in standard deviations from their mean.
    """

    model_config = ConfigDict(frozen=True)

    classes: tuple[str, ...] = ()
    multiple: bool = False  # whether a person can have several of the classes, or none
    ratings: dict[str, Scale] = {}

    @property
    def width(self) -> int:
        return len(self.classes) + len(self.ratings)

    @property
    def class_columns(self) -> slice:
        return slice(0, len(self.classes))

    @property
    def rating_columns(self) -> slice:
        return slice(len(self.classes), self.width)

    @property
    def is_emotic(self) -> bool:
        return self.multiple and self.classes == CATEGORIES

    @property
    def labels(self) -> tuple[str, ...]:
        """What `scores` and `emotion` use; empty if the model leaves them as they are."""
        return () if self.is_emotic else self.classes

    @property
    def values(self) -> tuple[str, ...]:
        """The keys of a result's `values`."""
        return (*(self.labels if self.multiple else ()), *self.ratings)

    @property
    def dimensions(self) -> tuple[str, ...]:
        """The ratings that fit a result's own valence, arousal and dominance."""
        return tuple(name for name, scale in self.ratings.items() if name in DIMENSIONS and scale.has_ten_points)

    def targets_of(self, outputs: np.ndarray) -> np.ndarray:
        logits = outputs[..., self.class_columns]
        chances = sigmoid(logits) if self.multiple or not self.classes else softmax(logits)
        ratings = outputs[..., self.rating_columns] * self._scales("spread") + self._scales("mean")
        return np.concatenate([chances, ratings.clip(self._scales("low"), self._scales("high"))], -1)

    def outputs_of(self, targets: np.ndarray) -> np.ndarray:
        chances = targets[..., self.class_columns].clip(_FLOOR, 1 - _FLOOR)
        logits = np.log(chances / (1 - chances) if self.multiple else chances)
        return np.concatenate([logits, self.standard_ratings(targets)], -1)

    def standard_ratings(self, targets: np.ndarray) -> np.ndarray:
        return (targets[..., self.rating_columns] - self._scales("mean")) / self._scales("spread")

    def fields(self, targets: np.ndarray) -> dict[str, Any]:
        """One row of targets as arguments of `Evidence` or `Verdict`."""
        chances = targets[self.class_columns]
        known = dict(zip((*self.classes, *self.ratings), targets.tolist(), strict=True))
        fields: dict[str, Any] = {
            "values": {name: known[name] for name in self.values},
            "dimensions": {name: known[name] for name in self.dimensions},
        }
        if self.is_emotic:
            fields["categories"] = chances
        elif self.classes:
            fields["scores"] = (chances + 1e-12) / (chances + 1e-12).sum()
        return fields

    def read(self, answer: Evidence | Verdict, labels: Sequence[str]) -> np.ndarray:
        """The targets that an answer gives. `labels` are those of its scores."""
        known = {name: value for name, value in answer.dimensions.items() if name in self.dimensions}
        if self.is_emotic and answer.categories is not None:
            known |= zip(CATEGORIES, answer.categories.tolist(), strict=True)
        elif answer.scores is not None:
            known |= zip(labels, answer.scores.tolist(), strict=True)
        known |= answer.values
        return np.array([known.get(name, np.nan) for name in (*self.classes, *self.ratings)])

    def _scales(self, field: str) -> np.ndarray:
        return np.array([getattr(scale, field) for scale in self.ratings.values()])


@dataclass(frozen=True)
class LabelledRows:
    """Labelled rows: a person in a photo, or one moment of a clip."""

    space: LabelSpace
    targets: np.ndarray  # (N, space.width)
    weights: np.ndarray  # (N,); those of one clip sum to 1
    folds: np.ndarray  # (N,) from 0; one person or video is in one fold

    @classmethod
    def joined(cls, parts: Sequence[LabelledRows]) -> LabelledRows:
        columns = zip(*((one.targets, one.weights, one.folds) for one in parts), strict=True)
        return cls(parts[0].space, *map(np.concatenate, columns))

    @property
    def class_counts(self) -> np.ndarray:
        """Weighted, with half an example added so that no share is 0."""
        return self.weights @ np.nan_to_num(self.targets[:, self.space.class_columns]) + 0.5

    def __getitem__(self, rows: np.ndarray) -> LabelledRows:
        return LabelledRows(self.space, self.targets[rows], self.weights[rows], self.folds[rows])
