"""EMOTIC's people as a fusion's lesson."""

import numpy as np
import pandas as pd

from emocore.labels import CATEGORIES, DIMENSIONS
from emocore.training.emotic import EmoticLabels
from emocore.training.fusing import Lesson
from emocore.training.space import LabelSpace, Scale
from emocore_plugins.context.recipe.fitting import folds


def targets_of(people: pd.DataFrame) -> np.ndarray:
    labels = EmoticLabels.of(people)
    return np.hstack([labels.categories, labels.dimensions]).astype(np.float64)


def lesson_of(people: pd.DataFrame) -> Lesson:
    """The seven emotions are left out: EMOTIC's photos have too few examples of most to learn them from."""
    scales = {name: Scale.of(people[name].dropna().to_numpy(np.float64)) for name in DIMENSIONS}
    numbers = np.empty(len(people), int)
    for fold, (_, rows) in enumerate(folds(people.file.to_numpy())):
        numbers[rows] = fold
    space = LabelSpace(classes=CATEGORIES, multiple=True, ratings=scales)
    return Lesson(space, targets_of(people), np.ones(len(people)), numbers)
