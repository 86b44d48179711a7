"""Running a network in torch, on a GPU or the CPU."""

from collections.abc import Sequence

import numpy as np
import torch

from emocore.runtime.device import TORCH_CPU


class TorchRunner:
    """Runs in half precision on CUDA, and halves its batch for good whenever memory runs out."""

    def __init__(self, module: torch.nn.Module, device: str) -> None:
        self._device = torch.device("cpu" if device == TORCH_CPU else device)
        self._module = module.eval().to(self._device)
        self._most_rows = 1 << 16

    def __call__(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        chunks, start = [], 0
        while start < len(inputs[0]):
            chunk = [array[start : start + self._most_rows] for array in inputs]
            try:
                chunks.append(self._run(chunk))
                start += len(chunk[0])
            except torch.OutOfMemoryError:
                if len(chunk[0]) == 1:
                    raise
                self._most_rows = len(chunk[0]) // 2
        return [np.concatenate(parts) for parts in zip(*chunks, strict=True)]

    def _run(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        with torch.inference_mode(), torch.autocast("cuda", torch.float16, enabled=self._device.type == "cuda"):
            outputs = self._module(*(torch.tensor(array, device=self._device).float() for array in inputs))
            return [output.float().cpu().numpy() for output in outputs]
