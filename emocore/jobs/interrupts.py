"""Stopping on Ctrl-C or SIGTERM, but never in the middle of a record."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

SIGNALS = (signal.SIGINT, signal.SIGTERM)
_ECHO_S = 2.0  # `timeout` and other launchers deliver one stop twice


@contextmanager
def handling(handlers: dict[signal.Signals, Any]) -> Iterator[None]:
    """Use these handlers for a while. Whatever is installed meanwhile is undone too."""
    may_install = threading.current_thread() is threading.main_thread()
    earlier = {number: signal.signal(number, handler) for number, handler in handlers.items() if may_install}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


class Interrupts:
    """The first signal raises `KeyboardInterrupt`, outside `held`. A later one ends the process on the spot."""

    def __init__(self) -> None:
        self.signal: int | None = None
        self._since = 0.0
        self._holding = False

    @contextmanager
    def installed(self) -> Iterator[Self]:
        with handling(dict.fromkeys(SIGNALS, self._handle)):
            yield self

    @contextmanager
    def held(self) -> Iterator[None]:
        self._holding = True
        try:
            yield
        finally:
            self._holding = False
        if self.signal:
            raise KeyboardInterrupt

    def _handle(self, number: int, _: object) -> None:
        if self.signal is None:
            self.signal, self._since = number, time.monotonic()
            if not self._holding:
                raise KeyboardInterrupt
        elif time.monotonic() - self._since > _ECHO_S:
            os._exit(128 + number)
