"""Making a network's CPU copy. It runs as a child process, with the arguments of `prepare` as JSON on stdin."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import onnx
from pydantic import TypeAdapter

from emocore.errors import EmocoreError
from emocore.extras import require_torch
from emocore.runtime.graphs import graph_files
from emocore.runtime.network import NetworkSpec
from emocore.runtime.onnx_int8 import pool_last, to_int8
from emocore.runtime.onnx_runner import REFUSED, session_options
from emocore.runtime.ranges import Ranges
from emocore.runtime.weightless import Weightless


def prepare(spec: NetworkSpec, weights: Sequence[Path], target: Path) -> None:
    """Each step after the first rewrites `target`."""
    if graph := fitting_graph(spec, weights):
        fold(graph.filled(weights), target)
        if spec.ranges:
            model = onnx.load(target)
            pool_last(model.graph)
            to_int8(model.graph, Ranges.read(spec.ranges))
            onnx.save(model, target)
    else:
        require_torch(f"The network in {weights[0]}, which comes without a graph,")
        from emocore.runtime.export import exported

        onnx.save(exported(spec, weights), target)
    if spec.int8:
        quantise(target, graph.users_of(spec.keep_float) if graph else [])


def fitting_graph(spec: NetworkSpec, weights: Sequence[Path]) -> Weightless | None:
    return next((graph for graph in map(Weightless.read, graph_files(spec)) if graph.fits(spec, weights)), None)


def fold(model: onnx.ModelProto, target: Path) -> None:
    """Compute what depends on the weights alone, and merge batch norms into convolutions. It suits any CPU."""
    import onnxruntime

    options = session_options(1)
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    options.add_session_config_entry("session.disable_prepacking", "1")
    content = model.SerializeToString()
    del model
    # That fusion would hide matrix products from the quantiser, and is done when the copy loads.
    onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"], disabled_optimizers=["MatMulAddFusion"])


def quantise(target: Path, spared_nodes: list[str]) -> None:
    from onnxruntime.quantization import quantize_dynamic

    model = onnx.load(target)
    del model.graph.value_info[:]  # the exporter's shape notes trip the quantiser's own inference
    quantize_dynamic(
        model,
        target,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,
        nodes_to_exclude=spared_nodes,
    )


def main() -> None:
    job = TypeAdapter(tuple[NetworkSpec, list[Path], Path]).validate_python(json.load(sys.stdin))
    try:
        prepare(*job)
    except EmocoreError as error:
        print(error, file=sys.stderr)
        sys.exit(REFUSED)


if __name__ == "__main__":
    main()
