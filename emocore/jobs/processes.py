"""`--workers`: workers on this machine."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any

from emocore.jobs.interrupts import handling
from emocore.jobs.scheduling import LostError
from emocore.jobs.working import Setup, Worker

_worker: Worker  # in a worker's process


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
