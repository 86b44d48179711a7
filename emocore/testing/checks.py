"""One function for each promise."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from emocore.core.components import Analysis, Component, Explainer, Provider
from emocore.cues import Absent
from emocore.hooks import Announcement
from emocore.testing.answers import Survey, surveyed
from emocore.testing.bench import Bench, Samples
from emocore.testing.material import Clip

_NEVER_ABSENT = ("shot", "faces", "bodies", "people")
_TOLERANCE = 1e-3


class ContractError(AssertionError):
    """A component broke a promise of its interface."""


@dataclass(frozen=True)
class Trial:
    """One component on a bench. Its checks share it."""

    bench: Bench
    name: str

    def component(self, options: Any = None) -> Component:
        return self.bench.component(self.name, options)

    @cached_property
    def survey(self) -> Survey:
        return surveyed(self.bench, self.name)

    def samples(self) -> list[Samples]:
        """The photos, the caller's clips, and those on which it really answers: two absences always agree."""
        wanted = (self.bench.photos, *self.bench.clips[1:], *self.survey.telling)
        return list({id(samples): samples for samples in wanted}.values())


def real_answer(trial: Trial) -> None:
    """Somewhere on the bench it gives evidence, a verdict, each of its cues, or an addition to a result."""
    if missing := trial.survey.missing:
        said = f" It said: {'; '.join(trial.survey.reasons[:5])}." if trial.survey.reasons else ""
        raise ContractError(
            f"'{trial.name}' gave no {' or '.join(missing)} for any picture on the bench, so the other checks prove "
            f"little.{said} If what it reads is not on the bench, pass `photos` or `clips` that show it."
        )


def empty_batch(trial: Trial) -> None:
    """A frame with nobody in it is no error."""
    trial.bench.run(trial.component(), [[trial.bench.photos[1]]])


def missing_cues(trial: Trial) -> None:
    """Absent cues and evidence are no error, in a photo or a video, and every row still gets an answer."""
    for samples in (trial.bench.photos[:1], trial.bench.clips[0]):
        trial.bench.run(trial.component(), [[_with_cues_withheld(sample) for sample in samples]])


def row_order(trial: Trial) -> None:
    """Reversing the photos, or the people in a frame, reverses the answers."""
    bench, component = trial.bench, trial.component()
    by_row = not (isinstance(component, Explainer) or (isinstance(component, Provider) and component.per == "frame"))
    for samples in trial.samples() if by_row else [bench.photos]:
        step = -1 if samples is bench.photos else 1  # a video's frames keep their order
        turned = [_with_rows_reversed(sample, bench.row_cues()) for sample in samples] if by_row else samples
        back = [answers[::-1] if by_row else answers for answers in bench.run(component, [turned[::step]])][::step]
        _require_same(bench.run(component, [samples]), back, "the order of the rows changes an answer")


def batch_size(trial: Trial) -> None:
    """Frames give the same answers together as one by one."""
    bench, component = trial.bench, trial.component()
    for samples in [bench.clips[0], *(one for one in trial.samples() if one is not bench.clips[0])]:
        apart = bench.run(component, [[sample] for sample in samples])
        _require_same(bench.run(component, [samples]), apart, "the batch size, or an earlier call, changes an answer")


def untouched_inputs(trial: Trial) -> None:
    """Pictures, cues and evidence are shared with other components, so they stay as they are."""
    for samples in trial.samples():
        own = [replace(one, batch=deepcopy(one.batch), readings=deepcopy(one.readings)) for one in samples]
        trial.bench.run(trial.component(), [own])
        before, after = ([(one.batch, one.readings) for one in some] for some in (samples, own))
        _require_same(before, after, "it writes to its inputs")


def saving_and_loading(trial: Trial) -> None:
    """Built again from its options as JSON, as workers and resumed jobs do, it gives the same answers."""
    first = trial.component()
    second = trial.component(first.options.model_validate_json(first.options.model_dump_json()))
    for samples in trial.samples():
        answers = (trial.bench.run(component, [samples]) for component in (first, second))
        _require_same(next(answers), next(answers), "a rebuilt component gives another answer")


_PROMISES = (real_answer, empty_batch, missing_cues, row_order, batch_size, untouched_inputs, saving_and_loading)


@dataclass(frozen=True)
class Check:
    """One promise of one component. Calling it raises `ContractError`, or the component's own error."""

    promise: Callable[[Trial], None]
    trial: Trial

    @property
    def name(self) -> str:
        return self.trial.name

    def __call__(self) -> None:
        self.promise(self.trial)

    def __str__(self) -> str:
        return f"{self.name}-{self.promise.__name__}"


def contract_checks(
    *names: str,
    photos: Sequence[object] = (),
    clips: Sequence[Clip] = (),
    plugins: Sequence[Announcement] = (),
    **settings: Any,
) -> list[Check]:
    """The checks for the named components. Nothing is loaded until one is called.

    The bench shows a smiling person from the waist up, in photos and a short clip, and two drawn walkers. A component
    that reads something else needs media of its own, or it fails `real_answer`.

    Args:
        names: Of components. Name a provider together with a modality that needs its cue.
        photos: Paths, RGB uint8 arrays, PIL images, or `Frame`s, which may bring `boxes` and row `cues`.
        clips: Paths of short videos, or lists of `Frame`s that have a `time_s`.
        plugins: Announcements of components that are not installed.
        settings: For `Pipeline`.
    """
    bench = Bench(names, photos, clips, plugins, settings)
    trials = [Trial(bench, name) for name in names]
    return [Check(promise, trial) for trial in trials for promise in _PROMISES]


def _with_cues_withheld(sample: Analysis) -> Analysis:
    gone = Absent("withheld by the check")
    cues = {cue: values if cue in _NEVER_ABSENT else [gone] * len(values) for cue, values in sample.batch.cues.items()}
    readings = [dict.fromkeys(one, gone) for one in sample.readings]
    verdicts = sample.fusion.fuse(readings, sample.modalities, sample.labels)
    return replace(sample, batch=replace(sample.batch, cues=cues), readings=readings, verdicts=verdicts)


def _with_rows_reversed(sample: Analysis, row_cues: set[str]) -> Analysis:
    row_cues = row_cues | set(sample.batch.frames[0].cues)
    cues = {cue: values[::-1] if cue in row_cues else values for cue, values in sample.batch.cues.items()}
    batch = replace(sample.batch, rows=sample.batch.rows[::-1], cues=cues)
    return replace(sample, batch=batch, readings=sample.readings[::-1], verdicts=sample.verdicts[::-1])


def _require_same(first: Any, second: Any, breach: str) -> None:
    if (place := next(_differences(first, second, ""), None)) is not None:
        raise ContractError(f"{breach}, at {place}")


def _differences(first: Any, second: Any, place: str) -> Iterator[str]:
    if type(first) is not type(second):
        yield place
    elif is_dataclass(first):
        for field in fields(first):
            yield from _differences(getattr(first, field.name), getattr(second, field.name), f"{place}.{field.name}")
    elif isinstance(first, Mapping) and first.keys() == second.keys():
        for key in first:
            yield from _differences(first[key], second[key], f"{place}[{key!r}]")
    elif isinstance(first, list | tuple) and len(first) == len(second):
        for index, pair in enumerate(zip(first, second, strict=True)):
            yield from _differences(pair[0], pair[1], f"{place}[{index}]")
    elif isinstance(first, np.ndarray | float):
        if np.shape(first) != np.shape(second) or not np.allclose(
            first, second, _TOLERANCE, _TOLERANCE, equal_nan=True
        ):
            yield place
    elif first != second:
        yield place
