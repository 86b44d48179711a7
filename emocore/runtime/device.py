"""Where networks run, and on how many threads."""

import ctypes
import os
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import cv2

from emocore.errors import UsageError

CPU = "cpu"
TORCH_CPU = "torch-cpu"  # the GPU code path, on the CPU


def resolve_device(requested: str) -> str:
    """Turn `auto` into a device, and check that a named one exists."""
    if requested in (CPU, TORCH_CPU) or (requested == "auto" and not _may_have_gpu()):
        return requested.replace("auto", CPU)
    if not re.fullmatch(r"auto|mps|cuda(:\d+)?", requested):
        raise UsageError(f"There is no device '{requested}'. Choices: auto, cpu, cuda, cuda:N, mps, torch-cpu.")
    import torch

    present = ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.backends.mps.is_available()
    present += [f"cuda:{index}" for index in range(torch.cuda.device_count())] + [CPU]
    if requested == "auto":
        return present[0]
    if requested not in present:
        raise UsageError(f"Device '{requested}' is not available here. Use one of: auto, {', '.join(present)}.")
    return requested


def torch_name(device: str) -> str:
    return CPU if device == TORCH_CPU else device


def _may_have_gpu() -> bool:
    # Asking torch would cost every CPU run seconds of import.
    if sys.platform == "darwin":
        return platform.machine() == "arm64"
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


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


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
