"""Running a `.tflite` graph on the CPU."""

import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from emocore.runtime.crops import Cut, Rows, pixels_of

Spread = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]

_GREETING = b"INFO: Created TensorFlow Lite XNNPACK delegate for CPU."
_first_load = threading.Lock()
_greeted = threading.Event()


def _scratch_file() -> IO[bytes]:
    # In memory if this build of Python can, since a container may have no folder to write to.
    return os.fdopen(os.memfd_create("stderr"), "w+b") if hasattr(os, "memfd_create") else tempfile.TemporaryFile()


@contextmanager
def _without_greeting() -> Iterator[None]:
    """LiteRT prints one line from C, once a process, and has no switch for it. All else on stderr is passed on."""
    with _first_load:
        if _greeted.is_set() or sys.__stderr__ is None:
            yield
            return
        with _scratch_file() as caught, os.fdopen(os.dup(2), "wb") as stderr:
            os.dup2(caught.fileno(), 2)
            try:
                yield
                _greeted.set()
            finally:
                os.dup2(stderr.fileno(), 2)
                caught.seek(0)
                stderr.writelines(line for line in caught if line.strip() != _GREETING)


class LitertRunner:
    """The graphs are too small to share between threads, so rows are spread over single-threaded interpreters."""

    def __init__(self, path: Path, pixel_range: tuple[float, float], spread: Spread) -> None:
        self._graph = path.read_bytes()
        low, high = pixel_range
        self._scale, self._offset = np.float32((high - low) / 255), np.float32(low)
        self._spread = spread
        with _without_greeting():
            first = self._new_interpreter()
        self._input = first.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in first.get_output_details()]
        self._idle = [first]

    def __call__(self, inputs: Sequence[Rows]) -> list[np.ndarray]:
        rows = self._spread(self._run_one, list(inputs[0]))
        return [np.concatenate(parts) for parts in zip(*rows, strict=True)]

    def _new_interpreter(self) -> Any:
        interpreter = Interpreter(model_content=self._graph, num_threads=1)
        interpreter.allocate_tensors()
        return interpreter

    def _run_one(self, image: np.ndarray | Cut) -> list[np.ndarray]:
        try:
            interpreter = self._idle.pop()
        except IndexError:
            interpreter = self._new_interpreter()
        self._fill(interpreter.tensor(self._input)()[0], pixels_of(image))
        interpreter.invoke()
        outputs = [interpreter.get_tensor(index) for index in self._outputs]
        self._idle.append(interpreter)
        return outputs

    def _fill(self, tensor: np.ndarray, pixels: np.ndarray) -> None:
        """In place. LiteRT refuses to run while a view of its memory lives, so this one must not outlive the call."""
        np.multiply(pixels, self._scale, out=tensor)
        if self._offset:
            tensor += self._offset
