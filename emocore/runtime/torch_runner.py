"""Running a network in torch. A frame is sent to the device once, and cropped and resized there."""

import threading
import weakref
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from emocore.runtime.crops import LUMA, Crop, Cut, Resized, Rows, without_repeats
from emocore.runtime.device import torch_name

_sent: dict[tuple[int, torch.device], Tensor] = {}  # by the id of a living, read-only array
_MPS_TURN = threading.Lock()  # two threads that use MPS at once crash torch


class TorchRunner:
    """Runs in half precision on CUDA, and halves its batch for good whenever memory runs out."""

    half_precision_on = "cuda"  # checks set "cpu", to see the rounding without a GPU

    def __init__(self, module: torch.nn.Module, device: str) -> None:
        self._device = torch.device(torch_name(device))
        self._turn = _MPS_TURN if device == "mps" else nullcontext()
        with self._turn:
            self._module = module.eval().to(self._device)
        self._most_rows = 1 << 16

    def __call__(self, inputs: Sequence[Rows]) -> list[np.ndarray]:
        chunks, start = [], 0
        while start < len(inputs[0]):
            chunk = [array[start : start + self._most_rows] for array in inputs]
            try:
                with self._turn:
                    chunks.append(self._run(chunk))
                start += len(chunk[0])
            except RuntimeError as error:
                is_full = isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)  # as MPS says it
                if len(chunk[0]) == 1 or not is_full:
                    raise
                self._most_rows = len(chunk[0]) // 2
        return [np.concatenate(parts) for parts in zip(*chunks, strict=True)]

    def _run(self, inputs: Sequence[Rows]) -> list[np.ndarray]:
        tensors = [tensor_of(rows, self._device) for rows in inputs]  # coordinates need full precision
        is_half = self._device.type == self.half_precision_on
        with torch.inference_mode(), torch.autocast(self.half_precision_on, torch.float16, enabled=is_half):
            outputs = self._module(*tensors)
            return [output.float().cpu().numpy() for output in outputs]


@torch.no_grad()
def tensor_of(rows: Rows, device: torch.device) -> Tensor:
    """One input of a network, as floats."""
    if isinstance(rows, np.ndarray):
        kind = np.float32 if rows.dtype == np.float64 else None  # MPS has no doubles
        return torch.tensor(np.ascontiguousarray(rows, kind), device=device).float()
    distinct, places = without_repeats(rows)
    cut: dict[int, Tensor] = {}
    alike: dict[tuple[int, int], dict[int, Crop]] = defaultdict(dict)
    for at, row in enumerate(distinct):
        if isinstance(row, Crop):
            alike[row.side, row.region.samples(row.side) if row.antialias else 1][at] = row
        elif isinstance(row, Resized):
            cut[at] = _resized(row, device)
    for (side, samples), crops in alike.items():
        cut.update(zip(crops, _cropped(list(crops.values()), side, samples, device), strict=True))
    return _finished(torch.stack([cut[at] for at in places]), rows)


def _finished(pictures: Tensor, cuts: Sequence[Cut]) -> Tensor:
    mirrored = torch.tensor([cut.mirrored for cut in cuts], device=pictures.device).view(-1, 1, 1, 1)
    pictures = torch.where(mirrored, pictures.flip(2), pictures).clamp(0, 255)
    return (pictures @ pictures.new_tensor(LUMA) if cuts[0].grey else pictures).round()


def _on_device(image: np.ndarray, device: torch.device) -> Tensor:
    key = id(image), device
    if (sent := _sent.get(key)) is None:
        sent = torch.tensor(np.ascontiguousarray(image), device=device)
        if not image.flags.writeable:
            _sent[key] = sent
            weakref.finalize(image, _sent.pop, key, None)
    return sent


def _resized(cut: Resized, device: torch.device) -> Tensor:
    picture, size = _on_device(cut.image, device).permute(2, 0, 1).float(), (cut.height, cut.width)
    if cut.method == "area":  # torch's own mode of that name takes whole pixels, and OpenCV's their parts
        down, across = (_shares(old, new, device) for old, new in zip(picture.shape[1:], size, strict=True))
        return (down @ picture @ across.T).permute(1, 2, 0)
    mode = "bicubic" if cut.method == "bicubic" else "bilinear"
    return functional.interpolate(picture[None], size, mode=mode, antialias=mode == "bicubic")[0].permute(1, 2, 0)


def _shares(old: int, new: int, device: torch.device) -> Tensor:
    """(new, old): how much of each new pixel an old one covers, along one axis."""
    edges = torch.linspace(0, old, new + 1, device=device)[:, None] - torch.arange(old, device=device)
    return edges.clamp(0, 1).diff(dim=0) * (new / old)


def _cropped(crops: Sequence[Crop], side: int, samples: int, device: torch.device) -> Tensor:
    """(N, side, side, 3). It gathers from the bytes of pictures of any sizes, so none is turned into floats whole."""
    images = {id(crop.image): crop.image for crop in crops}
    pixels = torch.cat([_on_device(image, device).view(-1, 3) for image in images.values()])
    sizes = [image.size // 3 for image in images.values()]
    starts = dict(zip(images, np.cumsum([0, *sizes]).tolist(), strict=False))
    layouts = torch.tensor(
        [(starts[id(crop.image)], crop.image.shape[1], crop.extend, *_bounds(crop)) for crop in crops]
    )
    start, stride, extend, left, top, right, bottom = layouts.to(device).T[..., None, None]
    maps = torch.tensor(
        np.array([crop.region.between_centres(side * samples) for crop in crops], np.float32), device=device
    )
    steps = torch.arange(side * samples, device=device)
    x, y = (
        line[..., 0] * steps + line[..., 1] * steps[:, None] + line[..., 2]
        for line in maps.transpose(0, 1)[:, :, None, None]
    )
    total = torch.zeros(*x.shape, 3, device=device)
    for row in (y.floor(), y.floor() + 1):
        for column in (x.floor(), x.floor() + 1):
            inside = (column >= left) & (column < right) & (row >= top) & (row < bottom)
            share = (1 - (x - column).abs()) * (1 - (y - row).abs()) * (inside | extend.bool())
            places = start + row.long().clamp(top, bottom - 1) * stride + column.long().clamp(left, right - 1)
            total += share[..., None] * pixels[places]
    return total.view(len(crops), side, samples, side, samples, 3).mean((2, 4))


def _bounds(crop: Crop) -> tuple[int, int, int, int]:
    rows, columns = crop.extent()
    return columns.start, rows.start, columns.stop, rows.stop
