"""One stream's passage through a pipeline."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from emocore.core.batch import Batch, Row
from emocore.core.components import Analysis, Explainer, Modality, Provider
from emocore.core.evidence import Evidence
from emocore.core.memory import TrackMemory
from emocore.cues import Absent
from emocore.errors import InputError
from emocore.media.frames import Frame, frame_of
from emocore.media.sound import sound_of
from emocore.pipeline.assembly import PEOPLE, Assembly
from emocore.pipeline.contracts import blamed_on, check_values, checked_cues, checked_evidence, checked_verdicts
from emocore.pipeline.recording import recorded, results_of
from emocore.pipeline.settings import Settings
from emocore.results.record import Result

_FORGET_AFTER = 6  # time constants


class Session:
    """Owns all that a stream remembers: tracks, windows and smoothing. Use each session from one thread at a time."""

    def __init__(self, assembly: Assembly, settings: Settings, source: str = "frames") -> None:
        self._assembly, self._settings, self._source = assembly, settings, source
        self._smoother = Smoother(settings.smoothing_s, assembly.modalities)
        self._memories = {}
        stateful: dict[str, Provider | Explainer] = {**assembly.providers, **assembly.explainers}
        for name, component in stateful.items():
            with blamed_on(name):
                self._memories[name] = component.new_memory()
        providers = list(assembly.providers.items())
        found = 1 + max(at for at, (_, provider) in enumerate(providers) if PEOPLE in provider.gives)
        self._finding, self._measuring = providers[:found], providers[found:]
        self._pushed = 0
        self._last_time_s = -math.inf

    def push(
        self,
        image: object,
        time_s: float,
        *,
        boxes: ArrayLike | None = None,
        cues: Mapping[str, Sequence[Any]] | None = None,
        sound: ArrayLike | None = None,
        sound_rate: int | None = None,
    ) -> Result:
        """Analyse the next frame.

        Args:
            image: An (H, W, 3) RGB uint8 array or a PIL image.
            time_s: When it was taken, on any clock that does not run backwards.
            boxes: (N, 4) people as x1, y1, x2, y2 in pixels, in place of detection.
            cues: Row cues by name, in place of their providers, with one value for each box.
            sound: What was recorded since the frame before, as (samples,) or (samples, channels): floats from -1 to 1,
                or int16. It is taken to end at `time_s`.
            sound_rate: Its samples a second.
        """
        if not (math.isfinite(time_s) and time_s >= self._last_time_s):
            cause = f"time_s {time_s} does not follow {self._last_time_s}. Start a new session for a new clock."
            raise InputError(self._source, cause)
        frame = replace(frame_of(image, self._source, boxes, cues), index=self._pushed, time_s=float(time_s))
        if sound is not None:
            frame = replace(frame, sound=sound_of(sound, sound_rate, time_s, self._source))
        self._pushed, self._last_time_s = self._pushed + 1, time_s
        return self.analyse([frame]).results[0]

    def analyse(self, frames: Sequence[Frame]) -> Analysis:
        """Analyse the stream's next frames, or some photos."""
        return self.interpret(self.perceive(frames))

    def perceive(self, frames: Sequence[Frame]) -> Batch:
        """The first half of `analyse`: it finds the people. It shares no state with the other, so it may run ahead."""
        return self._with_cues(Batch([self._prepared(frame) for frame in frames]), self._finding)

    def interpret(self, batch: Batch) -> Analysis:
        """The second half: the other cues, the modalities, smoothing, fusion and the explainers."""
        assembly, batch = self._assembly, self._with_cues(batch, self._measuring)
        readings = self._readings(batch)
        with blamed_on(assembly.fusion_name):
            fused = assembly.fusion.fuse(readings, assembly.modalities, assembly.labels)
            verdicts = checked_verdicts(fused, len(readings), assembly.labels)
            for verdict in verdicts:
                check_values(verdict.values, assembly.fusion.measures)
        results = results_of(batch, readings, verdicts, assembly.modalities, assembly.labels)
        analysis = Analysis(batch, readings, verdicts, results, assembly.modalities, assembly.fusion, assembly.labels)
        for name, explainer in assembly.explainers.items():
            with blamed_on(name):
                explainer.explain(analysis, self._memories[name])
                if explainer.measures:
                    self._record_values(results)
        return analysis

    def _record_values(self, results: Sequence[Result]) -> None:
        for person in (person for result in results for person in result.people):
            check_values(person.values or {}, self._assembly.person_measures)
            person.values = recorded(person.values or {})

    def _prepared(self, frame: Frame) -> Frame:
        image = frame.image.view()
        image.flags.writeable = False
        return replace(frame, image=image, is_face_crop=frame.is_face_crop or self._settings.face_crops)

    def _with_cues(self, batch: Batch, providers: Sequence[tuple[str, Provider]]) -> Batch:
        brought = set.intersection(*(set(frame.cues) for frame in batch.frames))
        own = {cue: [value for frame in batch.frames for value in frame.cues[cue]] for cue in brought}
        for name, provider in providers:
            if brought.issuperset(provider.gives):
                cues: Mapping[str, Sequence[Any]] = {}
            else:
                with blamed_on(name):
                    cues = checked_cues(provider.provide(batch, self._memories[name]), provider, batch)
            batch = replace(batch, cues={**batch.cues, **cues, **own})
            if PEOPLE in cues:
                found = enumerate(zip(batch.frames, cues[PEOPLE], strict=True))
                batch = replace(batch, rows=[Row(frame, at, one) for at, (frame, figures) in found for one in figures])
        return batch

    def _readings(self, batch: Batch) -> list[dict[str, Evidence | Absent]]:
        answers = {}
        for name, modality in self._assembly.modalities.items():
            with blamed_on(name):
                answers[name] = checked_evidence(modality.predict(batch), modality, batch) if batch.rows else []
        for index, living in enumerate(batch.cues.get("living", ())):
            if isinstance(living, Absent):  # no modality has a say on a statue
                for column in answers.values():
                    column[index] = living
        return [
            {name: self._smoother.smoothed(row, name, column[index]) for name, column in answers.items()}
            for index, row in enumerate(batch.rows)
        ]


