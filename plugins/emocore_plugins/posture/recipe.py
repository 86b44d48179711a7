"""The posture weights, from emotic/: COCO's keypoints, made to look like a pose estimator's."""

import logging
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch
from scipy.stats import mannwhitneyu
from sklearn.model_selection import GroupKFold
from torch import nn
from torch.nn import functional

from emocore.labels import EMOTIONS
from emocore.scores import softmax
from emocore.training.architecture import fit
from emocore.training.recipes import RecipeRun, designed, matrix_scaling
from emocore_plugins.posture.modality import (
    CATEGORY_OUTPUTS,
    DIMENSION_OUTPUTS,
    EMOTION_OUTPUTS,
    MIDDLE_RATING,
    inputs_for,
    member_outputs,
)
from emocore_plugins.shared import skeleton as at
from emocore_plugins.shared.emotic import EmoticLabels, people_file, read_people, read_skeletons
from emocore_plugins.shared.measurements import equivalents, inputs_of, measure
from emocore_plugins.shared.skeleton import UNSEEN, shortfall, skeletons_of

_WIDTHS = (128, 64)
_EPOCHS = 30
_BATCH = 256
_JITTER = 0.012  # of the skeleton's long side

logger = logging.getLogger(__name__)

_LEAST_EXAMPLES = 50
_SIGNIFICANCE = 0.01

_MEMBERS = 4


@dataclass(frozen=True)
class People:
    keypoints: np.ndarray  # (N, 17): all that COCO places inside the picture
    hidden: np.ndarray  # (N, 17): placed, but behind something
    labels: EmoticLabels

    @classmethod
    def of(cls, table: pd.DataFrame) -> "People":
        x, y, state = (table.filter(regex=f"_{column}$").to_numpy() for column in "xyv")
        inside = (state > 0) & (x <= table[["width"]].to_numpy()) & (y <= table[["height"]].to_numpy())
        return cls(np.where(inside, x + 1j * y, UNSEEN), state == 1, EmoticLabels.of(table))

    @property
    def visible(self) -> np.ndarray:
        return np.where(self.hidden, UNSEEN, self.keypoints)

    def __getitem__(self, rows: np.ndarray) -> "People":
        return People(self.keypoints[rows], self.hidden[rows], self.labels[rows])

    def __len__(self) -> int:
        return len(self.keypoints)


