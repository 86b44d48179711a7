"""Training an architecture on rows of inputs, and calibrating it."""

import hashlib
import pkgutil
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from emocore.datasets.cache import Cache, fingerprint
from emocore.pipeline.settings import validated
from emocore.runtime.device import torch_name
from emocore.runtime.resources import Resources
from emocore.runtime.torch_runner import tensor_of
from emocore.trained.calibration import CALIBRATING, UNSEEN, carried_over, network_scaling
from emocore.trained.folder import code_digest
from emocore.trained.network import NetworkFile, NetworkModality
from emocore.trained.space import LabelledRows
from emocore.training.architecture import Architecture
from emocore.training.loop import fit

_ROWS_PER_CALL = 16
_FEW_ROWS = 2000  # too few to spare a fold for good


class NetworkBuilder:
    """A modality's architecture in one design. Making it checks the design, and trains nothing."""

    def __init__(self, modality: type[NetworkModality], design: Mapping[str, Any], resources: Resources) -> None:
        self._kind: type[Architecture] = pkgutil.resolve_name(modality.architecture)
        self._backbones, self._resources = modality.backbones, resources
        self.design = validated(self._kind.Design, dict(design), "design")
        self.identity = (modality.architecture, self.design, *map(resources.store.digest, modality.backbones))

    def built(self, seed: int) -> Architecture:
        torch.manual_seed(seed)
        network = self._kind(self.design, *map(self._resources.file, self._backbones))
        return network.to(torch_name(self._resources.device))


class NetworkTrainer:
    """Its checkpoints lie in the cache under a hash of all that matters, so it continues after a stop."""

    def __init__(
        self, builder: NetworkBuilder, inputs: Sequence[np.ndarray], labelled: LabelledRows, seed: int, cache: Cache
    ):
        self._builder, self._inputs, self._labelled, self._seed, self._cache = builder, inputs, labelled, seed, cache

    def run(self) -> tuple[NetworkFile, np.ndarray]:
        """The network, and predicted targets: NaN, but for the folds `CALIBRATING` and `UNSEEN`."""
        labelled, space = self._labelled, self._labelled.space
        usable, held_back = labelled.folds != UNSEEN, labelled.folds == CALIBRATING
        classes, weights = labelled.targets[usable, space.class_columns], labelled.weights[usable]
        counts = labelled[usable].class_counts
        shares = counts / (weights @ ~np.isnan(classes) + 1 if space.multiple else counts.sum())
        outputs = np.full(labelled.targets.shape, np.nan)
        network, head = self.fitted(usable & ~held_back)
        outputs[held_back] = self.outputs(network, head, held_back)
        slopes, offsets = network_scaling(outputs[held_back], labelled[held_back], shares)
        if usable.sum() < _FEW_ROWS:
            first = self.outputs(network, head, usable)
            network, head = self.fitted(usable)
            slopes, offsets = carried_over(slopes, offsets, first, self.outputs(network, head, usable), space)
        if not usable.all():
            outputs[~usable] = self.outputs(network, head, ~usable)
        matrix, bias = (values.detach().cpu().numpy() for values in (head.weight, head.bias))
        calibrated = {"weights": matrix.T * slopes, "bias": bias * slopes + offsets, "prior": counts / counts.sum()}
        stored = NetworkFile(network.design.model_dump(mode="json"), space, network.stored_state(), calibrated)
        return stored, space.targets_of(outputs * slopes + offsets)

    def fitted(self, chosen: np.ndarray) -> tuple[Architecture, nn.Linear]:
        """A new network and its last layer, trained on the rows that `chosen` marks."""
        fixed, space, places = self._fixed, self._labelled.space, torch.from_numpy(np.flatnonzero(chosen))
        known = self._labelled.targets[chosen]
        targets = torch.from_numpy(np.hstack([known[:, space.class_columns], space.standard_ratings(known)])).float()
        network = self._builder.built(self._seed)
        device = next(network.parameters()).device
        head = network.last_layer(targets, space).to(device)
        whole = nn.ModuleList([network, head]).train()

        def batch_loss(rows: Tensor, progress: float) -> Tensor:
            rows = network.batch(rows, targets[:, space.class_columns])
            varied = network.varied([part[places[rows]].to(device).float() for part in fixed], progress)
            return network.loss(head(network.features(*varied)).float(), targets[rows].to(device), space)

        optimisers = network.optimisers([weight for weight in whole.parameters() if weight.requires_grad])
        key = fingerprint(self._digest, self._builder.identity, code_digest(network), self._seed, chosen.tobytes())
        fit(whole, optimisers, batch_loss, rows=len(places), epochs=network.design.epochs,
            batch_size=network.design.batch_size, checkpoint=self._cache.path(key), seed=self._seed)  # fmt: skip
        return network, head

    @torch.no_grad()
    def outputs(self, network: Architecture, head: nn.Linear, chosen: np.ndarray) -> np.ndarray:
        """Before calibration."""
        chunks, device = torch.from_numpy(np.flatnonzero(chosen)).split(_ROWS_PER_CALL), head.weight.device
        outputs = [head(network.read(*(part[rows].to(device).float() for part in self._fixed))[0]) for rows in chunks]
        return torch.cat(outputs).cpu().double().numpy()

    @cached_property
    @torch.no_grad()
    def _fixed(self) -> list[Tensor]:
        """What the architecture's frozen part makes of each row. Half precision holds pixels exactly."""
        network, chunks = self._builder.built(self._seed).eval(), []
        device = next(network.parameters()).device
        for start in tqdm(range(0, len(self._inputs[0]), _ROWS_PER_CALL), "Frozen layers", leave=False, disable=None):
            chunk = (tensor_of(part[start : start + _ROWS_PER_CALL], device) for part in self._inputs)
            chunks.append([part.half().cpu() for part in network.fixed(*chunk)])
        return [torch.cat(part) for part in zip(*chunks, strict=True)]

    @cached_property
    def _digest(self) -> str:
        digest = hashlib.sha256(self._labelled.targets.tobytes())
        for part in self._inputs:
            for row in part:
                digest.update(row.tobytes())
        return digest.hexdigest()
