"""Running a torch network's exported copy on the CPU."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from emocore.errors import ModelError
from emocore.runtime.crops import Rows, array_of
from emocore.runtime.network import NetworkSpec, Runner

# Without this, ONNX Runtime reports usage to its maker. It is read at import.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

REFUSED = 64  # the exit status of a child whose last line is for the user
INTEGER_PRODUCT = Path(__file__).with_name("integer_product.onnx")  # one MatMulInteger, of 16x16 matrices


def prepare_in_child(spec: NetworkSpec, weights: Sequence[Path], target: Path) -> None:
    """A child process keeps the memory and the chatter of torch and the quantiser out of this one."""
    paths = os.pathsep.join(filter(None, sys.path))
    finished = subprocess.run(
        [sys.executable, "-P", "-m", "emocore.runtime.preparing"],
        input=json.dumps([asdict(spec), weights, target], default=str),
        env={**os.environ, "PYTHONPATH": paths, "PYTHONIOENCODING": "utf-8", "HF_HUB_OFFLINE": "1"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    lines = finished.stderr.strip().splitlines()
    if finished.returncode == REFUSED and lines:
        raise ModelError(lines[-1])
    if finished.returncode:
        cause = "\n".join(lines[-8:]) or "it was stopped, perhaps for lack of memory"
        raise ModelError(f"Cannot convert {spec.builder} for the CPU (--device torch-cpu needs no conversion): {cause}")


def session_options(threads: int) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Idle workers that spin would take the cores from decoding and from the other networks.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


@cache
def sums_overflow() -> bool:
    """An x86 CPU without VNNI adds pairs of 8-bit products in 16 bits. No library tells of VNNI, so it is tried."""
    import onnxruntime

    product = onnxruntime.InferenceSession(INTEGER_PRODUCT, session_options(1), providers=["CPUExecutionProvider"])
    (sums,) = product.run(None, {"a": np.full((16, 16), 255, np.uint8), "b": np.full((16, 16), 127, np.int8)})
    return bool((sums != 16 * 255 * 127).any())


def onnx_runner(path: Path, threads: int, *, has_ranges: bool = False) -> Runner:
    import onnxruntime

    options = session_options(threads)
    if has_ranges and sums_overflow():
        options.add_session_config_entry("session.x64quantprecision", "1")  # slower kernels, and the same answers
    try:
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise ModelError(f"{path} is damaged. Delete it, and it will be made again. ({error})") from error
    names = [entry.name for entry in session.get_inputs()]

    def run(inputs: Sequence[Rows]) -> list[np.ndarray]:
        return list(session.run(None, dict(zip(names, map(array_of, inputs), strict=True))))

    return run
