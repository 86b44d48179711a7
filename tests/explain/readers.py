"""Third-party components with fixed answers, for checking what the explainers make of them."""

from dataclasses import replace

import numpy as np

from emocore import Pipeline
from emocore.hooks import Announcement
from emocore.labels import EMOTIONS
from emocore.media.frames import Frame
from emocore.pipeline.session import Session
from emocore.plugin import Absent, Evidence, Fusion, Modality, Verdict


class Fixed(Modality):
    def __init__(self, scores, weight=0.5, labels=EMOTIONS, prior=None, **more):
        self.weight, self.labels, self.prior = weight, labels, None if prior is None else np.array(prior)
        self._answer = Absent(scores) if isinstance(scores, str) else Evidence(np.array(scores), **more)

    def predict(self, batch):
        return [self._answer] * len(batch.rows)


class Mean(Fusion):
    """It reports no weights and no contributions."""

    def fuse(self, people, modalities, labels):
        votes = [[one.scores for one in readings.values() if isinstance(one, Evidence)] for readings in people]
        means = [np.mean(some, 0) if some else None for some in votes]
        return [Verdict() if mean is None else Verdict(mean, labels[mean.argmax()]) for mean in means]


def sure(label, score=0.94, labels=EMOTIONS):
    return [score if one == label else (1 - score) / (len(labels) - 1) for one in labels]


def reader(fusion="pool"):
    """A function from modalities to the one person of a picture, through the real fusion and explainers."""
    plugins = [Announcement("mean", "fusion", f"{__name__}:Mean", 1)]
    options = {"anomaly": {"threshold": 0.5}, "pool": {"fitted": False}}
    pipeline = Pipeline(
        ["face"], fusion=fusion, explainers=["anomaly", "explanation"], plugins=plugins, options=options
    )
    picture = Frame(np.zeros((8, 8, 3), np.uint8), "x", is_face_crop=True)

    def read(labels=EMOTIONS, **modalities):
        session = Session(replace(pipeline.assembly, modalities=modalities, labels=labels), pipeline.settings)
        return session.analyse([picture]).results[0].people[0]

    return read
