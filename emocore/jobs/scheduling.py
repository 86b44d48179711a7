"""Sharing inputs among workers, and putting their records back in order. Those that must wait do so on disk."""

import logging
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, Protocol

from emocore.errors import EmocoreError, InputError
from emocore.jobs.progress import Progress
from emocore.jobs.worker import Chunk
from emocore.media.inputs import Input
from emocore.outputs.destinations import writing
from emocore.outputs.json_lines import parse
from emocore.pipeline.pipeline import records_of
from emocore.results.record import Record

logger = logging.getLogger(__name__)
ATTEMPTS = 3
_LEAD_PER_WORKER = 8  # inputs that may be begun before the first of them is written
_IN_MEMORY = 2**18  # bytes of each input's records
_BYTES_AT_ONCE = 2**18
_PATIENCE_S = 0.5  # Windows would not let Ctrl-C into an endless wait


class LostError(Exception):
    """A worker's process or machine is gone."""


class Remote(Protocol):
    """A `Worker` in another process."""

    def call(self, method: str, *arguments: Any) -> Future[Any]: ...

    def result(self, future: Future[Any]) -> Any:
        """Raises `LostError`, or what the worker raised."""

    def close(self) -> None: ...


class _Task:
    """One input, and those of its records that are not yet written."""

    def __init__(self, entry: Input, folder: Path | None) -> None:
        self.entry, self.attempts, self.is_done = entry, 0, False
        self.drawn: Sequence[Path] = ()
        self.spool = SpooledTemporaryFile(_IN_MEMORY, dir=str(folder) if folder else None)  # noqa: SIM115
        self._received = self._seen_again = self._read = 0

    def restart(self) -> None:
        """A file always gives the same records, so a new attempt's first ones are those already received."""
        self._seen_again = self._received

    def add(self, lines: bytes) -> int:
        records = lines.splitlines(keepends=True)
        repeated = min(self._seen_again, len(records))
        self._seen_again -= repeated
        self._received += len(records) - repeated
        self._append(b"".join(records[repeated:]))
        return len(records) - repeated

    def fail(self, cause: str) -> None:
        self._append(f"{records_of(InputError(self.entry.source, cause))[0].model_dump_json()}\n".encode())
        self.is_done = True

    def take(self) -> list[Record]:
        self.spool.seek(self._read)
        lines = self.spool.readlines(_BYTES_AT_ONCE)
        self._read = self.spool.tell()
        if not lines:
            self._read = self.spool.seek(0)
            self.spool.truncate(0)
        return [parse(line) for line in lines]

    def _append(self, lines: bytes) -> None:
        with writing("a temporary file"):
            self.spool.seek(0, 2)
            self.spool.write(lines)


@dataclass(eq=False)
class _Seat:
    remote: Remote
    future: Future[Any] | None
    task: _Task | None = None
    failed_starts: int = 0


class Scheduler:
    def __init__(self, new_worker: Callable[[], Remote], workers: int, folder: Path | None, progress: Progress) -> None:
        self._new_worker, self._workers, self._folder, self._progress = new_worker, workers, folder, progress
        self._seats: list[_Seat] = []
        self._begun: deque[_Task] = deque()  # in the order of the inputs
        self._orphans: deque[_Task] = deque()

    def batches(self, inputs: Sequence[Input]) -> Generator[Sequence[Record]]:
        waiting = deque(inputs)
        try:
            for _ in range(min(self._workers, len(inputs))):
                self._seats.append(_Seat(remote := self._new_worker(), remote.call("start")))
            while waiting or self._begun:
                if records := self._in_order():
                    yield records
                self._assign(waiting)
                self._collect(0 if records or not (waiting or self._begun) else _PATIENCE_S)
        finally:
            for seat in self._seats:
                seat.remote.close()
            for task in self._begun:
                task.spool.close()

    def _assign(self, waiting: deque[Input]) -> None:
        for seat in self._seats:
            if seat.future is not None:
                continue
            if self._orphans:
                seat.task = self._orphans.popleft()
            elif waiting and len(self._begun) < _LEAD_PER_WORKER * len(self._seats):
                self._begun.append(task := _Task(waiting.popleft(), self._folder))
                seat.task = task
            else:
                return
            seat.future = seat.remote.call("begin", seat.task.entry, seat.task.drawn)

    def _in_order(self) -> list[Record]:
        while self._begun:
            if (records := self._begun[0].take()) or not self._begun[0].is_done:
                return records
            self._begun.popleft().spool.close()
        return []

    def _collect(self, timeout_s: float) -> None:
        busy = {seat.future: seat for seat in self._seats if seat.future}
        for future in wait(busy, timeout_s, FIRST_COMPLETED).done:
            seat = busy[future]
            try:
                self._receive(seat, seat.remote.result(future))
            except LostError:
                self._replace(seat)

    def _receive(self, seat: _Seat, chunk: Chunk | None) -> None:
        seat.future, seat.failed_starts = None, 0
        if not (chunk and (task := seat.task)):
            return
        task.drawn = chunk.drawn
        if chunk.is_last:
            task.is_done, seat.task = True, None
        else:
            seat.future = seat.remote.call("more")
        self._progress.reach(task.entry.source, chunk.time_s, task.add(chunk.lines))

    def _replace(self, seat: _Seat) -> None:
        task, seat.task = seat.task, None
        if task is None:
            seat.failed_starts += 1
            if seat.failed_starts == ATTEMPTS:
                raise EmocoreError(
                    "A worker keeps dying as it starts, perhaps for lack of memory. Use fewer --workers."
                )
        elif (attempts := task.attempts + 1) == ATTEMPTS:
            task.fail(f"{ATTEMPTS} workers died on it, perhaps for lack of memory. Try it alone, without --workers.")
        else:
            logger.warning("A worker was lost. %s is tried again.", task.entry.source)
            task.attempts = attempts
            task.restart()
            self._orphans.append(task)
        seat.remote.close()
        seat.remote = self._new_worker()
        seat.future = seat.remote.call("start")
