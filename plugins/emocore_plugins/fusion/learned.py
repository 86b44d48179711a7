"""`adaptive` and `concat`: a network joins the modalities that it was trained on, and is one vote in the pool."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np
from pydantic import BaseModel, Field

from emocore.errors import ModelError
from emocore.labels import EMOTIONS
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
from emocore_plugins.shared.anchors import anchored

_JOINT = "(learned)"

_RECORD = "record"
_PARTS = ("", "emotions/")  # prefixes of a bundled file's networks: for EMOTIC's labels, and for the seven emotions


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
        self._is_bundled, self._places = learned is None, None
        if learned is None:  # the bundled networks have never seen a user's head or another architecture
            inputs = {name: one for name, one in inputs.items() if not isinstance(one, Modality) or is_stock(one)}
            arrays = self.resources.arrays(self.name)
            self._places = arrays.get("places")
        self._networks = unpacked(self.name, arrays, inputs) if learned is None else [learned]
        self._seen = [name for name in self._networks[0].modalities if name in inputs]
        for one in self._networks:
            if one.space.labels:
                self._joint.labels, self._joint.prior = (
                    one.space.labels,
                    one.arrays["prior"] / one.arrays["prior"].sum(),
                )

    def fuse(
        self, people: Sequence[Readings], modalities: Mapping[str, Modality], labels: tuple[str, ...]
    ) -> list[Verdict]:
        if not people:
            return []
        seen = {name: modalities[name] for name in self._seen if name in modalities}
        joint, read = self._answers(self._networks[0], people, seen)
        if len(self._networks) > 1 and labels == EMOTIONS:
            emotions, read = self._answers(self._networks[1], people, seen)
            joint = [
                replace(one, scores=own.scores, dimensions=anchored(one.dimensions, own.scores, self._places))
                for one, own in zip(joint, emotions, strict=True)
                if own.scores is not None
            ]
        ballots = [self._ballot(*person) for person in zip(people, joint, read, strict=True)]
        pooled = self._pool.fuse(ballots, {**modalities, _JOINT: self._joint}, labels)
        return [self._credited(*person) for person in zip(pooled, joint, read, strict=True)]

    def _answers(
        self, learned: Learned, people: Sequence[Readings], modalities: Mapping[str, Modality]
    ) -> tuple[list[Evidence], list[dict[str, float]]]:
        """One network's answer for each person, and the share in it of each modality that it read."""
        outputs, shares = self.network.forward(np, learned.arrays, streams_of(people, modalities, learned))
        targets = learned.space.targets_of(outputs.mean(0) * learned.arrays["scale"])
        read = [
            {n: one for n, one in zip(learned.modalities, row, strict=True) if one} for row in shares.mean(0).tolist()
        ]
        return [Evidence(**learned.space.fields(row)) for row in targets], read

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


def packed(networks: Sequence[Learned], inputs: Inputs) -> dict[str, np.ndarray]:
    """A bundled fusion's file: its networks' arrays, with a record of what each was trained on."""
    origins = {name: Origin.of(one) for name, one in inputs.items()}
    arrays: dict[str, np.ndarray] = {}
    for part, learned in zip(_PARTS, networks, strict=True):
        record = _Record(space=learned.space, modalities=learned.modalities, origins=origins)
        own = {**learned.arrays, _RECORD: np.frombuffer(record.model_dump_json().encode(), np.uint8)}
        arrays |= {part + name: values for name, values in own.items()}
    return arrays


def unpacked(name: str, arrays: Mapping[str, np.ndarray], inputs: Inputs) -> list[Learned]:
    networks = []
    for part in [part for part in _PARTS if part + _RECORD in arrays]:
        own = {key.removeprefix(part): values for key, values in arrays.items() if key.startswith(part)}
        record = _Record.model_validate_json(own[_RECORD].tobytes())
        if cause := mismatch(record.origins, inputs):
            raise ModelError(
                f"The fusion '{name}' was trained on other inputs: {cause}. Use `--fusion pool`, or train it again."
            )
        networks.append(Learned(record.space, record.modalities, own))
    return networks
