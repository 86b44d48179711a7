"""Training one modality's whole network on a user's examples."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from emocore.core.components import Fusion
from emocore.datasets.cache import Cache
from emocore.errors import UsageError
from emocore.extras import require_torch
from emocore.pipeline.contracts import blamed_on
from emocore.pipeline.pipeline import Pipeline
from emocore.trained.folder import Weights
from emocore.trained.heads import TrainableFusion
from emocore.trained.network import NetworkModality
from emocore.trained.space import LabelledRows
from emocore.training.card import Training
from emocore.training.features import inputs_in
from emocore.training.preparing import Prepared

if TYPE_CHECKING:
    from emocore.training.network_trainer import NetworkTrainer


class NetworkFit:
    """Making it checks what was asked for, before any picture is read."""

    def __init__(self, pipeline: Pipeline, design: Mapping[str, Any], fusion: Fusion) -> None:
        (self._name, modality), *others = pipeline.assembly.modalities.items()
        if others or isinstance(fusion, TrainableFusion):
            raise UsageError("--network trains one modality, and no fusion. Name one with --modality.")
        if not isinstance(modality, NetworkModality):
            choices = ", ".join(modality.architectures)
            hint = f"Choose one with --set {self._name}.architecture=NAME: {choices}. Or leave" if choices else "Leave"
            raise UsageError(f"'{self._name}' has no network to train. {hint} out --network, to train a head on it.")
        require_torch("Training a network")
        from emocore.training.network_trainer import NetworkBuilder

        self._modality = modality
        self._builder = NetworkBuilder(type(modality), design, modality.resources)
        self.arrays: dict[str, dict[str, np.ndarray]] = {}
        self.files: dict[str, Weights] = {}

    def trainer(self, prepared: Prepared, seed: int, scratch: Cache) -> NetworkTrainer:
        """Its rows are the training split's, then the validation split's."""
        from emocore.trained.calibration import UNSEEN
        from emocore.training.network_trainer import NetworkTrainer

        parts = [(prepared.train, prepared.folds)]
        if prepared.val:
            parts.append((prepared.val, np.full(len(prepared.val.groups), UNSEEN)))
        labelled = LabelledRows.joined([part.labelled(prepared.space, folds) for part, folds in parts])
        inputs = inputs_in([row for part, _ in parts for row in part.people], self._name, self._modality)
        return NetworkTrainer(self._builder, inputs, labelled, seed, scratch)

    def run(self, prepared: Prepared, seed: int, scratch: Cache) -> None:
        with blamed_on(self._name):
            stored, predicted = self.trainer(prepared, seed, scratch).run()
        self.arrays[self._name] = {**stored.head, "vote": np.array([1.0])}
        self.files[self._modality.weights] = Weights(f"{self._modality.weights}.safetensors", stored.serialised())
        part, trained = prepared.val or prepared.train, len(prepared.train.people)
        outcomes = part.outcomes(prepared.space, predicted[trained:] if prepared.val else predicted)
        self._prepared, self._held_out = prepared, outcomes[np.flatnonzero(~np.isnan(outcomes.predicted).all(1))]

    def training(self, seed: int) -> Training:
        method = f"one fold that was held back, and then calibrated the network, {self._prepared.kept_apart}"
        training = self._prepared.training(seed, method, self._held_out, {})
        return training.model_copy(update={"design": self._builder.design.model_dump(mode="json")})
