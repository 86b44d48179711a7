"""A stream for `async for`, analysed in a thread of its own so that the event loop goes on."""

import asyncio
import threading
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterator
from concurrent.futures import Future
from contextlib import closing
from queue import SimpleQueue
from typing import Any

_PARTING_S = 5.0  # for the frame in hand; a thread that waits for a lost camera is left to end by itself
_END: Any = object()


async def in_thread[T](items: Generator[T], feed: Feed | None = None) -> AsyncGenerator[T]:
    """Each item is made only when it is asked for, so live input still gives its newest frame."""
    requests: SimpleQueue[Future[T] | None] = SimpleQueue()
    closed: Future[None] = Future()
    if feed:
        feed.start()
    threading.Thread(target=_serve, args=(items, requests, closed), name="emocore-stream", daemon=True).start()
    try:
        while True:
            requests.put(request := Future[T]())
            if (item := await asyncio.wrap_future(request)) is _END:
                return
            yield item
    finally:
        requests.put(None)
        if feed:
            feed.stop()
        await asyncio.wait([asyncio.wrap_future(closed)], timeout=_PARTING_S)


def _serve[T](items: Generator[T], requests: SimpleQueue[Future[T] | None], closed: Future[None]) -> None:
    closed.set_running_or_notify_cancel()
    try:
        with closing(items):
            while request := requests.get():
                if request.set_running_or_notify_cancel():
                    try:
                        request.set_result(next(items, _END))
                    except BaseException as error:
                        request.set_exception(error)
    finally:
        closed.set_result(None)


class Feed:
    """Lets that thread iterate over frames that the event loop makes."""

    def __init__(self, frames: AsyncIterable[Any]) -> None:
        self._frames, self._is_stopped = aiter(frames), False
        self._loop: asyncio.AbstractEventLoop | None = None
        self._fetching: asyncio.Task[Any] | None = None

    def __iter__(self) -> Iterator[Any]:
        while self._loop and (item := asyncio.run_coroutine_threadsafe(self._next(), self._loop).result()) is not _END:
            yield item

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()

    def stop(self) -> None:
        self._is_stopped = True
        if self._fetching:
            self._fetching.cancel()

    async def _next(self) -> Any:
        self._fetching = asyncio.current_task()
        return _END if self._is_stopped else await anext(self._frames, _END)
