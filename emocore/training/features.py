"""A dataset's frozen features or network inputs, through two caches: their own, and one of the cues behind them."""

import functools
import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np
from tqdm import tqdm

from emocore.core.batch import Batch
from emocore.core.catalog import DISTRIBUTION
from emocore.core.components import Component, Modality, Provider, Readings
from emocore.core.evidence import Evidence, Verdict
from emocore.cues import Absent, Pose
from emocore.datasets.cache import Cache, fingerprint
from emocore.datasets.examples import Example
from emocore.datasets.observing import Moment, Observation, Observer, by_file
from emocore.datasets.splits import Content
from emocore.pipeline.assembly import Assembly, assemble
from emocore.pipeline.pipeline import Pipeline
from emocore.pipeline.settings import merged
from emocore.runtime.crops import array_of, rows_of
from emocore.trained.folder import Origin, code_digest
from emocore.trained.network import NetworkModality

_GLANCE_FROM_SIDE = 512


class Extractor:
    def __init__(self, pipeline: Pipeline, cache: Cache | None, *, inputs: bool = False) -> None:
        """With `inputs`, what goes into the modalities' networks stands in for their features."""
        self._cache, settings = cache, pipeline.settings
        quick = {name: one.quick for name, one in pipeline.assembly.providers.items() if one.quick}
        glance = settings.model_copy(update={"options": merged(quick, settings.options)})
        assemblies = ((pipeline.assembly, settings), (assemble(glance, pipeline.catalog, pipeline.resources), glance))
        self._thorough, self._glance = (
            Observer(with_cached_cues(sampling(assembly) if inputs else assembly, cache), own)
            for assembly, own in assemblies
        )
        components = {**pipeline.assembly.providers, **pipeline.assembly.modalities}
        self._setup = fingerprint(_setup(components), settings.face_crops, settings.fps, inputs)
        self.cached = 0  # examples that needed no work

    def extract(self, examples: Sequence[Example], contents: Sequence[Content], progress: bool) -> list[Observation]:
        """Each file's features are stored as soon as they are known, so a stopped run loses nothing."""
        found: dict[int, Observation] = {}
        for rows in tqdm(by_file(examples), "Features", unit="file", leave=False, disable=None if progress else True):
            observations = self._of_file([examples[row] for row in rows], contents[rows[0]])
            found.update(zip(rows, observations, strict=True))
        return [found[row] for row in range(len(examples))]

    def _of_file(self, examples: Sequence[Example], content: Content) -> list[Observation]:
        key = fingerprint(self._setup, content.digest, [(one.box, one.start_s, one.end_s) for one in examples])
        stored = self._cache.get(key) if self._cache else None
        if stored is None:
            observations = self._observed(examples, content)
            stored = [[_essentials(moment.readings) for moment in one.moments] for one in observations]
            if any(one.problem for one in observations):
                return observations
            if self._cache:
                self._cache.put(key, stored)
        else:
            self.cached += len(examples)
        return [Observation([Moment(readings, Verdict()) for readings in moments]) for moments in stored]

    def _observed(self, examples: Sequence[Example], content: Content) -> list[Observation]:
        if content.side > _GLANCE_FROM_SIDE and not any(example.box for example in examples):
            glanced = self._glance.observe(examples)
            if any(moment.has_face for moment in glanced[0].moments):
                return glanced
        return self._thorough.observe(examples)


def _essentials(readings: Readings) -> Readings:
    def compact(features: np.ndarray | None) -> np.ndarray | None:
        return features if features is None or features.dtype == np.uint8 else features.astype(np.float32)

    return {
        name: replace(one, details={}, features=compact(one.features)) if isinstance(one, Evidence) else one
        for name, one in readings.items()
    }


def _setup(components: Mapping[str, Component]) -> list[object]:
    described = [(n, one.options.model_dump_json(), Origin.of(one), code_digest(one)) for n, one in components.items()]
    return [version(DISTRIBUTION), *described]


