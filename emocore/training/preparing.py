"""From a dataset to rows of features with their targets and folds."""

import logging
from collections import Counter
from dataclasses import dataclass

import numpy as np

from emocore.core.components import Readings
from emocore.core.evidence import Evidence
from emocore.datasets.cache import Cache
from emocore.datasets.examples import TEST, TRAIN, VAL, Dataset
from emocore.datasets.observing import absence, report_problems
from emocore.datasets.splits import LEAK, Content, contents_of, folds_of, groups_of, leaks
from emocore.errors import UsageError
from emocore.evaluation.metrics import Estimate, Outcomes, figures_of, mean_answers
from emocore.pipeline.pipeline import Pipeline
from emocore.trained.space import LabelledRows, LabelSpace
from emocore.training.card import Training
from emocore.training.features import Extractor

logger = logging.getLogger(__name__)
_LEAST_PER_CLASS = 2
_TOLERATED_MISSES = 0.05


@dataclass(frozen=True)
class Part:
    """The usable examples of one split. Each has a row for each of its moments."""

    dataset: Dataset
    contents: list[Content]
    groups: np.ndarray
    people: list[Readings]  # by row
    owners: np.ndarray  # each row's example

    def labelled(self, space: LabelSpace, folds: np.ndarray) -> LabelledRows:
        weights = 1 / np.bincount(self.owners)[self.owners]
        return LabelledRows(space, self.dataset.targets(space)[self.owners], weights, folds[self.owners])

    def outcomes(self, space: LabelSpace, predicted: np.ndarray) -> Outcomes:
        """`predicted` has a row of targets for each of `people`."""
        truth = self.dataset.targets(space)
        return Outcomes(space, truth, mean_answers(predicted, self.owners, len(truth)), self.groups)


@dataclass(frozen=True)
class Prepared:
    space: LabelSpace
    train: Part
    val: Part | None
    folds: np.ndarray  # of the training examples
    kept_apart: str  # what no two folds share, in words
    left_out: dict[str, int]  # by reason

    def training(self, seed: int, method: str, held_out: Outcomes, alone: dict[str, dict[str, Estimate]]) -> Training:
        """`method` says how examples were held out if there is no validation split."""
        counts = np.nansum(self.train.dataset.targets(self.space)[:, self.space.class_columns], 0)
        return Training(
            data=self.train.dataset.name,
            seed=seed,
            examples=len(self.train.dataset.examples),
            classes=dict(zip(self.space.classes, map(int, counts), strict=True)),
            left_out=self.left_out,
            method="the validation split, which training never saw" if self.val else method,
            held_out=len(held_out.truth),
            figures=figures_of(held_out),
            alone=alone,
        )


def prepare(
    dataset: Dataset, pipeline: Pipeline, cache: Cache | None, seed: int, progress: bool, *, inputs: bool = False
) -> Prepared:
    labelled = [example.labels is not None or bool(example.ratings) for example in dataset.examples]
    left_out = Counter({"no label": labelled.count(False)})
    dataset = dataset.only(has and one.split != TEST for has, one in zip(labelled, dataset.examples, strict=True))
    training = dataset.only(example.split != VAL for example in dataset.examples)
    _check(training, training.space(), "")
    contents = contents_of(dataset.examples, cache, progress)
    groups = groups_of(dataset.examples, contents)
    leaked = leaks(dataset.examples, groups)
    left_out[LEAK] = int(leaked.sum())
    dataset, contents, groups = dataset.only(~leaked), [contents[at] for at in np.flatnonzero(~leaked)], groups[~leaked]

    extractor = Extractor(pipeline, cache, inputs=inputs)
    observations = extractor.extract(dataset.examples, contents, progress)
    if extractor.cached:
        logger.info("The features of %d of %d examples came from the cache", extractor.cached, len(observations))
    report_problems(observations)
    people = [[one.readings for one in seen.moments if _has_features(one.readings)] for seen in observations]
    names = list(pipeline.assembly.modalities)
    left_out.update(absence(seen, names) for seen, rows in zip(observations, people, strict=True) if not rows)

    def part(split: str) -> Part:
        chosen = [
            bool(rows) and (one.split or TRAIN) == split for one, rows in zip(dataset.examples, people, strict=True)
        ]
        at = np.flatnonzero(chosen)
        owners = np.repeat(np.arange(len(at)), [len(people[one]) for one in at])
        rows = [readings for one in at for readings in people[one]]
        return Part(dataset.only(chosen), [contents[one] for one in at], groups[at], rows, owners)

    train, val, space = part(TRAIN), part(VAL), training.space()
    _check(train.dataset, space, why := _why_few(+left_out, pipeline))
    if left_out["nobody found"] > _TOLERATED_MISSES * len(observations):
        logger.warning(why.strip())
    return Prepared(space, train, val if val.people else None, *_folds(train, space, seed), dict(+left_out))


def _has_features(readings: Readings) -> bool:
    return any(isinstance(answer, Evidence) and answer.features is not None for answer in readings.values())


def _check(dataset: Dataset, space: LabelSpace, why: str) -> None:
    if not dataset.examples:
        raise UsageError(f"{dataset.name} has no example to train on.{why or ' Is every row held out, or unlabelled?'}")
    if len(space.classes) == 1 and not space.multiple:
        raise UsageError(f"{dataset.name} has only the class '{space.classes[0]}'. Training needs two or more.")
    counts = np.nansum(dataset.targets(space)[:, space.class_columns], 0)
    for name, count in zip(space.classes, counts, strict=True):
        if count < _LEAST_PER_CLASS and not space.multiple:
            raise UsageError(
                f"The class '{name}' has {count:.0f} usable examples, and needs {_LEAST_PER_CLASS} or more; a few "
                f"dozen work well. Add some, or remove the class.{why}"
            )


def _why_few(left_out: Counter[str], pipeline: Pipeline) -> str:
    why = "; ".join(f"{reason}: {count}" for reason, count in left_out.most_common())
    hints = {
        "nobody found": "" if pipeline.settings.face_crops else " If each picture is a cut-out face, add --face-crops.",
        "no answer of this kind": " To be trained, a modality must return Evidence(features=...).",
    }
    return f" Left out: {why}." + "".join(hints.get(reason, "") for reason in left_out) if why else ""


def _folds(train: Part, space: LabelSpace, seed: int) -> tuple[np.ndarray, str]:
    """By the strictest grouping that leaves every class in more than one fold."""
    examples, classes = train.dataset.examples, None
    if space.classes and not space.multiple:
        classes = np.array([space.classes.index(one.labels[0]) if one.labels else -1 for one in examples])
    by_subject = any(example.subject for example in examples)
    if by_subject and (folds := folds_of(train.groups, classes, seed)) is not None:
        return folds, "with no subject, file or copy of a picture in two folds"
    cause = "a class has only one subject" if by_subject else "no subjects were given"
    if (folds := folds_of(groups_of(examples, train.contents, by_subject=False), classes, seed)) is not None:
        return folds, f"with no file or copy of a picture in two folds; {cause}, so new people may fare worse"
    if (folds := folds_of(np.arange(len(examples)), classes, seed)) is None:
        raise UsageError(f"{train.dataset.name} has too few usable examples to hold any out. Add some.")
    return folds, "by example, as a class comes from one video or picture; expect much worse on new ones"
