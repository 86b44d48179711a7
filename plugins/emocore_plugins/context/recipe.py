"""The heads of `context` and `body`: EMOTIC's categories and dimensions, then the seven emotions."""

import numpy as np

from emocore.training.recipes import RecipeRun
from emocore_plugins.shared.embedding_fit import trainings
from emocore_plugins.shared.emotic import read_people
from emocore_plugins.shared.emotion_fit import EmotionFit
from emocore_plugins.shared.people import labelled_people


def make(run: RecipeRun) -> None:
    people, places = labelled_people(run), run.bundled.arrays("face-calibration")["dimensions"]
    for name, training in trainings(run, read_people(run.data, "train")).items():
        ratings, emotions = training.head(), EmotionFit.of(run, people, name).arrays()
        joined = {key: np.concatenate([ratings[key], emotions[key]], -1, dtype=np.float32) for key in ratings}
        run.save(name, emotions | joined | {"places": places})
