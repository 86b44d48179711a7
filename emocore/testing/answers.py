"""Telling a real answer from none, and finding the samples on which a component gives one."""

from collections.abc import Iterator, Sized
from dataclasses import dataclass, fields
from typing import Any

from emocore.core.components import Component, Explainer, Provider
from emocore.core.evidence import Evidence, Verdict
from emocore.cues import Absent
from emocore.testing.bench import Bench, Samples

_ANSWER = "answer"


@dataclass(frozen=True)
class Survey:
    """What one component made of the bench."""

    telling: list[Samples]  # those that drew its real answers
    missing: list[str]  # what it never gave
    reasons: list[str]  # that it gave for being absent


def surveyed(bench: Bench, name: str) -> Survey:
    """The cheapest samples come first, and the search ends once the component has given all that it should."""
    component, telling, reasons = bench.component(name), [], []
    missing = [*component.gives] if isinstance(component, Provider) else [_ANSWER]
    for samples in _in_order_of_cost(bench):
        parts = list(_parts(component, samples, bench.run(component, [samples])))
        if given := {part for part, value in parts if part in missing and _is_real(value)}:
            telling.append(samples)
        reasons += [value.reason for _, value in parts if isinstance(value, Absent)]
        if not (missing := [part for part in missing if part not in given]):
            break
    return Survey(telling, missing, list(dict.fromkeys(reasons)))


def _in_order_of_cost(bench: Bench) -> Iterator[Samples]:
    yield bench.photos
    yield from bench.clips
    yield bench.walkers


def _parts(component: Component, samples: Samples, by_frame: list[Any]) -> Iterator[tuple[str, Any]]:
    """Each value, with the name of its cue if it is a provider's."""
    for sample, answers in zip(samples, by_frame, strict=True):
        if isinstance(component, Provider):
            for values in [answers] if component.per == "frame" else answers:
                yield from zip(component.gives, values, strict=True)
        elif isinstance(component, Explainer):
            yield _ANSWER, None if answers == sample.results[0].model_dump(mode="json") else answers
        else:
            yield from ((_ANSWER, answer) for answer in answers)


def _is_real(value: Any) -> bool:
    if isinstance(value, Evidence | Verdict):
        return any(_is_real(getattr(value, field.name)) for field in fields(value) if field.name != "reliability")
    if hasattr(value, "shape"):  # an array may have no axis, and then has no length
        return 0 not in value.shape
    return len(value) > 0 if isinstance(value, Sized) else not (value is None or isinstance(value, Absent))
