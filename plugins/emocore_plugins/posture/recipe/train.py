"""One posture network, trained on COCO's keypoints made to look like a pose estimator's."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from emocore.training.loop import fit
from emocore_plugins.posture import skeleton as at
from emocore_plugins.posture.inputs import equivalents, inputs_of
from emocore_plugins.posture.reader import CATEGORY_OUTPUTS, DIMENSION_OUTPUTS, EMOTION_OUTPUTS, MIDDLE_RATING
from emocore_plugins.posture.recipe.people import People

_WIDTHS = (128, 64)
_EPOCHS = 30
_BATCH = 256
_JITTER = 0.012  # of the skeleton's long side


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
