"""Training a head on each modality, and a fusion over the heads."""

from collections.abc import Sequence

import numpy as np

from emocore.core.components import Fusion, Readings
from emocore.core.evidence import Evidence
from emocore.cues import Absent
from emocore.datasets.cache import Cache, fingerprint
from emocore.errors import PluginError, UsageError
from emocore.evaluation.metrics import Outcomes, metrics_of
from emocore.labels import EMOTIONS
from emocore.pipeline.contracts import blamed_on
from emocore.pipeline.pipeline import Pipeline
from emocore.trained.fitting import fit_head
from emocore.trained.folder import FUSION, code_digest
from emocore.trained.heads import Learned, Retrained, TrainableFusion, WithValues, features_of, with_outputs
from emocore.trained.space import LabelledRows
from emocore.training.card import Training
from emocore.training.preparing import Part, Prepared

_LEADING, _SUPPORTING = 1.0, 0.5


class HeadFit:
    """The heads, and what they and their fusion answer for examples that they have not seen."""

    def __init__(self, prepared: Prepared, pipeline: Pipeline) -> None:
        self._prepared, self._providers, space = prepared, pipeline.assembly.providers, prepared.space
        self._labelled = prepared.train.labelled(space, prepared.folds)
        self._labels, bases = space.labels or EMOTIONS, pipeline.assembly.modalities
        self.arrays: dict[str, dict[str, np.ndarray]] = {}
        columns = {name: self._fit_head(name) for name in bases}
        self._people = [dict(zip(columns, answers, strict=True)) for answers in zip(*columns.values(), strict=True)]
        leader = max(bases, key=self._merit)
        for name, base in bases.items():
            vote = (_LEADING if name == leader else _SUPPORTING) if space.classes else base.weight
            self.arrays[name]["vote"] = np.array([vote])
        self._heads = {name: Retrained(name, base, space, self.arrays[name]) for name, base in bases.items()}
        self._part = prepared.val or prepared.train

    def join(self, fusion: Fusion, name: str, seed: int, scratch: Cache) -> None:
        space, predicted = self._prepared.space, None
        with blamed_on(name):
            if isinstance(fusion, TrainableFusion):
                seen = [one.tobytes() for head in self.arrays.values() for one in head.values()]
                key = fingerprint(
                    name, fusion.options, code_digest(fusion), seed, seen, self._labelled.targets.tobytes()
                )
                arrays, predicted = fusion.fit(self._people, self._heads, self._labelled, seed, scratch.path(key))
                self.arrays[FUSION] = arrays
                fusion.prepare(Learned(space, tuple(self._heads), arrays), {**self._providers, **self._heads})
            if val := self._prepared.val:
                self._people = [{n: self._heads[n].answer(one) for n, one in row.items()} for row in val.people]
            if val or predicted is None:
                verdicts = WithValues(fusion, space).fuse(self._people, self._heads, self._labels)
                predicted = np.array([space.read(verdict, self._labels) for verdict in verdicts])
        self._predicted = predicted

    def training(self, seed: int) -> Training:
        prepared = self._prepared
        folds = f"{prepared.folds.max() + 1} folds"
        method = f"{folds}, which also chose the penalty and the calibration, {prepared.kept_apart}"
        headlines = {name: measure for name, measure in metrics_of(prepared.space).items() if measure.headline}
        heads = {name: self._alone(name, self._part) for name in self._heads if len(self._heads) > 1}
        alone = {
            head: {name: one.figure(outcomes) for name, one in headlines.items() if not np.isnan(one(outcomes))}
            for head, outcomes in heads.items()
        }
        return prepared.training(seed, method, self._part.outcomes(prepared.space, self._predicted), alone)

    def _fit_head(self, name: str) -> list[Evidence | Absent]:
        """Store the head's arrays, and return each row's held-out answer."""
        space = self._prepared.space
        features = _features(name, self._prepared.train.people)
        labelled = self._labelled[np.array(list(features), int)]
        _check_enough(name, labelled)
        fitted = fit_head(np.array(list(features.values()), np.float64), labelled)
        counts = labelled.class_counts
        self.arrays[name] = {"weights": fitted.weights, "bias": fitted.bias, "prior": counts / counts.sum()}
        outputs = dict(zip(features, fitted.held_out, strict=True))
        return [
            with_outputs(one, space, outputs[row]) if isinstance(one := readings[name], Evidence) and row in outputs
            else Absent("no features")
            for row, readings in enumerate(self._prepared.train.people)
        ]  # fmt: skip

    def _merit(self, name: str) -> float:
        """The first headline figure of a head with classes, on the examples that it can read."""
        measure = next(iter(metrics_of(self._prepared.space).values()))
        return measure(self._alone(name, self._prepared.train))

    def _alone(self, name: str, part: Part) -> Outcomes:
        space, answers = self._prepared.space, [readings[name] for readings in self._people]
        unknown = np.full(space.width, np.nan)
        rows = [space.read(one, self._labels) if isinstance(one, Evidence) else unknown for one in answers]
        return part.outcomes(space, np.array(rows))


def _features(name: str, people: Sequence[Readings]) -> dict[int, np.ndarray]:
    """By row."""
    found = {row: features_of(name, one) for row, all_ in enumerate(people) if isinstance(one := all_[name], Evidence)}
    features = {row: one for row, one in found.items() if one is not None}
    if len(widths := {len(one) for one in features.values()}) > 1:
        raise PluginError(
            f"Plugin '{name}' returned {min(widths)} features for one person and {max(widths)} for another."
        )
    return features


def _check_enough(name: str, labelled: LabelledRows) -> None:
    for target, column in zip((*labelled.space.classes, *labelled.space.ratings), labelled.targets.T, strict=True):
        if len(set(labelled.folds[~np.isnan(column)])) < 2:
            raise UsageError(
                f"'{name}' gives features for too few people or files to learn '{target}' and check it "
                f"({np.count_nonzero(~np.isnan(column))} rows). Add examples, or leave the modality out."
            )
