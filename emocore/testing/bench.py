"""Runs one component at a time on real cues, whatever its interface."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from emocore.core.batch import Batch
from emocore.core.catalog import Catalog
from emocore.core.components import Analysis, Component, Explainer, Fusion, Modality, Provider
from emocore.hooks import Announcement
from emocore.media.frames import Frame, frame_of
from emocore.media.inputs import SAMPLE_PHOTO
from emocore.pipeline.assembly import built
from emocore.pipeline.contracts import checked_cues, checked_evidence, checked_verdicts
from emocore.pipeline.pipeline import Pipeline
from emocore.pipeline.recording import results_of
from emocore.pipeline.session import Session
from emocore.trained.heads import TrainableFusion

_SAMPLE_BOX = np.array([20.0, 12.0, 366.0, 512.0])


class Bench:
    """The samples are lists of one-frame analyses, which `run` joins into batches."""

    def __init__(
        self, names: Sequence[str], photos: Sequence[object], plugins: Sequence[Announcement], settings: dict[str, Any]
    ) -> None:
        self._names, self._photos, self._plugins, self._settings = names, photos, plugins, settings

    @cached_property
    def pipeline(self) -> Pipeline:
        kinds = {name: Catalog(self._plugins).entry(name).kind for name in self._names}
        named = {
            kind: [name for name in kinds if kinds[name] == kind] for kind in ("modality", "explainer", "provider")
        }
        chosen: dict[str, Any] = {
            "modalities": ["face", *named["modality"]],
            "explainers": named["explainer"],
            "device": "cpu",
        }
        return Pipeline(**chosen | self._settings, providers=named["provider"], plugins=self._plugins)

    def component(self, name: str, options: Any = None) -> Component:
        """A new instance."""
        kind = self.pipeline.catalog.load(name)
        options = options or kind.Options(**self.pipeline.settings.options.get(name, {}))
        component = built(kind, options, self.pipeline.resources)
        if isinstance(component, TrainableFusion):
            component.prepare(None, {**self.pipeline.assembly.providers, **self.pipeline.assembly.modalities})
        return component

    @cached_property
    def photos(self) -> list[Analysis]:
        """Two people, nobody, and the caller's own photos."""
        one = np.asarray(Image.open(SAMPLE_PHOTO))
        mirrored = np.array([1024, 0, 1024, 0]) + _SAMPLE_BOX[[2, 1, 0, 3]] * (-1, 1, -1, 1)
        pair = Frame(np.hstack([one, one[:, ::-1] // 2]), "pair", boxes=np.array([_SAMPLE_BOX, mirrored]))
        empty = Frame(one[:200, 340:].copy(), "nobody", boxes=np.zeros((0, 4)))
        frames = [pair, empty, *(frame_of(photo, "own") for photo in self._photos)]
        return [self._session().analyse([frame]) for frame in frames]

    @cached_property
    def clip(self) -> list[Analysis]:
        """One person who drifts to the right."""
        one, session = np.asarray(Image.open(SAMPLE_PHOTO)), self._session()
        frames = [
            Frame(np.roll(one, 4 * at, 1), "clip", at, 0.06 * at, _SAMPLE_BOX[None] + np.array([4, 0, 4, 0]) * at)
            for at in range(3)
        ]
        return [session.analyse([frame]) for frame in frames]

    def row_cues(self) -> set[str]:
        providers = self.pipeline.assembly.providers.values()
        return {cue for provider in providers if provider.per == "row" for cue in provider.gives}

    def run(self, component: Component, batches: Sequence[Sequence[Analysis]]) -> list[Any]:
        """Answers for each frame of consecutive batches of one stream."""
        memory = component.new_memory() if isinstance(component, Provider | Explainer) else None
        return [answer for samples in batches for answer in self._answers(component, samples, memory)]

    def _session(self) -> Session:
        return Session(replace(self.pipeline.assembly, explainers={}), self.pipeline.settings)

    def _answers(self, component: Component, samples: Sequence[Analysis], memory: Any) -> list[Any]:
        assembly, batch = self.pipeline.assembly, self._joined(samples)
        readings = [one for sample in samples for one in sample.readings]
        modalities, labels = assembly.modalities, assembly.labels
        by_row: Sequence[Any]
        if isinstance(component, Explainer):
            verdicts = [one for sample in samples for one in sample.verdicts]
            results = results_of(batch, readings, verdicts, modalities, labels)
            component.explain(Analysis(batch, readings, verdicts, results, modalities, assembly.fusion, labels), memory)
            return [result.model_dump(mode="json") for result in results]
        if isinstance(component, Provider):
            by_row = list(zip(*checked_cues(component.provide(batch, memory), component, batch).values(), strict=True))
            if component.per == "frame":
                return by_row
        elif isinstance(component, Modality):
            by_row = checked_evidence(component.predict(batch), component, batch)
        elif isinstance(component, Fusion):
            by_row = checked_verdicts(component.fuse(readings, modalities, labels), len(readings), labels)
        return [[by_row[index] for index in rows] for rows in batch.rows_by_frame()]

    def _joined(self, samples: Sequence[Analysis]) -> Batch:
        batches = [sample.batch for sample in samples]
        return Batch(
            [batch.frames[0] for batch in batches],
            [replace(row, frame_position=at) for at, batch in enumerate(batches) for row in batch.rows],
            {cue: [value for batch in batches for value in batch.cues[cue]] for cue in batches[0].cues},
        )
