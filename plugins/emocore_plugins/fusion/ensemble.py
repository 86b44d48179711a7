"""Training an ensemble: one network for each fold and penalty, side by side. The best penalty's networks are kept."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from torch.nn import functional

from emocore.plugin import LabelledRows, LabelSpace, Learned, Modality, Readings
from emocore.training.architecture import fit
from emocore.training.recipes import temperature
from emocore_plugins.fusion.networks import (
    FusionNetwork,
    Sizes,
    Streams,
    evidence_of,
    features_of,
    outputs_of,
    streams_of,
)

_PENALTIES = (0.3, 10.0, 300.0)  # precisions of a Gaussian prior on the parameters; the folds choose one
# Under the last of those, `adaptive` would give everyone the same weights. Other biases and the gains get at most 1.
_MOST_PENALTY = {
    **dict.fromkeys(("stream.weights", "scorer.weights"), 10.0),
    **dict.fromkeys(("hidden.weights", "output.weights", "output.bias"), max(_PENALTIES)),
}
_BATCH = 128
_RATE = 0.02


@dataclass(frozen=True)
class Schedule:
    components: int
    hidden: int
    dropout: float
    steps: int
    seed: int
    device: str
    checkpoint: Path


def train(
    network: FusionNetwork,
    people: Sequence[Readings],
    modalities: Mapping[str, Modality],
    labelled: LabelledRows,
    schedule: Schedule,
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The arrays to store, and each row's targets from the network that did not see its fold."""
    space, folds = labelled.space, int(labelled.folds.max()) + 1
    arrays = _front_end(people, modalities, space, schedule.components)
    streams = streams_of(people, modalities, Learned(space, tuple(modalities), arrays))
    kinds = np.eye(1 + len(space.ratings))[np.r_[[0] * len(space.classes), 1 : 1 + len(space.ratings)].astype(int)].T
    fixed = {"base": space.outputs_of(_frequencies(labelled)), "kinds": kinds}
    sizes = Sizes(len(modalities), space.width + schedule.components, schedule.hidden, space.width, len(kinds))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(schedule.seed)
        ensemble = _Ensemble(network, sizes, fixed, labelled, streams, schedule)
        fit(
            ensemble,
            [torch.optim.Adam(ensemble.parameters(), _RATE)],
            lambda rows, _: ensemble.loss(rows.to(schedule.device) % len(people)),
            rows=schedule.steps * _BATCH,
            epochs=1,
            batch_size=_BATCH,
            checkpoint=schedule.checkpoint,
            seed=schedule.seed,
        )
    schedule.checkpoint.unlink()
    best, outputs = ensemble.held_out()
    scale = np.ones(space.width)
    if space.classes and not space.multiple:
        columns = space.class_columns
        scale[columns] = temperature(outputs[:, columns], labelled.targets[:, columns], labelled.weights)[0]
    kept = {name: one[best * folds : (best + 1) * folds].detach().cpu().numpy() for name, one in ensemble.named.items()}
    targets = space.targets_of(outputs * scale)
    targets[~streams.presence.any(1)] = np.nan
    return arrays | fixed | kept | {"scale": scale, "prior": _frequencies(labelled)[space.class_columns]}, targets


def _front_end(
    people: Sequence[Readings], modalities: Mapping[str, Modality], space: LabelSpace, components: int
) -> dict[str, np.ndarray]:
    """Each modality's usual outputs, and the projection that whitens its features."""
    arrays: dict[str, np.ndarray] = {}
    usual = []
    for at, (name, modality) in enumerate(modalities.items()):
        found = evidence_of(people, name)
        usual.append(np.ma.masked_invalid(outputs_of(found, modality, space)).mean(0).filled(np.nan))
        scaler = StandardScaler()
        features = scaler.fit_transform(features_of(found))
        axes = np.zeros((features.shape[1], components), np.float32)
        if features.any():
            pca = PCA(min(components, *features.shape), random_state=0).fit(features)
            real = pca.explained_variance_ > 1e-6
            axes[:, : real.sum()] = (pca.components_[real] / scaler.scale_).T / np.sqrt(pca.explained_variance_[real])
        arrays |= {f"centre.{at}": scaler.mean_.astype(np.float32), f"axes.{at}": axes}
    return arrays | {"usual": np.array(usual)}