class Smoother:
    """An exponential average on media time. It comes before fusion, so the reported parts still add up."""

    def __init__(self, time_constant_s: float, modalities: Mapping[str, Modality] | None = None) -> None:
        self._time_constant_s = time_constant_s
        self._unsmoothed = {
            name: {one.name for one in modality.measures if not one.smoothed}
            for name, modality in (modalities or {}).items()
        }
        self._earlier: TrackMemory[tuple[float, Evidence]] = TrackMemory(_FORGET_AFTER * time_constant_s)

    def smoothed(self, row: Row, modality: str, answer: Evidence | Absent) -> Evidence | Absent:
        time_s = row.frame.time_s
        if time_s is None or not self._time_constant_s or isinstance(answer, Absent):
            return answer
        if earlier := self._earlier.get((modality, row.figure.id), time_s):
            kept = math.exp((earlier[0] - time_s) / self._time_constant_s)
            answer = _blended(earlier[1], answer, kept, self._unsmoothed.get(modality, ()))
        self._earlier.put((modality, row.figure.id), time_s, (time_s, answer))
        return answer


def _blended(old: Evidence, new: Evidence, kept: float, unsmoothed: Collection[str]) -> Evidence:
    def mix(before: np.ndarray | None, now: np.ndarray | None) -> np.ndarray | None:
        return now if before is None or now is None else now + kept * (before - now)

    def mix_named(before: Mapping[str, float], now: Mapping[str, float]) -> dict[str, float]:
        return {name: one + kept * (before[name] - one) if name in before else one for name, one in now.items()}

    return replace(
        new,
        scores=mix(old.scores, new.scores),
        categories=mix(old.categories, new.categories),
        dimensions=mix_named(old.dimensions, new.dimensions),
        values=mix_named({name: float(one) for name, one in old.values.items() if name not in unsmoothed}, new.values),
    )
