"""Holding the libraries' own thread pools to a limit."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2


@contextmanager
def library_thread_limit(threads: int) -> Iterator[None]:
    """OpenCV, BLAS and OpenMP have one pool for the whole process, so this is set only on request, and put back."""
    from threadpoolctl import threadpool_limits

    before = cv2.getNumThreads()
    cv2.setNumThreads(min(threads, before))
    try:
        with threadpool_limits(threads):
            yield
    finally:
        cv2.setNumThreads(before)