def _frequencies(labelled: LabelledRows) -> np.ndarray:
    """The mean of each target; of a class, never quite 0 or 1."""
    known = labelled.weights @ ~np.isnan(labelled.targets)
    means = labelled.weights @ np.nan_to_num(labelled.targets) / known
    classes = labelled.space.class_columns
    evens = 2 if labelled.space.multiple else len(labelled.space.classes)
    means[classes] = (means * known + 0.5)[classes] / (known[classes] + 0.5 * evens)
    return means


class _Ensemble(torch.nn.Module):
    """Member `penalty * folds + fold` learns from every fold but its own."""

    def __init__(
        self,
        network: FusionNetwork,
        sizes: Sizes,
        fixed: Mapping[str, np.ndarray],
        labelled: LabelledRows,
        streams: Streams[np.ndarray],
        schedule: Schedule,
    ) -> None:
        super().__init__()

        def tensor(values: np.ndarray) -> torch.Tensor:
            return torch.tensor(values, dtype=torch.float32, device=schedule.device)

        space, folds = labelled.space, int(labelled.folds.max()) + 1
        self._forward, self._labelled, self._dropout = network.forward, labelled, schedule.dropout
        self._streams = Streams(*map(tensor, streams))
        aims = np.hstack([labelled.targets[:, space.class_columns], space.standard_ratings(labelled.targets)])
        self._aims, self._known = tensor(np.nan_to_num(aims)), tensor(~np.isnan(aims))
        self._weights = tensor(labelled.weights)
        self._learns = tensor(np.tile(np.arange(folds), len(_PENALTIES))[:, None] != labelled.folds)
        self._penalties = tensor(np.repeat(_PENALTIES, folds))
        starts = {
            name: torch.randn(len(self._learns), *shape) * (0.3 * shape[-2] ** -0.5 if "weights" in name else 0)
            for name, shape in network.shapes(sizes).items()
        }
        self.named = {name: torch.nn.Parameter(start.to(schedule.device)) for name, start in starts.items()}
        self.registered = torch.nn.ParameterList(self.named.values())
        self._arrays = {**self.named, **{name: tensor(values) for name, values in fixed.items()}}

    def loss(self, rows: torch.Tensor) -> torch.Tensor:
        streams = Streams(*(part[rows] for part in self._streams))
        kept = streams.presence * (torch.rand_like(streams.presence) >= self._dropout)
        streams = streams._replace(presence=torch.where(kept.any(1, keepdim=True), kept, streams.presence))
        losses = self._losses(self._forward(torch, self._arrays, streams)[0], rows) * self._learns[:, rows]
        priors = [
            self._penalties.clamp(max=_MOST_PENALTY.get(name, 1.0)) * one.square().flatten(1).sum(1)
            for name, one in self.named.items()
        ]
        return losses.mean(1).sum() + torch.stack(priors).sum() / (2 * len(self._aims))

    @torch.no_grad()
    def held_out(self) -> tuple[int, np.ndarray]:
        """The best penalty's index, and its outputs."""
        everyone = torch.arange(len(self._aims), device=self._aims.device)
        parts = (Streams(*(part[rows] for part in self._streams)) for rows in everyone.split(1024))
        outputs = torch.cat([self._forward(torch, self._arrays, streams)[0] for streams in parts], 1)
        own = outputs.unflatten(0, (len(_PENALTIES), -1))[:, self._labelled.folds, everyone]
        best = int(self._losses(own, everyone).sum(1).argmin())
        return best, own[best].double().cpu().numpy()

    def _losses(self, outputs: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        """In nats, for each member and row."""
        space, aims, outputs = self._labelled.space, self._aims[rows].expand_as(outputs), outputs.float()
        logits, shown = outputs[..., space.class_columns], aims[..., space.class_columns]
        if space.multiple:
            of_classes = functional.binary_cross_entropy_with_logits(logits, shown, reduction="none")
        else:
            of_classes = -shown * logits.log_softmax(-1)
        of_ratings = (outputs - aims)[..., space.rating_columns].square() / 2
        return (torch.cat([of_classes, of_ratings], -1) * self._known[rows]).sum(-1) * self._weights[rows]
