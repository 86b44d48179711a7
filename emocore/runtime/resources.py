"""What a pipeline lends its components: models, a device and threads."""

import hashlib
import logging
import pkgutil
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from emocore.files import sha256
from emocore.models.store import ModelStore
from emocore.runtime.device import CPU, library_thread_limit, resolve_device, usable_cores
from emocore.runtime.graphs import graph_files
from emocore.runtime.network import Network, NetworkSpec, Runner
from emocore.runtime.onnx_runner import onnx_runner, prepare_in_child
from emocore.runtime.ranges import Ranges

logger = logging.getLogger(__name__)

_GPU_ROWS_FACTOR = 8
_TFLITE_ROWS = 32
_MOST_DEFAULT_THREADS = 8


class Resources:
    """Weights are named as in `registry.yaml`, or given as the `Path` of a file."""

    def __init__(self, store: ModelStore | None = None, device: str = CPU, threads: int | None = None) -> None:
        self.store = store or ModelStore()
        self.device = resolve_device(device)
        self.threads = threads or min(usable_cores(), _MOST_DEFAULT_THREADS)
        self.digests: dict[str, str] = {}  # of the weights that components asked for
        self.specs: dict[str, NetworkSpec] = {}  # of the torch networks that components asked for
        self._networks: dict[object, Network] = {}
        self._preloaded: set[Network] = set()
        self._own = threading.local()
        self._workers = ThreadPoolExecutor(self.threads, "emocore", setattr, (self._own, "is_worker", True))
        self._limits = ExitStack()
        if threads:
            self._limits.enter_context(library_thread_limit(threads))

    def add_models(self, path: Path) -> None:
        """Let the store fetch and check a plugin's own models. The file is laid out like `models` in the registry."""
        self.store.registry = self.store.registry.extended(path)

    def file(self, weights: str | Path) -> Path:
        """The path of these weights, which are fetched if need be and recorded in the meta file."""
        self._digest(weights)
        return weights if isinstance(weights, Path) else self.store.file(weights)

    def files_of(self, spec: NetworkSpec) -> list[Path]:
        """What its builder is called with."""
        return [one if isinstance(one, Path) else self.store.file(one, part=spec.part) for one in spec.weights]

    def arrays(self, weights: str | Path) -> dict[str, np.ndarray]:
        """The contents of a safetensors file."""
        return load_file(self.file(weights))

    def network(self, spec: NetworkSpec) -> Network:
        """A torch network; on a CPU, its exported copy. Nothing is fetched or loaded until it is called."""
        digests = tuple(map(self._digest, spec.weights))
        if spec.ranges and Ranges.read(spec.ranges).weights != digests:
            spec = replace(spec, ranges=None)
        identity = repr(replace(spec, weights=digests, rows_per_call=0)) + (sha256(spec.ranges) if spec.ranges else "")
        self.specs[identity] = spec
        if self.device == CPU:
            return self._shared(identity, lambda: self._exported(spec, identity), spec.rows_per_call)
        return self._shared(identity, lambda: self._in_torch(spec), spec.rows_per_call * _GPU_ROWS_FACTOR)

    def tflite(
        self,
        weights: str | Path,
        pixel_range: tuple[float, float] = (0, 1),
        outputs: tuple[int, ...] = (),
        *,
        preload: bool = True,
    ) -> Network:
        """A `.tflite` graph. It takes uint8 images, which are scaled to `pixel_range`.

        With `outputs`, it gives only those, and computes nothing for the others. Without `preload`, it is left out of
        `Pipeline.load`, which suits a graph that few runs call.
        """
        identity = (self._digest(weights), pixel_range, outputs)
        rows = _TFLITE_ROWS * (1 if self.device == CPU else _GPU_ROWS_FACTOR)
        return self._shared(identity, lambda: self._graph(self._pruned(weights, outputs), pixel_range), rows, preload)

    @property
    def is_batched(self) -> bool:
        """Whether many rows cost a network little more than one."""
        return self.device != CPU

    def spread[T, R](self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """`map` over the pipeline's threads, for work that releases the GIL. `function` may call it too."""
        if len(items) < 2 or self.threads == 1:
            return [function(item) for item in items]
        if not hasattr(self._own, "is_worker"):
            return list(self._workers.map(function, items))
        # A worker must not wait for a free one. It takes its items back from the end, and idle ones take the rest.
        futures = [self._workers.submit(function, item) for item in items]
        own = {at: function(items[at]) for at in reversed(range(len(items))) if futures[at].cancel()}
        return [own[at] if at in own else future.result() for at, future in enumerate(futures)]

    def load_networks(self, *, lazy_too: bool = False) -> None:
        for network in self._networks.values():
            if lazy_too or network in self._preloaded:
                network.load()

    def close(self) -> None:
        self._workers.shutdown()
        self._limits.close()
        for network in self._networks.values():
            network.unload()

    def _digest(self, weights: str | Path) -> str:
        if str(weights) not in self.digests:
            self.digests[str(weights)] = sha256(weights) if isinstance(weights, Path) else self.store.digest(weights)
        return self.digests[str(weights)]

    def _shared(
        self, identity: object, load: Callable[[], Runner], rows_per_call: int, preload: bool = True
    ) -> Network:
        network = self._networks.setdefault(identity, Network(load, rows_per_call))
        if preload:
            self._preloaded.add(network)
        return network

    def _exported(self, spec: NetworkSpec, identity: str) -> Runner:
        name = Path(spec.weights[0]).stem

        def make(target: Path) -> None:
            paths = self.files_of(spec)
            logger.info("Converting %s for this CPU (first use only)", name)
            prepare_in_child(spec, paths, target)

        key = hashlib.sha256("".join([identity, *map(sha256, graph_files(spec))]).encode()).hexdigest()[:12]
        return onnx_runner(self.store.derived(f"{name}-{key}.onnx", make), self.threads, has_ranges=bool(spec.ranges))

    def _pruned(self, weights: str | Path, outputs: tuple[int, ...]) -> Path:
        def make(target: Path) -> None:
            from emocore.runtime.pruning import pruned

            target.write_bytes(pruned(self.file(weights).read_bytes(), outputs))

        name = "-".join([Path(weights).stem, self._digest(weights)[:12], *map(str, outputs)])
        return self.store.derived(f"{name}.tflite", make) if outputs else self.file(weights)

    def _in_torch(self, spec: NetworkSpec) -> Runner:
        from emocore.runtime.torch_runner import TorchRunner

        return TorchRunner(pkgutil.resolve_name(spec.builder)(*self.files_of(spec)), self.device)

    def _graph(self, path: Path, pixel_range: tuple[float, float]) -> Runner:
        if self.device == CPU:
            from emocore.runtime.litert_runner import LitertRunner

            return LitertRunner(path, pixel_range, self.spread)
        from emocore.runtime.tflite_graph import TfliteGraph
        from emocore.runtime.torch_runner import TorchRunner

        return TorchRunner(TfliteGraph(path, pixel_range), self.device)