def train(people: People, ranges: np.ndarray, seed: int) -> list[nn.Linear]:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    network = _network(inputs_of(at.skeletons_of(people.keypoints[:1]), ranges).shape[1], people)

    def batch_loss(rows: torch.Tensor, _: float) -> torch.Tensor:
        chosen = people[rows.numpy()]
        outputs = network(torch.from_numpy(inputs_of(at.skeletons_of(_disturbed(chosen, rng)), ranges)))
        categories, emotions, ratings = map(torch.from_numpy, vars(chosen.labels).values())
        rated = ~ratings.isnan()
        return (
            12 * functional.binary_cross_entropy_with_logits(outputs[:, CATEGORY_OUTPUTS], categories)
            + 0.5 * functional.cross_entropy(outputs[:, EMOTION_OUTPUTS], emotions)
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


def _network(inputs: int, people: People) -> nn.Sequential:
    """It starts out answering with the base rates, which rare categories would otherwise take long to reach."""
    first, second = _WIDTHS
    last = nn.Linear(second, DIMENSION_OUTPUTS.stop)
    with torch.no_grad():
        last.bias[CATEGORY_OUTPUTS] = torch.from_numpy(people.labels.categories.mean(0)).logit(1e-4)
        last.bias[EMOTION_OUTPUTS] = torch.from_numpy(people.labels.emotions.mean(0)).clamp(1e-4).log()
    return nn.Sequential(
        nn.Linear(inputs, first), nn.ReLU(), nn.Dropout(0.1), nn.Linear(first, second), nn.ReLU(), last
    )


def _disturbed(people: People, rng: np.random.Generator) -> np.ndarray:
    count = len(people)

    def some(share: float) -> np.ndarray:
        return rng.random(count) < share

    # BlazePose calls many hidden joints visible, so half the people keep theirs.
    keypoints = np.where(some(0.5)[:, None], people.keypoints, people.visible)
    keypoints = equivalents(keypoints)[rng.integers(4, size=count), np.arange(count)]
    size = 2 * np.fmax.reduce(np.abs(keypoints - at.centre(keypoints)[:, None]), axis=1, keepdims=True)
    keypoints += _JITTER * size * rng.uniform(0, 2, (count, 1)) * (rng.normal(size=(*keypoints.shape, 2)) @ (1, 1j))
    keypoints[some(0.4), at.FACE] = at.UNSEEN
    keypoints[some(0.04), at.L_KNEE :] = at.UNSEEN
    keypoints[some(0.04), at.L_HIP :] = at.UNSEEN
    keypoints[rng.random(keypoints.shape) < 0.02] = at.UNSEEN
    return keypoints * np.exp(1j * rng.normal(0, 0.04, (count, 1)))


def validated(logits: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """For each emotion, whether enough of these people show it, and they score higher on it than the others do."""
    passed = []
    for emotion, scores, shown in zip(EMOTIONS, softmax(logits).T, shares.T > 0, strict=True):
        test = mannwhitneyu(scores[shown], scores[~shown], alternative="greater")
        passed.append(shown.sum() >= _LEAST_EXAMPLES and test.pvalue < _SIGNIFICANCE)
        area = test.statistic / (shown.sum() * (~shown).sum())
        logger.info("%s: %d examples, AUC %.2f, passed: %s", emotion, shown.sum(), area, passed[-1])
    return np.array(passed)


def scaling(logits: np.ndarray, shares: np.ndarray) -> dict[str, np.ndarray]:
    """From held-out logits to the shares of the same emotions."""
    centring = np.eye(logits.shape[1]) - 1 / logits.shape[1]  # only the differences between logits were trained
    weights, offsets = matrix_scaling(logits @ centring, shares)
    return {"scaling": centring @ weights, "offsets": offsets}


def fitted(training: pd.DataFrame, validation: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each network leaves out a fold of the photos, and its answers there calibrate the ensemble."""
    people, judges = People.of(training), People.of(validation)
    ranges = np.nanpercentile(measure(skeletons_of(people.visible)), (0.5, 99.5), axis=0)
    folds = list(GroupKFold(_MEMBERS).split(training, groups=training.coco_id))
    arrays = stacked([train(people[rows], ranges, seed) for seed, (rows, _) in enumerate(folds)])

    def logits_of(whom: People) -> np.ndarray:
        return member_outputs(arrays, inputs_for(whom.visible, ranges)[1])[..., EMOTION_OUTPUTS]

    shares = people.labels.emotions.astype(np.float64)
    held_out = np.empty_like(shares)
    for member, (_, rows) in enumerate(folds):
        held_out[rows] = logits_of(people[rows])[member]
    passed = validated(held_out, shares) & validated(logits_of(judges).mean(0), judges.labels.emotions)
    calibration = scaling(held_out[:, passed], shares[:, passed])
    return {**arrays, **calibration, "ranges": ranges, "prior": shares.sum(0) / shares.sum(), "validated": passed}


def make(run: RecipeRun) -> None:
    table = read_skeletons(run.data)
    table = table[[shortfall(skeleton) is None for skeleton in skeletons_of(People.of(table).visible)]]
    # The people whose photos we have stay unseen: they test the real pose estimator, and fusions are fitted on them.
    has_photo = table.coco_id.isin(read_people(run.data).coco_id)
    run.save("posture", fitted(table[(table.split == "train") & ~has_photo], table[table.split == "val"]))


@designed
def make_emersk(run: RecipeRun) -> None:
    trainer, _ = run.trainer_on(people_file(run.data), "posture", architecture="emersk")
    run.finish("posture-emersk", trainer)
