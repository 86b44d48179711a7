"""`emocore train`, from Python."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from emocore.catalog import DISTRIBUTION
from emocore.components import Fusion, Readings
from emocore.cues import Absent
from emocore.errors import PluginError, UsageError
from emocore.evidence import Evidence
from emocore.hooks import Announcement
from emocore.labels import EMOTIONS
from emocore.pipeline.contracts import blamed_on
from emocore.pipeline.pipeline import Pipeline
from emocore.pipeline.settings import validated
from emocore.training.cache import Cache, fingerprint
from emocore.training.card import Training, card_of
from emocore.training.examples import Dataset
from emocore.training.figures import Outcomes, figures_of, mean_answers, measures_of
from emocore.training.fitting import fit_head
from emocore.training.fusing import Learned, Lesson, TrainableFusion
from emocore.training.heads import Retrained, WithValues, features_of, with_outputs
from emocore.training.layouts import read_dataset
from emocore.training.preparing import Part, Prepared, prepare
from emocore.training.provenance import Origin, code_digest
from emocore.training.stored import FUSION, Description, Model, check_destination, write_model

_LEADING, _SUPPORTING = 1.0, 0.5


def train(
    data: Dataset | str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    modalities: Sequence[str] | str = "face",
    fusion: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    cache: str | os.PathLike[str] | bool = True,
    progress: bool = False,
    plugins: Iterable[Announcement] = (),
    **settings: Any,
) -> Model:
    """Fit a calibrated head on each modality's frozen features, and a learned `fusion` over them if one is named.

    `data` is what `read_dataset` reads or returns, `cache` a folder or False, and `settings` are `Pipeline`'s.
    Running it again after a stop continues from the cache.
    """
    folder = Path(output).expanduser()
    check_destination(folder, overwrite)
    if settings.get("model"):
        raise UsageError("Training starts from the modalities' own features. Leave out `model`.")
    dataset = data.tidied() if isinstance(data, Dataset) else read_dataset(data)
    store = None if cache is False else Cache(None if cache is True else cache)
    with ExitStack() as stack:
        chosen: dict[str, Any] = settings | {"explainers": []}
        pipeline = stack.enter_context(Pipeline(modalities, plugins=plugins, progress=progress, **chosen))
        joiner = _fusion(pipeline, fusion)
        prepared = prepare(dataset, pipeline, store, seed, progress)
        scratch = store or Cache(stack.enter_context(TemporaryDirectory()))
        fit = _Fit(prepared, pipeline)
        fit.join(joiner, fusion or pipeline.assembly.fusion_name, seed, scratch)
        training = fit.training(seed)
        description = _description(pipeline, prepared, fusion if FUSION in fit.arrays else None, joiner, training)
        card = card_of(description, training, pipeline.resources.store.registry)
        check_destination(folder, overwrite)
        seen = [content.digest for content in prepared.train.contents]
        write_model(folder, description, fit.arrays, _bundled(pipeline, description), seen, card)
    return Model.load(folder)


def _fusion(pipeline: Pipeline, name: str | None) -> Fusion:
    if name in (None, pipeline.assembly.fusion_name):
        return pipeline.assembly.fusion
    kind = pipeline.catalog.load(str(name), "fusion")
    if not issubclass(kind, TrainableFusion):
        raise UsageError(f"The fusion '{name}' has nothing to train. Name it when you run the model.")
    with blamed_on(str(name)):
        return kind(
            validated(kind.Options, pipeline.settings.options.get(str(name), {}), str(name)), pipeline.resources
        )


class _Fit:
    """The heads, and what they and their fusion answer for examples that they have not seen."""

    def __init__(self, prepared: Prepared, pipeline: Pipeline) -> None:
        self._prepared, self._providers, space = prepared, pipeline.assembly.providers, prepared.space
        self._lesson = prepared.train.lesson(space, prepared.folds)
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
                key = fingerprint(name, fusion.options, code_digest(fusion), seed, seen, self._lesson.targets.tobytes())
                arrays, predicted = fusion.fit(self._people, self._heads, self._lesson, seed, scratch.path(key))
                self.arrays[FUSION] = arrays
                fusion.prepare(Learned(space, tuple(self._heads), arrays), {**self._providers, **self._heads})
            if val := self._prepared.val:
                self._people = [{n: self._heads[n].answer(one) for n, one in row.items()} for row in val.people]
            if val or predicted is None:
                verdicts = WithValues(fusion, space).fuse(self._people, self._heads, self._labels)
                predicted = np.array([space.read(verdict, self._labels) for verdict in verdicts])
        self._predicted = predicted

    def training(self, seed: int) -> Training:
        prepared, space = self._prepared, self._prepared.space
        folds = f"{prepared.folds.max() + 1} folds"
        method = f"{folds}, which also chose the penalty and the calibration, {prepared.kept_apart}"
        counts = np.nansum(prepared.train.dataset.targets(space)[:, space.class_columns], 0)
        headlines = {name: measure for name, measure in measures_of(space).items() if measure.headline}
        heads = {name: self._alone(name, self._part) for name in self._heads if len(self._heads) > 1}
        return Training(
            data=prepared.train.dataset.name,
            seed=seed,
            examples=len(prepared.train.dataset.examples),
            classes=dict(zip(space.classes, map(int, counts), strict=True)),
            left_out=prepared.left_out,
            method="the validation split, which training never saw" if prepared.val else method,
            held_out=len(self._part.dataset.examples),
            figures=figures_of(self._outcomes(self._predicted, self._part)),
            alone={
                head: {name: one.figure(outcomes) for name, one in headlines.items() if not np.isnan(one(outcomes))}
                for head, outcomes in heads.items()
            },
        )

    def _fit_head(self, name: str) -> list[Evidence | Absent]:
        """Store the head's arrays, and return each row's held-out answer."""
        space = self._prepared.space
        features = _features(name, self._prepared.train.people)
        lesson = self._lesson[np.array(list(features), int)]
        _check_enough(name, lesson)
        fitted = fit_head(np.array(list(features.values()), np.float64), lesson)
        counts = lesson.weights @ np.nan_to_num(lesson.targets[:, space.class_columns]) + 0.5
        self.arrays[name] = {"weights": fitted.weights, "bias": fitted.bias, "prior": counts / counts.sum()}
        outputs = dict(zip(features, fitted.held_out, strict=True))
        return [
            with_outputs(one, space, outputs[row]) if isinstance(one := readings[name], Evidence) and row in outputs
            else Absent("no features")
            for row, readings in enumerate(self._prepared.train.people)
        ]  # fmt: skip

    def _merit(self, name: str) -> float:
        """The first headline figure of a head with classes, on the examples that it can read."""
        measure = next(iter(measures_of(self._prepared.space).values()))
        return measure(self._alone(name, self._prepared.train))

    def _alone(self, name: str, part: Part) -> Outcomes:
        space, answers = self._prepared.space, [readings[name] for readings in self._people]
        unknown = np.full(space.width, np.nan)
        rows = [space.read(one, self._labels) if isinstance(one, Evidence) else unknown for one in answers]
        return self._outcomes(np.array(rows), part)

    def _outcomes(self, predicted: np.ndarray, part: Part) -> Outcomes:
        space = self._prepared.space
        truth = part.dataset.targets(space)
        return Outcomes(space, truth, mean_answers(predicted, part.owners, len(truth)), part.groups)


def _features(name: str, people: Sequence[Readings]) -> dict[int, np.ndarray]:
    """By row."""
    found = {row: features_of(name, one) for row, all_ in enumerate(people) if isinstance(one := all_[name], Evidence)}
    features = {row: one for row, one in found.items() if one is not None}
    if len(widths := {len(one) for one in features.values()}) > 1:
        raise PluginError(
            f"Plugin '{name}' returned {min(widths)} features for one person and {max(widths)} for another."
        )
    return features


def _check_enough(name: str, lesson: Lesson) -> None:
    for target, column in zip((*lesson.space.classes, *lesson.space.ratings), lesson.targets.T, strict=True):
        if len(set(lesson.folds[~np.isnan(column)])) < 2:
            raise UsageError(
                f"'{name}' gives features for too few people or files to learn '{target}' and check it "
                f"({np.count_nonzero(~np.isnan(column))} rows). Add examples, or leave the modality out."
            )


def _description(
    pipeline: Pipeline, prepared: Prepared, fusion_name: str | None, fusion: Fusion, training: Training
) -> Description:
    modalities, providers = pipeline.assembly.modalities, pipeline.assembly.providers
    # A modality's defaults are stored too, since a later release may change them.
    options = {name: one.options.model_dump(mode="json") for name, one in modalities.items()}
    others: Mapping[str, Any] = {**providers, fusion_name or pipeline.assembly.fusion_name: fusion}
    options |= {name: one.options.model_dump(mode="json", exclude_unset=True) for name, one in others.items()}
    foreign = [name for name in modalities if not pipeline.catalog.entry(name).origin.startswith(f"{DISTRIBUTION} ")]
    origins = {name: Origin.of(one) for name, one in {**providers, **modalities}.items()}
    return Description(
        emocore=version(DISTRIBUTION),
        space=prepared.space,
        modalities=list(modalities),
        fusion=fusion_name,
        providers=pipeline.settings.providers,
        options={name: values for name, values in options.items() if values},
        origins=origins | ({fusion_name: Origin(revision=fusion.revision, weights={})} if fusion_name else {}),
        code={name: code_digest(modalities[name]) for name in foreign},
        training=training.model_dump(mode="json"),
    )


def _bundled(pipeline: Pipeline, description: Description) -> dict[str, Path]:
    """The weights behind the features that a later release may replace."""
    store = pipeline.resources.store
    names = {name for origin in description.origins.values() for name in origin.weights} & store.registry.models.keys()
    return {name: store.file(name) for name in sorted(names) if store.registry.model(name).source.bundled}
