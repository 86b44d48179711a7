"""Checks at the boundary, so that a plugin's mistake carries the plugin's name."""

import json
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np

from emocore.core.batch import Batch
from emocore.core.components import Modality, Provider
from emocore.core.evidence import Evidence, Verdict
from emocore.core.measures import Measure
from emocore.cues import Absent
from emocore.errors import EmocoreError, PluginError
from emocore.labels import CATEGORIES, DIMENSIONS

logger = logging.getLogger(__name__)
_NUMBERS = (float, int, np.floating, np.integer, np.bool_)


class _BreachError(Exception):
    pass


@contextmanager
def blamed_on(name: str) -> Iterator[None]:
    try:
        yield
    except EmocoreError:
        raise
    except _BreachError as breach:
        raise PluginError(f"Plugin '{name}' returned {breach}.") from None
    except Exception as error:
        raise PluginError(f"Plugin '{name}' failed: {type(error).__name__}: {error}") from error


def checked_cues(cues: Mapping[str, Sequence[Any]], provider: Provider, batch: Batch) -> dict[str, Sequence[Any]]:
    for cue in provider.gives:
        if cue not in cues:
            raise _BreachError(f"no '{cue}'")
        _check_count(cues[cue], len(batch.frames if provider.per == "frame" else batch.rows), f"{provider.per}s")
        if any(isinstance(one, np.ndarray) and one.dtype.kind == "f" and np.isnan(one).any() for one in cues[cue]):
            raise _BreachError(f"NaN in '{cue}'; use Absent(reason) for a missing value")
    return {cue: cues[cue] for cue in provider.gives}


def checked_evidence(answers: Sequence[Any], modality: Modality, batch: Batch) -> list[Evidence | Absent]:
    _check_count(answers, len(batch.rows), "rows")
    for answer in answers:
        if isinstance(answer, Evidence):
            _check_reading(answer, len(modality.labels))
            if not 0 <= answer.reliability <= 1:
                raise _BreachError(f"a reliability of {answer.reliability}, which is not from 0 to 1")
            if answer.features is not None and not (answer.features.ndim == 1 and np.isfinite(answer.features).all()):
                raise _BreachError("features that are not one row of finite numbers")
            check_values(answer.measured, modality.measures)
            json.dumps(dict(answer.details), allow_nan=False)
        elif not isinstance(answer, Absent):
            raise _BreachError(f"a {type(answer).__name__} in place of Evidence or Absent")
    return list(answers)


def checked_verdicts(verdicts: Sequence[Verdict], rows: int, labels: Sequence[str]) -> Sequence[Verdict]:
    _check_count(verdicts, rows, "people")
    for verdict in verdicts:
        _check_reading(verdict, len(labels))
    return verdicts


def check_measures(name: str, measures: Any) -> None:
    if not (isinstance(measures, Sequence) and all(isinstance(one, Measure) for one in measures)):
        raise PluginError(f"The `measures` of plugin '{name}' must be a tuple of emocore.plugin.Measure.")
    if len({one.name for one in measures}) < len(measures):
        raise PluginError(f"Plugin '{name}' declares two measures of one name. Rename one.")


def check_values(values: Mapping[str, Any], measures: Sequence[Measure]) -> None:
    ranges = {one.name: one.range for one in measures}
    for name, value in values.items():
        if not (isinstance(name, str) and isinstance(value, _NUMBERS) and math.isfinite(value)):
            raise _BreachError(f"{name} = {value!r}; a value is a finite number, and one that is unknown is left out")
        if name not in ranges:
            _warn_of_undeclared(name)
        elif bounds := ranges[name]:
            low, high = bounds
            slack = 1e-6 * max(abs(low), abs(high))  # float32 may overshoot
            if not low - slack <= value <= high + slack:
                raise _BreachError(f"{name} = {value}, which it declares to be from {low:g} to {high:g}")


@lru_cache(maxsize=256)
def _warn_of_undeclared(name: str) -> None:
    logger.warning("A plugin gives the value '%s' without declaring it in `measures`, so it gets no column.", name)


def _check_count(values: Sequence[Any], expected: int, what: str) -> None:
    if len(values) != expected:
        raise _BreachError(f"{len(values)} values for {expected} {what}")


def _check_reading(reading: Evidence | Verdict, labels: int) -> None:
    if reading.scores is not None:
        _check_shares("scores", reading.scores, labels)
        if abs(reading.scores.sum() - 1) > 1e-3:
            raise _BreachError(f"scores that sum to {reading.scores.sum():.3f}, not 1")
    if reading.categories is not None:
        _check_shares("categories", reading.categories, len(CATEGORIES))
    for name, value in reading.dimensions.items():
        if name not in DIMENSIONS or not 1 <= value <= 10:
            raise _BreachError(f"{name} = {value}; dimensions are {', '.join(DIMENSIONS)}, each from 1 to 10")


def _check_shares(what: str, values: Any, length: int) -> None:
    if not isinstance(values, np.ndarray) or values.shape != (length,):
        found = f"shape {values.shape}" if isinstance(values, np.ndarray) else f"type {type(values).__name__}"
        raise _BreachError(f"{what} of {found}, not a NumPy array of shape ({length},)")
    if not (values.min() >= 0 and values.max() <= 1 + 1e-6):
        raise _BreachError(f"{what} that are NaN or not from 0 to 1")
