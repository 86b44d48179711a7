"""Muon (Jordan et al. 2024) for convolution kernels.

torch's own Muon takes only matrices and iterates in bfloat16, which most CPUs emulate slowly.
"""

from collections.abc import Iterable

import torch


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Push all singular values towards one with a quintic Newton-Schulz iteration."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (-4.7750 * gram + 2.0315 * gram @ gram) @ matrix
    return matrix


class Muon(torch.optim.Optimizer):
    """Nesterov momentum with orthogonalised steps, on kernels held at a fixed norm (a batch norm must follow them)."""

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
