"""The face network's two stages: from scratch on FER+, then on every set at once."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from PIL import Image
from pydantic import PositiveInt
from torch.nn import functional

from emocore.plugin import Options
from emocore.training.architecture import fit, muon_and_adamw
from emocore.training.recipes import RecipeRun, code_digest, designed, fingerprint
from emocore_plugins.face import augment
from emocore_plugins.face.recipe import calibrate
from emocore_plugins.face.recipe.mixture import sources, vote_shares
from emocore_plugins.shared.face_network import UNREADABLE, FaceNet, load
from emocore_plugins.shared.face_sets import digest_of
from emocore_plugins.shared.ferplus import read_split

_DARKEST = 0.25
_RAREST = 0.04  # added to each class's share in a set, since a set that lacks a class still says "not that"
_HIDDEN_PER_BATCH = 8
_SPOILED_PER_BATCH = 3  # for each way of making a face unreadable


class _BaseDesign(Options):
    epochs: PositiveInt = 32


class _Design(Options):
    epochs: PositiveInt = 12
    draws: PositiveInt = 32_000  # faces in an epoch


@designed
def make_base(run: RecipeRun) -> None:
    """From fer/ and oasis/."""
    epochs = run.design_as(_BaseDesign).epochs
    crops, votes = vote_shares(read_split(run.data / "fer", "train"))
    faces, shares, textures = _pictures(crops, run.device), _tensor(votes, run.device), _textures(run)
    torch.manual_seed(0)
    network = FaceNet().to(run.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def batch_loss(rows: torch.Tensor, progress: float) -> torch.Tensor:
        strength, patches = _strength(progress), _drawn(textures, len(rows))
        hidden = augment.hidden(faces[rows[:_HIDDEN_PER_BATCH]], patches[:_HIDDEN_PER_BATCH])
        batch = augment.degraded(torch.cat([augment.spotted(faces[rows], patches, 0.25 * strength), hidden]), strength)
        logits, _ = network(augment.warped(batch, 32 if progress < 0.5 else 48, strength))
        emotion_loss = functional.cross_entropy(logits[: len(rows), :UNREADABLE], shares[rows])
        return emotion_loss + _unreadable_loss(logits, shares.new_zeros(len(rows)))

    content = digest_of(crops, votes, textures.cpu().numpy())
    _train(run, "face-base", network, batch_loss, content, rows=len(faces), epochs=epochs, batch_size=192, rate=4e-3)


@designed
def make(run: RecipeRun) -> None:
    """From `face-base` and every set. The logits come to stand for equally common classes."""
    design, base = run.design_as(_Design), run.bundled.file("face-base")
    network = load(base).network.to(run.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    network.eval().darkest.fill_(_DARKEST)
    sets = sources(run, calibrate.framing_of(run), partial(_scores, network))
    crops, shares, draws = (
        np.concatenate(parts) for parts in zip(*((s.faces, s.targets, s.weights) for s in sets), strict=True)
    )
    faces, targets, weights = _pictures(crops, run.device), _tensor(shares, run.device), _tensor(draws, run.device)
    # The loss is told each set's mix of classes, so the network gains nothing by knowing where a face is from.
    mixes, counts = np.array([one.weights @ one.targets for one in sets]), [len(one.faces) for one in sets]
    offsets = _tensor(np.log(mixes / mixes.sum(1, keepdims=True) + _RAREST).repeat(counts, 0), run.device)
    noise = _tensor(np.repeat([[one.noise] for one in sets], counts, 0), run.device)
    is_masked, textures = targets.sum(1) == 0, _textures(run)
    wearers = faces[is_masked]
    network.get_parameter("head.1.bias").data[:UNREADABLE] -= offsets[0]

    def batch_loss(slots: torch.Tensor, progress: float) -> torch.Tensor:
        rows = torch.multinomial(weights, len(slots), replacement=True)
        strength, patches = _strength(progress), _drawn(textures, len(rows))
        covered, masked, misplaced = faces[rows[: 3 * _SPOILED_PER_BATCH]].chunk(3)
        parts = [
            augment.spotted(faces[rows], patches, 0.2 * strength),
            augment.hidden(covered, patches[: len(covered)]),
            augment.masked(masked, _drawn(wearers, len(masked))),
            augment.misplaced(misplaced),
        ]
        batch = augment.degraded(torch.cat(parts), strength).clamp(0, 1)
        logits, _ = network(augment.underexposed(augment.warped(batch, 32 if progress < 0.4 else 48, strength), 0.1))
        scores = (logits[: len(rows), :UNREADABLE] + offsets[rows]).softmax(1)
        labelled = torch.lerp(scores, offsets[rows].softmax(1), noise[rows])  # so a wrong label costs little
        emotion_loss = -(targets[rows] * (labelled + 1e-7).log()).sum(1).mean()
        return emotion_loss + _unreadable_loss(logits, is_masked[rows].float())

    content = run.bundled.digests["face-base"] + digest_of(crops, shares, draws, textures.cpu().numpy())
    _train(
        run, "face", network, batch_loss, content, rows=design.draws, epochs=design.epochs, batch_size=160, rate=2.5e-3
    )
    calibrate.make(run)


def _train(
    run: RecipeRun,
    name: str,
    network: FaceNet,
    batch_loss: Callable[[torch.Tensor, float], torch.Tensor],
    content: str,
    *,
    rows: int,
    epochs: int,
    batch_size: int,
    rate: float,
) -> None:
    validation = read_split(run.data / "fer", "val")
    clear = validation.table.clear_label.notna().to_numpy()

    def validate() -> str:
        right = _scores(network, validation.faces[clear]).argmax(1) == validation.votes[clear].argmax(1)
        return f"{right.mean():.1%} of FER+'s clear validation faces, before calibration"

    checkpoint = run.cache.path(fingerprint(name, content, rows, epochs, code_digest(network), code_digest(validation)))
    fit(network, muon_and_adamw(list(network.parameters()), rate), batch_loss, rows=rows, epochs=epochs,
        batch_size=min(batch_size, rows), checkpoint=checkpoint, validate=validate)  # fmt: skip
    run.save(name, {key: values.cpu().half().numpy() for key, values in network.state_dict().items()})


@torch.no_grad()
def _scores(network: FaceNet, crops: np.ndarray) -> np.ndarray:
    chunks = _pictures(crops, str(network.darkest.device)).split(64)
    return torch.cat([network(chunk)[0][:, :UNREADABLE].softmax(1) for chunk in chunks]).cpu().numpy()


def _unreadable_loss(logits: torch.Tensor, known: torch.Tensor) -> torch.Tensor:
    """The rows past the `known` ones were made unreadable."""
    truth = functional.pad(known, (0, len(logits) - len(known)), value=1)
    return functional.binary_cross_entropy_with_logits(logits[:, UNREADABLE], truth)


def _strength(progress: float) -> float:
    """Of the augmentation, which eases towards the end."""
    return min(1.0, 0.5 + 2 * (1 - progress))


def _textures(run: RecipeRun) -> torch.Tensor:
    """48-pixel patches of the OASIS photos of objects, which stand in for whatever covers a face."""
    rng, oasis, patches = np.random.default_rng(0), Path(run.data, "oasis"), []
    for file in pd.read_csv(oasis / "ratings.csv").query("category == 'Object'").file:
        photo = Image.open(oasis / file).convert("L")
        for side in rng.integers(40, min(photo.size), 24):
            left, top = (int(rng.integers(extent - side + 1)) for extent in photo.size)
            patches.append(np.asarray(photo.resize((48, 48), box=(left, top, left + side, top + side))))
    return _pictures(np.stack(patches), run.device)


def _drawn(pictures: torch.Tensor, count: int) -> torch.Tensor:
    return pictures[torch.randint(len(pictures), (count,))]


def _tensor(values: np.ndarray, device: str) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.float32, device=device)


def _pictures(crops: np.ndarray, device: str) -> torch.Tensor:
    return _tensor(crops, device)[:, None] / 255
