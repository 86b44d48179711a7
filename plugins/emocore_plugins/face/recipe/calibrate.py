"""The small arrays around the face network: framing, calibration, valence and arousal."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.optimize import lsq_linear
from sklearn.linear_model import HuberRegressor, LogisticRegression

from emocore.labels import EMOTIONS
from emocore.plugin import Resources
from emocore.scores import softmax
from emocore_plugins.face.reader import FaceReader
from emocore_plugins.face.recipe.diffusionfer import DIMENSIONS, emotion_places, read_ratings
from emocore_plugins.face.recipe.ferplus import read_split
from emocore_plugins.shared.facemesh import MeshFitter
from emocore_plugins.shared.framing import SIDE, placement, views_of
from emocore_plugins.shared.head import Head

_FRAMING_FACES = 1000


def calibrate(data: Path, resources: Resources) -> dict[str, np.ndarray]:
    """`data` holds `fer/` and `diffusionfer/`."""
    fitter, reader = MeshFitter(resources), FaceReader(resources)

    def head_in(image: np.ndarray) -> Head | None:
        fit = fitter.fit_cut_face(image)
        return Head.of(fit.mesh) if fit else None

    def logits_of(images: list[np.ndarray]) -> np.ndarray:
        faces = [views_of(image, head_in(image), framing, range(4), is_cut=True) for image in images]
        return reader.read(faces)[0][:, : len(EMOTIONS)]

    heads = [head for face in _rgb(read_split(data / "fer", "train").faces[:_FRAMING_FACES]) if (head := head_in(face))]
    placements = np.array([placement(head, SIDE) for head in heads])
    lines = [HuberRegressor().fit([[head.yaw] for head in heads], column) for column in placements.T]
    # By symmetry, only the sideways offset can follow the yaw, and it is zero for a face that looks ahead.
    framing = np.array([[0, lines[1].intercept_, lines[2].intercept_], [lines[0].coef_[0], 0, 0]])

    validation = read_split(data / "fer", "val")
    truth = validation.votes[validation.has_top_vote].argmax(1)
    logits = logits_of(_rgb(validation.faces[validation.has_top_vote]))
    scaling = LogisticRegression(C=0.1, max_iter=1000).fit(logits, truth)

    rated = read_ratings(data, "train")
    images = [np.asarray(Image.open(file).convert("RGB")) for file in rated.file]
    scores = softmax(scaling.decision_function(logits_of(images)))
    # Least squares on the scores, held to the scale and drawn towards the class means where a class is rare.
    design = np.vstack([scores, np.eye(len(EMOTIONS))])
    ratings = np.vstack([rated[DIMENSIONS], emotion_places(data)])
    return {
        "framing": framing,
        "weights": scaling.coef_.T,
        "bias": scaling.intercept_,
        "prior": np.bincount(truth) / len(truth),
        "dimensions": np.column_stack([lsq_linear(design, column, (1, 10)).x for column in ratings.T]),
    }


def _rgb(faces: np.ndarray) -> list[np.ndarray]:
    return [cv2.cvtColor(face, cv2.COLOR_GRAY2RGB) for face in faces]
