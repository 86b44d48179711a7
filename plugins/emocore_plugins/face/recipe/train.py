"""Train the face network on FER+ vote shares."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from PIL import Image
from torch.nn import functional

from emocore.training.architecture import fit, muon_and_adamw
from emocore.training.recipes import Cache, code_digest, fingerprint
from emocore_plugins.face import augment
from emocore_plugins.face.recipe.ferplus import read_split
from emocore_plugins.shared.face_network import UNREADABLE, FaceNet

BATCH_SIZE = 192
HIDDEN_PER_BATCH = 8
SMALL_UNTIL = 0.5  # the first half trains on 32-pixel faces, at under half the cost


def _textures(oasis: Path) -> torch.Tensor:
    """48-pixel patches of the OASIS photos of objects and scenes, which stand in for whatever covers a face."""
    rng = np.random.default_rng(0)
    patches = []
    for file in pd.read_csv(oasis / "ratings.csv").query("category in ['Object', 'Scene']").file:
        photo = Image.open(oasis / file).convert("L")
        for side in rng.integers(40, min(photo.size), 24):
            left, top = (int(rng.integers(extent - side + 1)) for extent in photo.size)
            patches.append(np.asarray(photo.resize((48, 48), box=(left, top, left + side, top + side))))
    return torch.from_numpy(np.stack(patches))[:, None] / 255


def train(data: Path, cache: Cache, epochs: int, device: str = "cpu") -> FaceNet:
    """Fit on the training split, logging validation accuracy. `data` holds `fer/` and `oasis/`."""
    training, validation = read_split(data / "fer", "train"), read_split(data / "fer", "val")
    usable = training.votes.sum(1) >= 5
    faces = (torch.from_numpy(training.faces[usable])[:, None] / 255).to(device)
    # A lone vote is often a slip, so it counts half.
    shares = functional.normalize((torch.from_numpy(training.votes[usable]) - 0.5).clamp(min=0), p=1).to(device)
    textures = _textures(data / "oasis").to(device)
    torch.manual_seed(0)
    network = FaceNet().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def batch_loss(rows: torch.Tensor, progress: float) -> torch.Tensor:
        strength = min(1.0, 0.5 + 2 * (1 - progress))
        patches = textures[torch.randint(len(textures), (len(rows),))]
        readable = augment.spotted(faces[rows], patches, 0.25 * strength)
        unreadable = augment.hidden(faces[rows[:HIDDEN_PER_BATCH]], patches[:HIDDEN_PER_BATCH])
        batch = augment.degraded(torch.cat([readable, unreadable]), strength)
        logits, _ = network(augment.warped(batch, 32 if progress < SMALL_UNTIL else 48, strength))
        is_hidden = (torch.arange(len(batch), device=device) >= len(rows)).float()
        emotion_loss = functional.cross_entropy(logits[: len(rows), :UNREADABLE], shares[rows])
        return emotion_loss + functional.binary_cross_entropy_with_logits(logits[:, UNREADABLE], is_hidden)

    def validate() -> str:
        clear = validation.table.clear_label.notna().to_numpy()
        held_out = (torch.from_numpy(validation.faces[clear])[:, None] / 255).to(device)
        guesses = torch.cat([network(chunk)[0][:, :UNREADABLE].argmax(1) for chunk in held_out.split(64)])
        return f"{np.mean(guesses.cpu().numpy() == validation.votes[clear].argmax(1)):.1%} of clear validation faces"

    optimisers = muon_and_adamw(list(network.parameters()), 4e-3)
    content = hashlib.sha256(b"".join(one.cpu().numpy().tobytes() for one in (faces, shares, textures))).hexdigest()
    checkpoint = cache.path(fingerprint(content, epochs, code_digest(network), code_digest(training)))
    fit(network, optimisers, batch_loss, rows=len(faces), epochs=epochs, batch_size=BATCH_SIZE,
        checkpoint=checkpoint, validate=validate)  # fmt: skip
    return network
