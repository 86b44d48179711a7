"""The posture weights: EMOTIC's skeletons, made to look like a pose estimator's, and the labelled people's poses."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn import functional

from emocore.labels import CATEGORIES, DIMENSIONS
from emocore.training.architecture import fit
from emocore.training.recipes import RecipeRun
from emocore_plugins.posture.modality import (
    CATEGORY_OUTPUTS,
    DIMENSION_OUTPUTS,
    EMOTION_OUTPUTS,
    MIDDLE_RATING,
    inputs_for,
    member_outputs,
)
from emocore_plugins.shared import skeleton as at
from emocore_plugins.shared.distinctions import calibration
from emocore_plugins.shared.emotic import EmoticLabels, read_people, read_skeletons
from emocore_plugins.shared.measurements import equivalents, inputs_of, measure
from emocore_plugins.shared.people import People, labelled_people
from emocore_plugins.shared.skeleton import UNSEEN, seen_keypoints, shortfall, skeletons_of

_WIDTHS = (128, 64)
_EPOCHS = 30
_BATCH = 256
_JITTER = 0.012  # of the skeleton's long side
_MEMBERS = 4


@dataclass(frozen=True)
class Skeletons:
    keypoints: np.ndarray  # (N, 17): all that COCO places inside the picture
    hidden: np.ndarray  # (N, 17): placed, but behind something
    labels: EmoticLabels

    @classmethod
    def of(cls, table: pd.DataFrame) -> Skeletons:
        x, y, state = (table.filter(regex=f"_{column}$").to_numpy() for column in "xyv")
        inside = (state > 0) & (x <= table[["width"]].to_numpy()) & (y <= table[["height"]].to_numpy())
        return cls(np.where(inside, x + 1j * y, UNSEEN), state == 1, EmoticLabels.of(table))

    @classmethod
    def estimated(cls, run: RecipeRun, people: People) -> Skeletons:
        """Their only labels are the emotions."""
        found = [(seen_keypoints(one.batch), len(one.batch.rows)) for one in people.analyses(run, ["face", "posture"])]
        keypoints = np.array([seen.get(row, [UNSEEN] * at.KEYPOINTS) for seen, count in found for row in range(count)])
        unknown = (np.full((len(keypoints), len(names)), np.nan, np.float32) for names in (CATEGORIES, DIMENSIONS))
        labels = EmoticLabels(next(unknown), people.shares.astype(np.float32), next(unknown))
        return cls(keypoints, np.zeros(keypoints.shape, bool), labels)

    @property
    def are_readable(self) -> np.ndarray:
        return np.array([shortfall(skeleton) is None for skeleton in skeletons_of(self.visible)])

    def __add__(self, other: Skeletons) -> Skeletons:
        labels = map(np.concatenate, zip(vars(self.labels).values(), vars(other.labels).values(), strict=True))
        return Skeletons(
            np.r_[self.keypoints, other.keypoints], np.r_[self.hidden, other.hidden], EmoticLabels(*labels)
        )

    @property
    def visible(self) -> np.ndarray:
        return np.where(self.hidden, UNSEEN, self.keypoints)

    def __getitem__(self, rows: np.ndarray) -> Skeletons:
        return Skeletons(self.keypoints[rows], self.hidden[rows], self.labels[rows])

    def __len__(self) -> int:
        return len(self.keypoints)


def train(people: Skeletons, ranges: np.ndarray, seed: int) -> list[nn.Linear]:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    network = _network(inputs_of(at.skeletons_of(people.keypoints[:1]), ranges).shape[1], people)

    def batch_loss(rows: torch.Tensor, _: float) -> torch.Tensor:
        chosen = people[rows.numpy()]
        outputs = network(torch.from_numpy(inputs_of(at.skeletons_of(_disturbed(chosen, rng)), ranges)))
        categories, emotions, ratings = map(torch.from_numpy, vars(chosen.labels).values())
        rated, named = ~ratings.isnan(), ~categories.isnan()
        return (
            12 * functional.binary_cross_entropy_with_logits(outputs[:, CATEGORY_OUTPUTS][named], categories[named])
            + functional.cross_entropy(outputs[:, EMOTION_OUTPUTS], emotions)
            + 0.2 * functional.mse_loss(MIDDLE_RATING + outputs[:, DIMENSION_OUTPUTS][rated], ratings[rated])
        )

    optimiser = torch.optim.AdamW(network.parameters(), 4e-3, weight_decay=0.1)
    with TemporaryDirectory() as folder:
        checkpoint = Path(folder) / "posture.pt"
        fit(
            network,
            [optimiser],
            batch_loss,
            rows=len(people),
            epochs=_EPOCHS,
            batch_size=_BATCH,
            checkpoint=checkpoint,
            seed=seed,
        )
    return [layer for layer in network if isinstance(layer, nn.Linear)]


def stacked(networks: list[list[nn.Linear]]) -> dict[str, np.ndarray]:
    """The networks as the arrays that the reader multiplies."""
    arrays = {}
    for depth, layers in enumerate(zip(*networks, strict=True)):
        arrays[f"weights_{depth}"] = torch.stack([layer.weight.T for layer in layers])
        arrays[f"bias_{depth}"] = torch.stack([layer.bias[None] for layer in layers])
    return {name: values.detach().half().numpy() for name, values in arrays.items()}


def _network(inputs: int, people: Skeletons) -> nn.Sequential:
    """It starts out answering with the base rates, which rare categories would otherwise take long to reach."""
    first, second = _WIDTHS
    last = nn.Linear(second, DIMENSION_OUTPUTS.stop)
    with torch.no_grad():
        last.bias[CATEGORY_OUTPUTS] = torch.from_numpy(np.nanmean(people.labels.categories, 0)).logit(1e-4)
        last.bias[EMOTION_OUTPUTS] = torch.from_numpy(people.labels.emotions.mean(0)).clamp(1e-4).log()
    return nn.Sequential(
        nn.Linear(inputs, first), nn.ReLU(), nn.Dropout(0.1), nn.Linear(first, second), nn.ReLU(), last
    )


def _disturbed(people: Skeletons, rng: np.random.Generator) -> np.ndarray:
    count = len(people)

    def some(share: float) -> np.ndarray:
        return rng.random(count) < share

    # BlazePose calls many hidden joints visible, so half the people keep theirs.
    keypoints = np.where(some(0.5)[:, None], people.keypoints, people.visible)
    keypoints = equivalents(keypoints)[rng.integers(4, size=count), np.arange(count)]
    size = 2 * np.fmax.reduce(np.abs(keypoints - at.centre(keypoints)[:, None]), axis=1, keepdims=True)
    keypoints += _JITTER * size * rng.uniform(0, 2, (count, 1)) * (rng.normal(size=(*keypoints.shape, 2)) @ (1, 1j))
    keypoints[some(0.4), at.FACE] = at.UNSEEN
    keypoints[some(0.08), : at.L_SHOULDER] = at.UNSEEN
    # The portraits show people from the waist up, which must not be what tells their emotions.
    keypoints[some(0.1), at.L_KNEE :] = at.UNSEEN
    keypoints[some(0.2), at.L_HIP :] = at.UNSEEN
    keypoints[rng.random(keypoints.shape) < 0.02] = at.UNSEEN
    return keypoints * np.exp(1j * rng.normal(0, 0.04, (count, 1)))


def make(run: RecipeRun) -> None:
    table, people = read_skeletons(run.data), labelled_people(run)
    # The people whose photos we have stay unseen: they test the real pose estimator, and fusions are fitted on them.
    marked = Skeletons.of(table[(table.split == "train") & ~table.coco_id.isin(read_people(run.data).coco_id)])
    marked, posed = marked[marked.are_readable], Skeletons.estimated(run, people)
    is_held_out = people.table.is_held_out.to_numpy()
    ranges = np.nanpercentile(measure(skeletons_of(marked.visible)), (0.5, 99.5), axis=0)
    training = marked + posed[posed.are_readable & ~is_held_out]
    arrays = stacked([train(training, ranges, seed) for seed in range(_MEMBERS)])

    rows = posed[is_held_out].are_readable
    judges, weights = posed[is_held_out][rows], people.held_out.weights[rows]
    logits = member_outputs(arrays, inputs_for(judges.visible, ranges)[1]).mean(0)[:, EMOTION_OUTPUTS]
    factor, offsets, mixing = calibration(logits, judges.labels.emotions, weights, people.prior)
    scoring = {"scaling": factor * np.eye(len(offsets)), "offsets": offsets, "mixing": mixing, "prior": people.prior}
    places = run.bundled.arrays("face-calibration")["dimensions"]
    run.save("posture", arrays | scoring | {"ranges": ranges, "places": places})
