"""One seeded, resumable training loop for every torch network, and an optimiser for convolutional ones."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path

import torch
from tqdm import tqdm

from emocore.files import replacing

logger = logging.getLogger(__name__)

WARM_UP = 0.03
SECONDS_PER_CHECKPOINT = 60  # not steps: a GPU takes dozens of those in the time of one save


def fit(
    network: torch.nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    batch_loss: Callable[[torch.Tensor, float], torch.Tensor],
    *,
    rows: int,
    epochs: int,
    batch_size: int,
    checkpoint: Path,
    validate: Callable[[], str] | None = None,
    seed: int = 0,
) -> None:
    """Train with a warm-up and a linear decay, continuing from `checkpoint` if it exists.

    `batch_loss(row_indices, progress)` gives the loss of one batch; `progress` runs from 0 to 1.
    Every step is seeded by its number, so a resumed run ends with the weights of an unbroken one.
    On a GPU that has bfloat16 the loss is computed in mixed precision, which needs no scaling of gradients.
    """
    mixed = next(network.parameters()).is_cuda and torch.cuda.is_bf16_supported(including_emulation=False)
    peak_rates = [[group["lr"] for group in optimiser.param_groups] for optimiser in optimisers]
    steps_per_epoch = max(1, rows // batch_size)
    steps = epochs * steps_per_epoch
    first = _restore(checkpoint, network, optimisers) if checkpoint.exists() else 0
    saved_at = time.monotonic()
    for step in tqdm(range(first, steps), initial=first, total=steps, unit="step", disable=None):
        epoch, position = divmod(step, steps_per_epoch)
        if step == first or position == 0:
            order = torch.randperm(rows, generator=torch.Generator().manual_seed(seed + epoch))
        torch.manual_seed(seed * steps + step)
        progress = step / steps
        network.train().zero_grad()
        with torch.autocast("cuda", torch.bfloat16) if mixed else nullcontext():
            loss = batch_loss(order[position * batch_size : (position + 1) * batch_size], progress)
        loss.backward()
        for optimiser, rates in zip(optimisers, peak_rates, strict=True):
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min((step + 1) / (WARM_UP * steps), 1 - progress)
            optimiser.step()
        epoch_ended = position + 1 == steps_per_epoch
        if epoch_ended or time.monotonic() > saved_at + SECONDS_PER_CHECKPOINT:
            _save(checkpoint, step + 1, network, optimisers)
            saved_at = time.monotonic()
        if epoch_ended and validate:
            network.eval()
            with torch.no_grad():
                logger.info("epoch %d of %d: %s", epoch + 1, epochs, validate())
    network.eval()


def _save(path: Path, step: int, network: torch.nn.Module, optimisers: Sequence[torch.optim.Optimizer]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    states = [optimiser.state_dict() for optimiser in optimisers]
    with replacing(path) as file:
        torch.save({"step": step, "network": network.state_dict(), "optimisers": states}, file)


def _restore(path: Path, network: torch.nn.Module, optimisers: Sequence[torch.optim.Optimizer]) -> int:
    saved = torch.load(path, map_location="cpu", weights_only=True)
    network.load_state_dict(saved["network"])
    for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
        optimiser.load_state_dict(state)
    return int(saved["step"])


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Push all singular values towards one with a quintic Newton-Schulz iteration."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (-4.7750 * gram + 2.0315 * gram @ gram) @ matrix
    return matrix


class Muon(torch.optim.Optimizer):
    """Nesterov momentum with orthogonalised steps, on kernels held at a fixed norm (a batch norm must follow them).

    After Jordan et al. 2024. torch's own takes only matrices and iterates in bfloat16, which most CPUs emulate slowly.
    """

    def __init__(self, kernels: Iterable[torch.Tensor], lr: float, momentum: float = 0.85) -> None:
        super().__init__(kernels, {"lr": lr, "momentum": momentum})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for kernel in group["params"]:
                velocity = self.state[kernel].setdefault("velocity", torch.zeros_like(kernel))
                velocity.mul_(group["momentum"]).add_(kernel.grad)
                direction = kernel.grad.add(velocity, alpha=group["momentum"]).reshape(len(kernel), -1)
                kernel.mul_(len(kernel) ** 0.5 / kernel.norm())
                kernel.sub_(_orthogonalised(direction).view(kernel.shape), alpha=group["lr"])


def muon_and_adamw(weights: list[torch.nn.Parameter], rate: float) -> list[torch.optim.Optimizer]:
    """Muon for the kernels over several channels, and AdamW at `rate` for the rest."""
    kernels = [weight for weight in weights if weight.ndim == 4 and weight.shape[1] > 1]
    others = [weight for weight in weights if weight.ndim != 4 or weight.shape[1] == 1]
    return [Muon(kernels, lr=5 * rate), torch.optim.AdamW(others, rate, weight_decay=0.02)]
