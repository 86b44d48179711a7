"""Answers from a model's heads, fitted again without the example that each is about."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emocore.core.components import Readings
from emocore.core.evidence import Evidence
from emocore.datasets.examples import Dataset
from emocore.datasets.observing import Observation
from emocore.datasets.splits import folds_of
from emocore.trained.fitting import fit_head
from emocore.trained.folder import Model
from emocore.trained.heads import features_of, with_outputs
from emocore.trained.space import LabelledRows


def cross_validated(
    observations: Sequence[Observation], dataset: Dataset, groups: np.ndarray, model: Model, heads: Sequence[str]
) -> tuple[list[Observation], int] | None:
    """And the number of folds. None with too few groups. A fold has no part in the penalty or calibration of its head.

    Only the readings are new: the verdicts are still those of the model.
    """
    space = model.description.space
    targets = dataset.targets(space)
    classes = None
    if space.classes and not space.multiple:
        classes = np.where(np.isnan(targets[:, 0]), -1, targets[:, space.class_columns].argmax(1))
    if (folds := folds_of(groups, classes, 0)) is None:
        return None
    people = [dict(moment.readings) for one in observations for moment in one.moments]
    owners = np.repeat(np.arange(len(observations)), [len(one.moments) for one in observations])
    labelled = LabelledRows(space, targets[owners], 1 / np.bincount(owners)[owners], folds[owners])
    for name in heads:
        if (answers := _held_out(name, people, labelled)) is None:
            return None
        for row, answer in answers.items():
            people[row][name] = answer
    rows = iter(people)
    moments = [[replace(moment, readings=next(rows)) for moment in one.moments] for one in observations]
    return [replace(one, moments=own) for one, own in zip(observations, moments, strict=True)], int(folds.max()) + 1


def _held_out(name: str, people: Sequence[Readings], labelled: LabelledRows) -> dict[int, Evidence] | None:
    """By row."""
    read = {row: one for row, readings in enumerate(people) if isinstance(one := readings[name], Evidence)}
    rows = np.array(list(read), int)
    features, labelled = np.array([features_of(name, one) for one in read.values()], np.float64), labelled[rows]
    answers = {}
    for fold in np.unique(labelled.folds):
        left = labelled.folds == fold
        used = labelled[~left]
        if any(len(set(used.folds[~np.isnan(column)])) < 2 for column in used.targets.T):
            return None
        head = fit_head(features[~left], used)
        for row, outputs in zip(rows[left].tolist(), features[left] @ head.weights + head.bias, strict=True):
            answers[row] = with_outputs(read[row], labelled.space, outputs)
    return answers
