"""The four interfaces that plugins implement."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from emocore.core.batch import Batch
from emocore.core.evidence import Evidence, Verdict
from emocore.core.measures import Measure
from emocore.cues import Absent
from emocore.labels import EMOTIONS
from emocore.results.record import Result
from emocore.runtime.resources import Resources


class Options(BaseModel):
    """Base of every component's options."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Component(ABC):  # noqa: B024
    """Built once per pipeline and shared by its streams and threads, so it keeps no state between calls.

    Args:
        options: An instance of its `Options`, with the user's settings.
        resources: The pipeline's models, device and threads.
    """

    Options: ClassVar[type[BaseModel]] = Options
    needs: tuple[str, ...] = ()  # cues that must be computed
    uses: tuple[str, ...] = ()  # cues that it reads only if something else needs them
    revision: ClassVar[int] = 1  # raise it when a change of code alters its cues or features: stored models check it
    # By earlier revision, the options under which it still gives what it gave then. A stored model runs with them.
    former: ClassVar[Mapping[int, Mapping[str, Any]]] = {}

    def __init__(self, options: Any, resources: Resources) -> None:
        self.options = options
        self.resources = resources


class Provider(Component):
    """Makes cues. A cue's default provider is the one announced under the cue's name."""

    gives: tuple[str, ...]
    per: Literal["frame", "row"] = "row"
    quick: ClassVar[Mapping[str, Any]] = {}  # options that save time where only a photo's main person is wanted
    thorough: ClassVar[Mapping[str, Any]] = {}  # options with which it misses the fewest people, as blurring must

    def new_memory(self) -> Any:
        """State for one stream, which is handed back with each of its batches."""
        return None

    @abstractmethod
    def provide(self, batch: Batch, memory: Any) -> Mapping[str, Sequence[Any]]:
        """Compute the cues in `gives`.

        Args:
            batch: The frames, with the cues in `needs`. It has no rows until the people are found.
            memory: What `new_memory` returned for this stream.

        Returns:
            For each cue, one value per frame or row, as `per` says; `Absent` where there is none.
        """


class Modality(Component):
    """Reads emotion from cues."""

    labels: tuple[str, ...] = EMOTIONS  # it votes if these are the pipeline's labels, or some of them
    prior: np.ndarray | None = None  # (len(labels),) shares that its scores are calibrated for; None if equal
    weight: float = 0.5  # 1 for a cue that can be trusted alone, less for one that supports others
    measures: Sequence[Measure] = ()  # what its `Evidence.values` hold
    retrained: bool = False  # true where a user's model has replaced its head
    # Modalities ("module:Class") that take its name and options when its option `architecture` names one.
    architectures: ClassVar[Mapping[str, str]] = {}

    @abstractmethod
    def predict(self, batch: Batch) -> Sequence[Evidence | Absent]:
        """Read each person.

        Args:
            batch: At least one row, with the cues in `needs`. For row `i`, a row cue is `batch.cues[name][i]`, and a
                frame cue is `batch.cues[name][batch.rows[i].frame_position]`.

        Returns:
            One answer per row, in order.
        """


Readings = Mapping[str, Evidence | Absent]  # one person's, by modality


class Fusion(Component):
    """Joins the modalities' evidence."""

    measures: Sequence[Measure] = ()  # what its `Verdict.values` hold

    @abstractmethod
    def fuse(
        self, people: Sequence[Readings], modalities: Mapping[str, Modality], labels: tuple[str, ...]
    ) -> Sequence[Verdict]:
        """Join each person's readings.

        Args:
            people: Each person's answers by modality, already smoothed. Any of them may be `Absent`.
            modalities: The run's, by name, for their `labels`, `prior` and `weight`.
            labels: What the verdicts' scores are over.

        Returns:
            One verdict per person, in order.
        """


@dataclass(frozen=True)
class Analysis:
    """A batch after fusion. `readings` and `verdicts` follow `batch.rows`; `results` follow `batch.frames`."""

    batch: Batch
    readings: Sequence[Readings]
    verdicts: Sequence[Verdict]
    results: Sequence[Result]
    modalities: Mapping[str, Modality]
    fusion: Fusion
    labels: tuple[str, ...]


class Explainer(Component):
    """Adds to finished results: the scene, the group, anomalies, sentences."""

    writes: ClassVar[tuple[str, ...]] = ()  # the fields of a result, or of its people, that it fills in
    measures: Sequence[Measure] = ()  # what it adds to each person's `values`

    def new_memory(self) -> Any:
        """State for one stream, which is handed back with each of its batches."""
        return None

    @abstractmethod
    def explain(self, analysis: Analysis, memory: Any) -> None:
        """Fill in fields of `analysis.results`.

        Args:
            analysis: The batch after fusion, with what the explainers before this one wrote.
            memory: What `new_memory` returned for this stream.
        """
