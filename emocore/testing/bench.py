"""Runs one component at a time on real cues, whatever its interface."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from emocore.core.batch import Batch
from emocore.core.catalog import Catalog
from emocore.core.components import Analysis, Component, Explainer, Fusion, Modality, Provider
from emocore.hooks import Announcement
from emocore.media.frames import Frame
from emocore.pipeline.assembly import built
from emocore.pipeline.contracts import checked_cues, checked_evidence, checked_verdicts
from emocore.pipeline.pipeline import Pipeline
from emocore.pipeline.recording import results_of
from emocore.pipeline.session import Session
from emocore.testing.material import Clip, own_clip, own_photo, sample_clip, sample_photos
from emocore.testing.walkers import walking_clip
from emocore.trained.heads import TrainableFusion

Samples = list[Analysis]  # of one frame each: unrelated photos, or one stream


class Bench:
    """Each sample is analysed once, when a check first wants it. `run` joins samples into batches."""

    def __init__(
        self,
        names: Sequence[str],
        photos: Sequence[object],
        clips: Sequence[Clip],
        plugins: Sequence[Announcement],
        settings: dict[str, Any],
    ) -> None:
        self._names, self._photos, self._clips, self._plugins, self._settings = names, photos, clips, plugins, settings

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
    def photos(self) -> Samples:
        """Two people, nobody, and the caller's own photos."""
        frames = [*sample_photos(), *map(own_photo, self._photos)]
        return [self._session().analyse([frame]) for frame in frames]

    @cached_property
    def clips(self) -> list[Samples]:
        """A glimpse of one person, and the caller's own clips."""
        own = [own_clip(clip, self.pipeline.settings.fps) for clip in self._clips]
        return [self._watched(frames) for frames in (sample_clip(), *own)]

    @cached_property
    def walkers(self) -> Samples:
        """Two people in full view, for long enough to read their walks."""
        return self._watched(walking_clip())

    def row_cues(self) -> set[str]:
        providers = self.pipeline.assembly.providers.values()
        return {cue for provider in providers if provider.per == "row" for cue in provider.gives}

    def run(self, component: Component, batches: Sequence[Sequence[Analysis]]) -> list[Any]:
        """Answers for each frame of consecutive batches of one stream."""
        memory = component.new_memory() if isinstance(component, Provider | Explainer) else None
        return [answer for samples in batches for answer in self._answers(component, samples, memory)]

    def _watched(self, frames: Sequence[Frame]) -> Samples:
        session = self._session()
        return [session.analyse([frame]) for frame in frames]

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
        shared = [cue for cue in batches[0].cues if all(cue in batch.cues for batch in batches)]
        return Batch(
            [batch.frames[0] for batch in batches],
            [replace(row, frame_position=at) for at, batch in enumerate(batches) for row in batch.rows],
            {cue: [value for batch in batches for value in batch.cues[cue]] for cue in shared},
        )
