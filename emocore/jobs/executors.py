"""Workers on this machine, or on a Ray cluster. Ray reaches no address but the cluster's own."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from unittest.mock import DEFAULT, patch

from emocore.errors import EmocoreError, UsageError
from emocore.extras import has_torch
from emocore.jobs.interrupts import SIGNALS, handling
from emocore.jobs.scheduling import LostError, Remote
from emocore.jobs.worker import Setup, Worker
from emocore.runtime.device import CPU

_worker: Worker  # in a worker's process

_ENVIRONMENT = {
    # Despite its name it works everywhere. Without it, Ray learns its IP from a route to a public DNS server, and
    # listens on that address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
}
# Even with the dashboard and usage statistics off, Ray starts their API server, which asks the clouds' metadata
# addresses where it runs. No option stops that. The two monitors only slow a start that Ray gives little time.
_NEEDLESS_SERVICES = ("start_api_server", "start_monitor", "start_log_monitor")
_OBJECT_STORE_BYTES = 100 * 2**20  # only small messages pass through it
_PARTING_S = 10.0
_WORKERS_PER_GPU = 2  # each holds every network; the second decodes while the first computes
_MOST_PER_GPU = 100


class Process:
    """A pool of one, so that a worker's death harms no other."""

    def __init__(self, setup: Setup) -> None:
        # A forked child would inherit the runtimes' threads half-way through their work.
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _settle, (setup,))
        with handling({signal.SIGINT: signal.SIG_IGN}):  # the child inherits this: Ctrl-C is for the parent to handle
            self.call("stop")

    def call(self, method: str, *arguments: Any) -> Future[Any]:
        try:
            return self._pool.submit(_call, method, *arguments)
        except BrokenExecutor as error:  # it died while idle
            failed: Future[Any] = Future()
            failed.set_exception(error)
            return failed

    def result(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except BrokenExecutor:
            raise LostError from None

    def close(self) -> None:
        self.call("stop")
        self._pool.shutdown()


def _settle(setup: Setup) -> None:
    global _worker
    _worker = Worker(setup)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(method: str, *arguments: Any) -> Any:
    return getattr(_worker, method)(*arguments)


@contextmanager
def starting_on_loopback() -> Iterator[Any]:
    """The `ray` module. Nodes that start within this reach no other address. pyproject.toml caps Ray for its sake."""
    os.environ.update(_ENVIRONMENT)
    import ray
    import ray._private.node

    with patch.multiple(ray._private.node.Node, **dict.fromkeys(_NEEDLESS_SERVICES, DEFAULT)):
        yield ray


@contextmanager
def ray_cluster(address: str | None, cpus: int) -> Iterator[Any]:
    """The `ray` module, joined to the cluster at `address`, or else to a new one on loopback."""
    os.environ.update(_ENVIRONMENT)
    import ray

    common = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        with handling({number: signal.getsignal(number) for number in SIGNALS}):  # Ray would keep SIGTERM for itself
            try:
                if address and address != "local":
                    ray.init(address, **common)
                else:
                    with starting_on_loopback():
                        sizes = {"num_cpus": cpus, "object_store_memory": _OBJECT_STORE_BYTES}
                        ray.init("local", include_dashboard=False, **sizes, **common)
            except Exception as error:  # Ray raises the bare class too
                raise EmocoreError(f"Cannot join Ray at {address or 'this machine'}: {error}") from error
        yield ray
    finally:
        ray.shutdown()


def ray_workers(ray: Any, setup: Setup, wanted: int | None, on_gpu: bool | None) -> tuple[Callable[[], Remote], int]:
    """How to make a worker, and how many of them fit the cluster.

    With `on_gpu` None, workers go to the cluster's GPUs if it has any, and each finds out whether it can use its own.
    """
    nodes, cpus = [node["Resources"] for node in ray.nodes() if node["Alive"]], setup.settings["threads"]
    seats = [(int(node.get("CPU", 0) // cpus), int(node.get("GPU", 0))) for node in nodes]
    with_gpus = [(fitting, gpus) for fitting, gpus in seats if fitting and gpus]
    if not (room := sum(fitting for fitting, _ in seats)):
        raise UsageError(f"The Ray cluster has no {cpus} CPUs for a worker. Add a node, or lower --threads.")
    if on_gpu and not with_gpus:
        raise UsageError("The Ray cluster has no GPU. Use --device cpu.")
    if on_gpu and setup.settings["device"] not in ("cuda", "cuda:0"):
        raise UsageError(
            "Ray gives each worker its GPU. Use --device cuda, and choose cards with CUDA_VISIBLE_DEVICES."
        )
    if with_gpus and (on_gpu or (on_gpu is None and has_torch())):
        workers, share = _on_gpus(with_gpus, wanted)
        device = "cuda" if on_gpu else "auto"  # Ray shows a worker only its own card
    else:
        workers, share = min(wanted or room, room), 0.0
        device = CPU if on_gpu is None else setup.settings["device"]
    setup = replace(setup, settings={**setup.settings, "device": device})
    actor_class = ray.remote(Worker).options(num_cpus=cpus, num_gpus=share)
    return lambda: _Actor(ray, actor_class.remote(setup)), workers


def _on_gpus(nodes: list[tuple[int, int]], wanted: int | None) -> tuple[int, float]:
    """The workers and each one's share of a GPU, given how many fit each node's CPUs, and its GPUs."""

    def placed(per_gpu: int) -> int:
        return sum(min(fitting, per_gpu * gpus) for fitting, gpus in nodes)

    workers = min(wanted, placed(_MOST_PER_GPU)) if wanted else placed(_WORKERS_PER_GPU)
    per_gpu = next(count for count in range(1, _MOST_PER_GPU + 1) if placed(count) >= workers)
    return workers, (_MOST_PER_GPU // per_gpu) / _MOST_PER_GPU


class _Actor:
    def __init__(self, ray: Any, handle: Any) -> None:
        self._ray, self._handle = ray, handle
        self._is_started = False

    def call(self, method: str, *arguments: Any) -> Future[Any]:
        return getattr(self._handle, method).remote(*arguments).future()

    def result(self, future: Future[Any]) -> Any:
        try:
            answer = future.result()
        except self._ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except self._ray.exceptions.RayError:
            raise LostError from None
        self._is_started = True
        return answer

    def close(self) -> None:
        if self._is_started:
            wait([self.call("stop")], _PARTING_S)
        self._ray.kill(self._handle)
