"""One stream's passage through a pipeline."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from emocore.batch import Batch, Frame, Row
from emocore.components import Analysis, Explainer, Provider
from emocore.cues import Absent
from emocore.errors import InputError
from emocore.evidence import Evidence
from emocore.media.arrays import frame_of
from emocore.pipeline.assembly import PEOPLE, Assembly
from emocore.pipeline.contracts import blamed_on, checked_cues, checked_evidence, checked_verdicts
from emocore.pipeline.recording import results_of
from emocore.pipeline.settings import Settings
from emocore.pipeline.smoothing import Smoother
from emocore.results.record import Result

MOST_PEOPLE = 2000  # in one frame


class Session:
    """Owns all that a stream remembers: tracks, windows and smoothing. Use each session from one thread at a time."""

    def __init__(self, assembly: Assembly, settings: Settings, source: str = "frames") -> None:
        self._assembly, self._settings, self._source = assembly, settings, source
        self._smoother = Smoother(settings.smoothing_s)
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
    ) -> Result:
        """Analyse the next frame, taken at `time_s` on any clock that does not run backwards."""
        if not (math.isfinite(time_s) and time_s >= self._last_time_s):
            cause = f"time_s {time_s} does not follow {self._last_time_s}. Start a new session for a new clock."
            raise InputError(self._source, cause)
        frame = replace(frame_of(image, self._source, boxes, cues), index=self._pushed, time_s=float(time_s))
        self._pushed, self._last_time_s = self._pushed + 1, time_s
        return self.analyse([frame]).results[0]

    def analyse(self, frames: Sequence[Frame]) -> Analysis:
        """Analyse the stream's next frames, or some photos."""
        return self.interpret(self.perceive(frames))

    def perceive(self, frames: Sequence[Frame]) -> Batch:
        """The first half of `analyse`: it finds the people. It shares no state with the other, so it may run ahead."""
        return self._with_cues(Batch([self._prepared(frame) for frame in frames]), self._finding)

    def interpret(self, batch: Batch) -> Analysis:
        assembly, batch = self._assembly, self._with_cues(batch, self._measuring)
        readings = self._readings(batch)
        with blamed_on(assembly.fusion_name):
            fused = assembly.fusion.fuse(readings, assembly.modalities, assembly.labels)
            verdicts = checked_verdicts(fused, len(readings), assembly.labels)
        results = results_of(batch, readings, verdicts, assembly.modalities, assembly.labels)
        analysis = Analysis(batch, readings, verdicts, results, assembly.modalities, assembly.fusion, assembly.labels)
        for name, explainer in assembly.explainers.items():
            with blamed_on(name):
                explainer.explain(analysis, self._memories[name])
        return analysis

    def _prepared(self, frame: Frame) -> Frame:
        check_boxes(frame)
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
        return [
            {name: self._smoother.smoothed(row, name, column[index]) for name, column in answers.items()}
            for index, row in enumerate(batch.rows)
        ]


def check_boxes(frame: Frame) -> None:
    boxes = [] if frame.boxes is None else frame.boxes.tolist()
    if len(boxes) > MOST_PEOPLE:
        raise InputError(frame.source, f"{len(boxes)} boxes are over the limit of {MOST_PEOPLE} people in a frame.")
    for left, top, right, bottom in boxes:
        if left >= frame.width or top >= frame.height or right <= 0 or bottom <= 0:
            box = f"{left:g}, {top:g}, {right:g}, {bottom:g}"
            raise InputError(frame.source, f"the box {box} lies outside the {frame.width}x{frame.height} picture.")
        if right <= 1 and bottom <= 1 < min(frame.width, frame.height):
            raise InputError(frame.source, "its boxes look like fractions of the picture. Give them in pixels.")
