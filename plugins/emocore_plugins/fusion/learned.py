"""`adaptive` and `concat`: a network joins the modalities that it was trained on, and is one vote in the pool."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np
from pydantic import BaseModel, Field

from emocore.errors import ModelError
from emocore.plugin import (
    Absent,
    Batch,
    Evidence,
    Inputs,
    LabelledRows,
    LabelSpace,
    Learned,
    Modality,
    Options,
    Origin,
    Readings,
    Resources,
    TrainableFusion,
    Verdict,
    mismatch,
)
from emocore_plugins.fusion.networks import ADAPTIVE, CONCAT, FusionNetwork, streams_of
from emocore_plugins.fusion.pool import Pool, PoolOptions, is_stock

_JOINT = "(learned)"

_RECORD = "record"


class LearnedOptions(Options):
    pool: PoolOptions = Field(default=PoolOptions(), description="For pooling it with what it never saw.")
    components: int = Field(default=16, ge=1, le=256, description="Training: principal components of each modality.")
    hidden: int = Field(default=16, ge=2, le=1024, description="Training: width of the hidden layers.")
    dropout: float = Field(default=0.2, ge=0, lt=1, description="Training: chance of leaving a modality out.")
    steps: int = Field(default=300, ge=1, description="Training: batches of 128 examples.")


class _Joint(Modality):
    """Stands for the network in the pool."""

    weight = 1.0

    def predict(self, batch: Batch) -> list[Evidence | Absent]:
        return [Absent("its evidence comes from the fusion")] * len(batch.rows)


class _LearnedFusion(TrainableFusion):
    Options = LearnedOptions
    options: LearnedOptions
    trains_in_torch = True
    name: ClassVar[str]  # also of its weights in the registry
    network: ClassVar[FusionNetwork]

    def __init__(self, options: LearnedOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._pool, self._joint = Pool(options.pool, resources), _Joint(Options(), resources)

    def fit(
        self,
        people: Sequence[Readings],
        modalities: Mapping[str, Modality],
        labelled: LabelledRows,
        seed: int,
        scratch: Path,
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        from emocore_plugins.fusion.ensemble import Schedule, train

        device = self.resources.device if self.resources.device.startswith("cuda") else "cpu"
        schedule = Schedule(**self.options.model_dump(exclude={"pool"}), seed=seed, device=device, checkpoint=scratch)
        return train(self.network, people, modalities, labelled, schedule)

    def prepare(self, learned: Learned | None, inputs: Inputs) -> None:
        self._is_bundled = learned is None
        if learned is None:  # the bundled network has never seen a user's head or another architecture
            inputs = {name: one for name, one in inputs.items() if not isinstance(one, Modality) or is_stock(one)}
            learned = unpacked(self.name, self.resources.arrays(self.name), inputs)
        self._learned, self._seen = learned, [name for name in learned.modalities if name in inputs]
        if learned.space.labels:
            prior = learned.arrays["prior"]
            self._joint.labels, self._joint.prior = learned.space.labels, prior / prior.sum()

    def fuse(
        self, people: Sequence[Readings], modalities: Mapping[str, Modality], labels: tuple[str, ...]
    ) -> list[Verdict]:
        if not people:
            return []
        learned = self._learned
        streams = streams_of(people, {name: modalities[name] for name in self._seen if name in modalities}, learned)
        outputs, shares = self.network.forward(np, learned.arrays, streams)
        targets = learned.space.targets_of(outputs.mean(0) * learned.arrays["scale"])
        read = [
            {n: one for n, one in zip(learned.modalities, row, strict=True) if one} for row in shares.mean(0).tolist()
        ]
        joint = [Evidence(**learned.space.fields(row)) for row in targets]
        ballots = [self._ballot(*person) for person in zip(people, joint, read, strict=True)]
        pooled = self._pool.fuse(ballots, {**modalities, _JOINT: self._joint}, labels)
        return [self._credited(*person) for person in zip(pooled, joint, read, strict=True)]

    def _ballot(self, readings: Readings, joint: Evidence, read: Mapping[str, float]) -> Readings:
        """The modalities that the network read keep their say only on what it does not answer."""

        def rest(own: Evidence) -> Evidence:
            return Evidence(
                own.scores if joint.scores is None else None,
                own.categories if joint.categories is None else None,
                {name: value for name, value in own.dimensions.items() if name not in joint.dimensions},
                own.reliability,
            )

        others = {n: rest(one) if n in read and isinstance(one, Evidence) else one for n, one in readings.items()}
        return {**others, _JOINT: joint} if read else readings

    def _credited(self, verdict: Verdict, joint: Evidence, read: Mapping[str, float]) -> Verdict:
        if read:
            values = {} if self._is_bundled else joint.values
            details = {name: {"attention": round(share, 4)} for name, share in read.items() if self.network is ADAPTIVE}
            verdict = replace(verdict, values=values, details=details)
        if _JOINT not in verdict.weights:
            return verdict
        weights = {name: share * verdict.weights[_JOINT] for name, share in read.items()}
        weights |= {name: share for name, share in verdict.weights.items() if name != _JOINT}
        return replace(verdict, weights=weights, prior=None, contributions={})  # a network's parts do not add up


class Adaptive(_LearnedFusion):
    name, network = "adaptive", ADAPTIVE


class Concat(_LearnedFusion):
    name, network = "concat", CONCAT


class _Record(BaseModel):
    space: LabelSpace
    modalities: tuple[str, ...]
    origins: dict[str, Origin]


def packed(learned: Learned, inputs: Inputs) -> dict[str, np.ndarray]:
    """A bundled fusion's file: its arrays, with a record of what they were trained on."""
    origins = {name: Origin.of(one) for name, one in inputs.items()}
    record = _Record(space=learned.space, modalities=learned.modalities, origins=origins)
    arrays = {name: np.ascontiguousarray(values) for name, values in learned.arrays.items()}
    return arrays | {_RECORD: np.frombuffer(record.model_dump_json().encode(), np.uint8)}


def unpacked(name: str, arrays: Mapping[str, np.ndarray], inputs: Inputs) -> Learned:
    record = _Record.model_validate_json(arrays[_RECORD].tobytes())
    if cause := mismatch(record.origins, inputs):
        raise ModelError(
            f"The fusion '{name}' was trained on other inputs: {cause}. Use `--fusion pool`, or train it again."
        )
    return Learned(record.space, record.modalities, arrays)