def with_cached_cues(assembly: Assembly, cache: Cache | None) -> Assembly:
    if cache is None:
        return assembly
    setup = fingerprint(_setup(assembly.providers))
    providers = {name: _CachedCues(one, cache, fingerprint(name, setup)) for name, one in assembly.providers.items()}
    return replace(assembly, providers=dict(providers))


class _CachedCues(Provider):
    """Keeps the cues of a photo that comes alone, so that a change to a modality repeats no perception."""

    def __init__(self, provider: Provider, cache: Cache, setup: str) -> None:
        super().__init__(provider.options, provider.resources)
        self.gives, self.per = provider.gives, provider.per
        self._provider, self._cache, self._setup = provider, cache, setup

    def new_memory(self) -> Any:
        return self._provider.new_memory()

    def provide(self, batch: Batch, memory: Any) -> Mapping[str, Sequence[Any]]:
        frame, *others = batch.frames
        if others or frame.time_s is not None:  # cues of video depend on the frames before
            return self._provider.provide(batch, memory)
        step = max(1, max(frame.image.shape) // 512)  # hashing every pixel would cost more than most providers
        pixels = hashlib.sha256(frame.image[::step, ::step].tobytes()).hexdigest()
        boxes = None if frame.boxes is None else frame.boxes.tolist()
        key = fingerprint(self._setup, frame.source, pixels, frame.image.shape, boxes, frame.is_face_crop)
        fresh = functools.cache(lambda: self._provider.provide(batch, memory))

        def mask(cue: str, row: int) -> np.ndarray | None:
            return self._cache.remembered(lambda: getattr(fresh()[cue][row], "silhouette", None), key, cue, row)

        # Few modalities read a pose's mask, so that is computed and stored only when one does.
        cues = self._cache.remembered(lambda: _with_masks(fresh(), lambda cue, row: None), key)
        return _with_masks(cues, lambda cue, row: functools.partial(mask, cue, row))


def _with_masks(cues: Mapping[str, Sequence[Any]], mask_of: Callable[[str, int], Any]) -> dict[str, Sequence[Any]]:
    def changed(cue: str, row: int, value: Any) -> Any:
        return replace(value, silhouette=mask_of(cue, row)) if isinstance(value, Pose) else value

    posed = [cue for cue, values in cues.items() if any(isinstance(one, Pose) for one in values)]
    return {**cues, **{cue: [changed(cue, *pair) for pair in enumerate(cues[cue])] for cue in posed}}


class _Sampler(Modality):
    """Its features are the bytes of the inputs."""

    def __init__(self, base: NetworkModality) -> None:
        super().__init__(base.options, base.resources)
        self._base = base

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        samples = self._base.samples(batch)
        columns = zip(*(one for one in samples if not isinstance(one, Absent)), strict=True)
        arrays = zip(*(array_of(rows_of(column)) for column in columns), strict=True)
        return [one if isinstance(one, Absent) else Evidence(features=self._packed(next(arrays))) for one in samples]

    def _packed(self, arrays: Sequence[np.ndarray]) -> np.ndarray:
        parts = zip(arrays, self._base.inputs, strict=True)
        return np.concatenate(
            [np.asarray(part, kind.dtype).reshape(kind.shape).ravel().view(np.uint8) for part, kind in parts]
        )


def sampling(assembly: Assembly) -> Assembly:
    samplers = {name: _Sampler(one) for name, one in assembly.modalities.items() if isinstance(one, NetworkModality)}
    return replace(assembly, modalities=dict(samplers))


def inputs_in(people: Sequence[Readings], name: str, modality: NetworkModality) -> list[np.ndarray]:
    """An array for each of the modality's inputs, with a row for each person."""
    packed = [answer.features for one in people if isinstance(answer := one[name], Evidence)]
    inputs, start = [], 0
    for kind in modality.inputs:
        end = start + math.prod(kind.shape) * np.dtype(kind.dtype).itemsize
        part = np.stack([row[start:end] for row in packed if row is not None])
        inputs.append(part.view(kind.dtype).reshape(len(people), *kind.shape))
        start = end
    return inputs
