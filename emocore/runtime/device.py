"""Where networks run, and on how many threads."""

import ctypes
import logging
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import cv2
from platformdirs import user_cache_path

from emocore.errors import UsageError
from emocore.extras import GET_TORCH, has_torch, require_torch
from emocore.models.checksums import read_note, write_note

logger = logging.getLogger(__name__)

CPU = "cpu"
TORCH_CPU = "torch-cpu"  # the GPU code path, on the CPU


def resolve_device(requested: str) -> str:
    """Turn `auto` into a device, and check that a named one works."""
    if requested == CPU:
        return CPU
    if requested == "auto":
        return _best_device()
    if not re.fullmatch(r"torch-cpu|mps|cuda(:\d+)?", requested):
        raise UsageError(f"There is no device '{requested}'. Choices: auto, cpu, cuda, cuda:N, mps, torch-cpu.")
    require_torch(f"The device '{requested}'")
    if requested == TORCH_CPU:
        return TORCH_CPU
    import torch

    cards = _cards()
    present = ["cuda"] * bool(cards) + ["mps"] * torch.backends.mps.is_available() + cards + [CPU]
    if requested not in present:
        raise UsageError(f"Device '{requested}' is not available here. Use one of: auto, {', '.join(present)}.")
    if fault := _fault_of(requested):
        raise UsageError(f"Device '{requested}' is not available here, since torch cannot run on it: {fault}")
    return requested


def torch_name(device: str) -> str:
    return CPU if device == TORCH_CPU else device


@cache
def _best_device() -> str:
    """Never `mps`, on which our many small operations are unlikely to pay."""
    # Asking torch would cost every CPU run seconds of import.
    if not _has_nvidia_driver() or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return CPU
    if not has_torch():
        _say_once("torch", f"This machine has an NVIDIA driver. To use the GPU, {GET_TORCH}.")
        return CPU
    import torch

    if torch.version.cuda is None:  # as PyPI's build for Windows is
        _say_once("cuda", "This torch has no CUDA. To use the GPU, install the build that pytorch.org names.")
        return CPU
    faults = []
    for at, card in enumerate(_cards()):
        if not (fault := _fault_of(card)):
            return card if at else "cuda"
        faults.append(fault)
    if faults:
        logger.warning("The CPU is used, since torch cannot run on the GPU: %s", faults[0])
    return CPU


def _cards() -> list[str]:
    import torch

    return [f"cuda:{index}" for index in range(torch.cuda.device_count())]


def _fault_of(device: str) -> str | None:
    """torch counts a card even if its driver is too old or it has no kernels for it, so one is tried."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(1, 1, 3, 3, device=device)
            torch.conv2d(ones, ones).item()
    except Exception as error:  # torch also raises AssertionError
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


def _has_nvidia_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def _say_once(topic: str, message: str) -> None:
    """Once for each user. A program that shows no log does not use up that one time."""
    note = user_cache_path("emocore") / "checked" / f"told-about-{topic}"
    handlers = logging.getLogger("emocore").handlers + logging.getLogger().handlers
    if not read_note(note) and not all(isinstance(handler, logging.NullHandler) for handler in handlers):
        logger.warning(message)
        write_note(note, "yes")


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
    return os.process_cpu_count() or 1
