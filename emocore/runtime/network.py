"""One small interface over every runtime."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from emocore.runtime.crops import Rows

Runner = Callable[[Sequence[Rows]], list[np.ndarray]]


@dataclass(frozen=True)
class NetworkInput:
    """The shape and type of one row of a network's input, and the axes whose size may vary."""

    shape: tuple[int, ...]  # of one row
    dtype: str = "uint8"
    free_axes: tuple[int, ...] = ()  # axes of `shape` whose size may change between calls


@dataclass(frozen=True)
class NetworkSpec:
    """A torch network, described without importing torch."""

    builder: str  # "module:function", called with the path of each of `weights`; returns the module
    weights: tuple[str | Path, ...]  # names in the registry, or files
    inputs: tuple[NetworkInput, ...]  # the module gets them as floats, and returns a tuple of tensors
    rows_per_call: int = 16  # on a CPU; a GPU takes more
    int8: bool = False  # quantise the matrix products of the CPU copy
    revision: int = 1  # raise it when the builder changes, so that no older graph or CPU copy is used
    keep_float: tuple[str, ...] = ()  # how the names of the tensors begin that `int8` leaves alone; needs a graph
    part: bool = False  # of a download, it reads only the `part` that the registry names
    design: str = ""  # whatever the builder reads from the weights' metadata and builds differently for
    # A file of measured `Ranges`, with which a CPU runs the convolutions in int8; needs a graph.
    ranges: Path | None = field(default=None, repr=False)


class Network:
    """Arrays with one row per item in, the same out. Loads on the first call, and is safe to share between threads."""

    def __init__(self, load: Callable[[], Runner], rows_per_call: int) -> None:
        self._load = load
        self._rows_per_call = rows_per_call
        self._runner: Runner | None = None
        self._loading = threading.Lock()

    def load(self) -> Runner:
        """Load the network now, if it is not loaded yet. A call does so by itself."""
        with self._loading:
            if self._runner is None:
                self._runner = self._load()
            return self._runner

    def unload(self) -> None:
        self._runner = None

    def __call__(self, *inputs: Rows) -> list[np.ndarray]:
        """Run on one row or more. An input of pictures may be a list of `Crop` or `Resized`."""
        run, step = self.load(), self._rows_per_call
        chunks = [run([array[start : start + step] for array in inputs]) for start in range(0, len(inputs[0]), step)]
        return chunks[0] if len(chunks) == 1 else [np.concatenate(parts) for parts in zip(*chunks, strict=True)]
