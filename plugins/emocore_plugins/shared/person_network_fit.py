"""Training a `PersonNetwork` on the labelled people: both last layers learn together, and are then calibrated."""

import pkgutil
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from sklearn.model_selection import GroupKFold
from torch import Tensor, nn
from torch.nn import functional

from emocore.labels import CATEGORIES, EMOTIONS
from emocore.plugin import Absent, Batch, LabelledRows, LabelSpace, NetworkModality, Sample
from emocore.training.architecture import Architecture, fit
from emocore.training.recipes import SEED, NetworkFile, RecipeRun, network_scaling
from emocore_plugins.shared.distinctions import calibration
from emocore_plugins.shared.emotic import labelled_rows, read_people
from emocore_plugins.shared.people import CLOSE_UPS, PLAIN, People, Photo

_ROWS_PER_CALL = 64
_FOLDS = 3
_EMOTIC_WEIGHT = 0.5  # of the loss on its categories and ratings


@dataclass(frozen=True)
class Examples:
    """A row for each person."""

    fixed: Sequence[Tensor]  # what the architecture's frozen part makes of them
    shares: np.ndarray  # (N, 7)
    emotic: np.ndarray  # (N, 29): EMOTIC's categories and ratings; NaN for other people
    weights: np.ndarray
    groups: np.ndarray  # shared by a photo's versions and near copies

    @classmethod
    def joined(cls, parts: Iterable[Examples]) -> Examples:
        fixed, *labels = zip(*(vars(one).values() for one in parts), strict=True)
        return cls([torch.cat(part) for part in zip(*fixed, strict=True)], *map(np.concatenate, labels))

    def __getitem__(self, rows: np.ndarray) -> Examples:
        fixed, *labels = vars(self).values()
        return Examples([part[rows] for part in fixed], *(one[rows] for one in labels))


def whole_people(people: People) -> People:
    """Each photo that is no close-up, as it is and in one of its retouched versions."""
    photos: list[Photo] = []
    rng = np.random.default_rng(SEED)
    whole = (photo for photo in people.photos if photo.source not in CLOSE_UPS)
    for _, (plain, *versions) in groupby(whole, lambda photo: photo.name):
        photos += [plain, versions[rng.integers(len(versions))]] if versions else [plain]
    return People(photos)


def untrained(run: RecipeRun, modality: NetworkModality) -> Architecture:
    kind = pkgutil.resolve_name(modality.architecture)
    torch.manual_seed(SEED)
    network: Architecture = kind(run.design_as(kind.Design), *map(run.bundled.file, modality.backbones))
    return network.to(run.device).eval()


@torch.no_grad()
def fixed_of(network: Architecture, samples: Sequence[Sample]) -> list[Tensor]:
    device, columns = next(network.parameters()).device, zip(*samples, strict=True)
    inputs = [np.stack([one if isinstance(one, np.ndarray) else one.pixels() for one in part]) for part in columns]
    return [part.half().cpu() for part in network.fixed(*(torch.tensor(one, device=device).float() for one in inputs))]


def read_by(modality: NetworkModality, network: Architecture, batch: Batch) -> tuple[list[bool], list[Tensor]]:
    """Which of the batch's people the modality reads, and the frozen part's view of those."""
    samples = modality.samples(batch)
    read = [one for one in samples if not isinstance(one, Absent)]
    return [not isinstance(one, Absent) for one in samples], fixed_of(network, read) if read else []


def examples_of(run: RecipeRun, people: People, readings: Iterable[tuple[list[bool], list[Tensor]]]) -> Examples:
    """`readings` are what `read_by` gives for each photo."""
    flags, parts = zip(*readings, strict=True)
    table, rated = people.table, labelled_rows(read_people(run.data, "train")).targets
    emotic = np.full((len(table), rated.shape[1]), np.nan)
    emotic[(table.source == "emotic") & (table.version == PLAIN)] = rated
    labels = (one[np.concatenate(flags)] for one in (people.shares, emotic, people.weights, table.group.to_numpy()))
    return Examples([torch.cat(part) for part in zip(*filter(None, parts), strict=True)], *labels)


def examples_for(run: RecipeRun, modality: NetworkModality, network: Architecture, labelled: People) -> Examples:
    people = whole_people(labelled)
    analyses = people.analyses(run, ["face", "posture"])
    return examples_of(run, people, (read_by(modality, network, one.batch) for one in analyses))


