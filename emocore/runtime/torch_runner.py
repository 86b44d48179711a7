"""Running a network in torch, on a GPU or the CPU."""

from collections.abc import Sequence

import numpy as np
import torch

from emocore.runtime.cuts import Rows
from emocore.runtime.cutting import tensor_of
from emocore.runtime.device import torch_name


class TorchRunner:
    """Runs in half precision on CUDA, and halves its batch for good whenever memory runs out."""

    half_precision_on = "cuda"  # checks set "cpu", to see the rounding without a GPU

    def __init__(self, module: torch.nn.Module, device: str) -> None:
        self._device = torch.device(torch_name(device))
        self._module = module.eval().to(self._device)
        self._most_rows = 1 << 16

    def __call__(self, inputs: Sequence[Rows]) -> list[np.ndarray]:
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

    def _run(self, inputs: Sequence[Rows]) -> list[np.ndarray]:
        tensors = [tensor_of(rows, self._device) for rows in inputs]  # coordinates need full precision
        is_half = self._device.type == self.half_precision_on
        with torch.inference_mode(), torch.autocast(self.half_precision_on, torch.float16, enabled=is_half):
            outputs = self._module(*tensors)
            return [output.float().cpu().numpy() for output in outputs]
