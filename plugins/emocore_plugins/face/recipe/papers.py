"""The papers' face networks, from fer/. The validation split calibrates them."""

import cv2
import numpy as np

from emocore.labels import EMOTIONS, GROUP_LABELS
from emocore.plugin import LabelledRows, LabelSpace
from emocore.training.recipes import CALIBRATING, RecipeRun, designed
from emocore_plugins.face.papers.modalities import GROUP_SIDE, EmerskFaceModality, GroupFaceModality
from emocore_plugins.shared.ferplus import FerSplit, read_split

# Surprise can be welcome or not, so it has no mood.
_MOODS = {"happy": "positive", "neutral": "neutral"} | dict.fromkeys(("angry", "disgust", "fear", "sad"), "negative")


def original_labels(split: FerSplit) -> np.ndarray:
    return split.table.fer_label.to_numpy(str)


def moods(split: FerSplit) -> np.ndarray:
    """That of the top FER+ vote; empty where there is none."""
    return np.where(split.has_top_vote, [_MOODS.get(EMOTIONS[top], "") for top in split.votes.argmax(1)], "")


@designed
def make_emersk(run: RecipeRun) -> None:
    splits = [read_split(run.data / "fer", name) for name in ("train", "val")]
    faces, labelled = _rows(splits, list(map(original_labels, splits)), EMOTIONS)
    run.finish("face-emersk", run.trainer(EmerskFaceModality, [faces], labelled))


@designed
def make_group(run: RecipeRun) -> None:
    splits = [read_split(run.data / "fer", name) for name in ("train", "val")]
    faces, labelled = _rows(splits, list(map(moods, splits)), GROUP_LABELS)
    enlarged = np.array([cv2.cvtColor(cv2.resize(one, (GROUP_SIDE, GROUP_SIDE)), cv2.COLOR_GRAY2RGB) for one in faces])
    run.finish("face-group", run.trainer(GroupFaceModality, [enlarged], labelled))


def _rows(
    splits: list[FerSplit], labels: list[np.ndarray], classes: tuple[str, ...]
) -> tuple[np.ndarray, LabelledRows]:
    """Of the training and the validation split, without the latter's copies of training faces."""
    training, validation = splits
    targets = (np.concatenate(labels)[:, None] == np.array(classes)).astype(np.float64)
    folds = np.repeat([CALIBRATING + 1, CALIBRATING], [len(training.faces), len(validation.faces)])
    kept = targets.any(1) & np.r_[np.ones(len(training.faces), bool), validation.table.copy_of_train == 0]
    labelled = LabelledRows(LabelSpace(classes=classes), targets, np.ones(len(targets)), folds)
    return np.concatenate([training.faces, validation.faces])[kept], labelled[kept]
