"""One function for each promise."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np

from emocore.core.components import Analysis, Explainer, Provider
from emocore.cues import Absent
from emocore.hooks import Announcement
from emocore.testing.bench import Bench

_NEVER_ABSENT = ("shot", "faces", "bodies", "people")
_TOLERANCE = 1e-3


class ContractError(AssertionError):
    """A component broke a promise of its interface."""


def empty_batch(bench: Bench, name: str) -> None:
    """A frame with nobody in it is no error."""
    bench.run(bench.component(name), [[bench.photos[1]]])


def missing_cues(bench: Bench, name: str) -> None:
    """Absent cues and evidence are no error, and every row still gets an answer."""
    gone, sample = Absent("withheld by the check"), bench.photos[0]
    cues = {cue: values if cue in _NEVER_ABSENT else [gone] * len(values) for cue, values in sample.batch.cues.items()}
    readings = [dict.fromkeys(one, gone) for one in sample.readings]
    verdicts = sample.fusion.fuse(readings, sample.modalities, sample.labels)
    emptied = replace(sample, batch=replace(sample.batch, cues=cues), readings=readings, verdicts=verdicts)
    bench.run(bench.component(name), [[emptied]])


def row_order(bench: Bench, name: str) -> None:
    """Reversing the photos, and the people in them, reverses the answers."""
    component = bench.component(name)
    forward = bench.run(component, [bench.photos])
    if isinstance(component, Explainer) or (isinstance(component, Provider) and component.per == "frame"):
        backward = bench.run(component, [bench.photos[::-1]])
    else:
        turned = [_with_rows_reversed(sample, bench.row_cues()) for sample in bench.photos[::-1]]
        backward = [answers[::-1] for answers in bench.run(component, [turned])]
    _require_same(forward, backward[::-1], "the order of the rows changes an answer")


def batch_size(bench: Bench, name: str) -> None:
    """Frames give the same answers together as one by one."""
    component = bench.component(name)
    for samples in (bench.photos, bench.clip):
        apart = bench.run(component, [[sample] for sample in samples])
        _require_same(bench.run(component, [samples]), apart, "the batch size, or an earlier call, changes an answer")


def untouched_inputs(bench: Bench, name: str) -> None:
    """Pictures, cues and evidence are shared with other components, so they stay as they are."""
    sample = bench.photos[0]
    own = replace(sample, batch=deepcopy(sample.batch), readings=deepcopy(sample.readings))
    bench.run(bench.component(name), [[own]])
    _require_same((sample.batch, sample.readings), (own.batch, own.readings), "it writes to its inputs")


def saving_and_loading(bench: Bench, name: str) -> None:
    """Built again from its options as JSON, as workers and resumed jobs do, it gives the same answers."""
    first = bench.component(name)
    second = bench.component(name, first.options.model_validate_json(first.options.model_dump_json()))
    answers = (bench.run(component, [bench.photos[:1]]) for component in (first, second))
    _require_same(next(answers), next(answers), "a rebuilt component gives another answer")


_PROMISES = (empty_batch, missing_cues, row_order, batch_size, untouched_inputs, saving_and_loading)


@dataclass(frozen=True)
class Check:
    name: str
    promise: Callable[[Bench, str], None]
    bench: Bench

    def __call__(self) -> None:
        self.promise(self.bench, self.name)

    def __str__(self) -> str:
        return f"{self.name}-{self.promise.__name__}"


def contract_checks(
    *names: str, photos: Sequence[object] = (), plugins: Sequence[Announcement] = (), **settings: Any
) -> list[Check]:
    """The checks for the named components. Nothing is loaded until one is called.

    Name a provider together with a modality that needs its cue. `photos` adds arrays or PIL images in which the
    component finds something. `plugins` and `settings` go to `Pipeline`.
    """
    bench = Bench(names, photos, plugins, settings)
    return [Check(name, promise, bench) for name in names for promise in _PROMISES]


def _with_rows_reversed(sample: Analysis, row_cues: set[str]) -> Analysis:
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