def fitted(run: RecipeRun, network: Architecture, examples: Examples) -> NetworkFile:
    """Trained on all, and calibrated by copies that each leave out a fold: one split would hold too few portraits."""
    space = labelled_rows(read_people(run.data, "train")).space
    held_out = np.zeros((len(examples.groups), len(EMOTIONS) + space.width))
    for seen, unseen in GroupKFold(_FOLDS).split(examples.groups, groups=examples.groups):
        weights, bias = _trained(copy := deepcopy(network), examples[seen], space)
        held_out[unseen] = _features(copy, examples[unseen]) @ weights + bias
    (logits, outputs), (weights, rated_weights), (bias, rated_bias) = (
        np.split(one, [len(EMOTIONS)], -1) for one in (held_out, *_trained(network, examples, space))
    )

    prior = (counts := examples.weights @ examples.shares + 0.5) / counts.sum()
    factor, offsets, mixing = calibration(logits, examples.shares, examples.weights, prior)
    head = {"weights": factor * weights, "bias": factor * bias + offsets, "prior": prior, "mixing": mixing}
    head["places"] = run.bundled.arrays("face-calibration")["dimensions"]

    rated = ~np.isnan(examples.emotic[:, 0])
    rows = LabelledRows(space, examples.emotic[rated], np.ones(rated.sum()), np.zeros(rated.sum()))
    slopes, offsets = network_scaling(outputs[rated], rows, rows.class_counts / (rated.sum() + 1))
    # So that the layer gives the ratings on their own scale.
    units = np.array([1.0] * len(CATEGORIES) + [one.spread for one in space.ratings.values()])
    levels = np.array([0.0] * len(CATEGORIES) + [one.mean for one in space.ratings.values()])
    head["emotic_weights"] = rated_weights * slopes * units
    head["emotic_bias"] = (rated_bias * slopes + offsets) * units + levels
    design = network.design.model_dump(mode="json")
    return NetworkFile(design, LabelSpace(classes=EMOTIONS), network.stored_state(), head)


@torch.no_grad()
def _features(network: Architecture, examples: Examples) -> np.ndarray:
    device = next(network.parameters()).device
    chunks = zip(*(part.split(_ROWS_PER_CALL) for part in examples.fixed), strict=True)
    return torch.cat([network.features(*(part.to(device).float() for part in one)) for one in chunks]).cpu().numpy()


def _trained(network: Architecture, examples: Examples, space: LabelSpace) -> tuple[np.ndarray, np.ndarray]:
    """Trains it, and gives the last layers' weights and bias: for the emotions, then for EMOTIC's `space`."""
    device = next(network.parameters()).device
    rated = np.hstack([examples.emotic[:, space.class_columns], space.standard_ratings(examples.emotic)])
    shares, weights, targets = (
        torch.tensor(one, dtype=torch.float32, device=device)
        for one in (examples.shares, examples.weights / examples.weights.mean(), rated)
    )
    torch.manual_seed(SEED)
    first, second = nn.Linear(network.width, len(EMOTIONS)), network.last_layer(targets.cpu(), space)
    whole = nn.ModuleList([network, first, second]).to(device).train()

    def batch_loss(rows: Tensor, progress: float) -> Tensor:
        varied = network.varied([part[rows].to(device).float() for part in examples.fixed], progress)
        features = network.features(*varied)
        losses = functional.cross_entropy(first(features).float(), shares[rows], reduction="none")
        emotic = network.loss(second(features).float(), targets[rows], space)
        return (weights[rows] * losses).mean() + _EMOTIC_WEIGHT * emotic

    optimisers = network.optimisers([weight for weight in whole.parameters() if weight.requires_grad])
    with TemporaryDirectory() as folder:
        fit(whole, optimisers, batch_loss, rows=len(shares), epochs=network.design.epochs,
            batch_size=network.design.batch_size, checkpoint=Path(folder, "network.pt"), seed=SEED)  # fmt: skip
    matrix, bias = torch.cat([first.weight, second.weight]).T, torch.cat([first.bias, second.bias])
    return matrix.detach().cpu().numpy(), bias.detach().cpu().numpy()
