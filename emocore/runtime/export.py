"""Exports one torch network to ONNX. Runs as a child process, with the job as JSON on stdin."""

import json
import pkgutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch


class _FloatInputs(torch.nn.Module):
    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.network(*(tensor.float() for tensor in inputs))


def _export(job: dict[str, Any], target: Path) -> None:
    network = _FloatInputs(pkgutil.resolve_name(job["builder"])(*map(Path, job["weights"]))).eval()
    examples = tuple(torch.zeros(2, *entry["shape"], dtype=getattr(torch, entry["dtype"])) for entry in job["inputs"])
    free = torch.export.Dim.DYNAMIC
    shapes = tuple({0: free} | {axis + 1: free for axis in entry["free_axes"]} for entry in job["inputs"])
    with torch.no_grad():
        torch.onnx.export(network, examples, target, dynamic_shapes=(shapes,), external_data=False)


def _quantise(source: Path, target: Path) -> None:
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    model = onnx.load(source)
    del model.graph.value_info[:]  # the exporter's shape notes trip the quantiser's own inference
    quantize_dynamic(model, target, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)


def main() -> None:
    job = json.load(sys.stdin)
    target = Path(job["target"])
    if not job["int8"]:
        _export(job, target)
        return
    with TemporaryDirectory(dir=target.parent) as folder:
        _export(job, Path(folder, "full.onnx"))
        _quantise(Path(folder, "full.onnx"), target)


if __name__ == "__main__":
    main()
