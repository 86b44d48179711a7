"""Exporting a torch network to ONNX, with its weights or without them."""

import hashlib
import pkgutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx_ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass, RemoveUnusedNodesPass
from safetensors import safe_open

from emocore.errors import ModelError
from emocore.runtime.network import NetworkSpec

_MOST_CONSTANT_VALUES = 4096


class _FloatInputs(torch.nn.Module):
    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.network(*(tensor.float() for tensor in inputs))


def exported(spec: NetworkSpec, weights: Sequence[Path]) -> onnx.ModelProto:
    return _program(spec, weights, optimise=True).model_proto


def exported_without_weights(spec: NetworkSpec, weights: Sequence[Path]) -> onnx.ModelProto:
    """Each parameter is traced to its tensor in `weights` by its values, since builders rename them freely."""
    program, origins = _program(spec, weights, optimise=False), _origins(weights)
    RemoveUnusedNodesPass()(program.model)
    graph, inputs = program.model.graph, dict[str, onnx_ir.Value]()
    for value in list(graph.initializers.values()):
        values = value.const_value.numpy()
        if origin := origins.get(_fingerprint(values)):
            kind = onnx_ir.TensorType(value.const_value.dtype)
            entry = onnx_ir.Value(name=origin, shape=onnx_ir.Shape(values.shape), type=kind)
            onnx_ir.convenience.replace_all_uses_with(value, inputs.setdefault(origin, entry))
            del graph.initializers[value.name]
        elif values.size > _MOST_CONSTANT_VALUES:
            raise ModelError(f"{spec.builder} has {value.name}, which is in no file as it is. Compute it in `forward`.")
    graph.inputs.extend(inputs.values())
    program.optimize()  # only now, or it would fold the weights into new constants
    ClearMetadataAndDocStringPass()(program.model)  # stack traces, with this machine's paths
    model = program.model_proto
    del model.graph.value_info[:]
    for entry in (*model.graph.input, *model.graph.output, *model.graph.initializer):
        del entry.metadata_props[:]
    return model


def _program(spec: NetworkSpec, weights: Sequence[Path], *, optimise: bool) -> Any:
    network = _FloatInputs(pkgutil.resolve_name(spec.builder)(*weights)).eval()
    examples = tuple(torch.zeros(2, *entry.shape, dtype=getattr(torch, entry.dtype)) for entry in spec.inputs)
    free = torch.export.Dim.DYNAMIC
    shapes = tuple({0: free} | {axis + 1: free for axis in entry.free_axes} for entry in spec.inputs)
    with torch.no_grad():
        return torch.onnx.export(network, examples, dynamic_shapes=(shapes,), optimize=optimise, verbose=False)


def _origins(weights: Sequence[Path]) -> dict[bytes, str]:
    origins: dict[bytes, str] = {}
    for at, path in enumerate(weights):
        with safe_open(path, "numpy") as file:
            origins |= {_fingerprint(file.get_tensor(name)): f"{at}:{name}" for name in file.keys()}  # noqa: SIM118
    return origins


def _fingerprint(values: np.ndarray) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(values, np.float32).data).digest() + repr(values.shape).encode()
