"""Measuring the ranges of a network's activations, so that a CPU can run its convolutions in int8."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx

from emocore.errors import ModelError
from emocore.runtime.crops import Rows
from emocore.runtime.network import NetworkSpec
from emocore.runtime.onnx_int8 import measured_tensors, pool_last
from emocore.runtime.onnx_runner import onnx_runner
from emocore.runtime.preparing import fitting_graph, fold
from emocore.runtime.ranges import Ranges
from emocore.runtime.resources import Resources


def write_ranges(spec: NetworkSpec, batches: Iterable[Rows], in_int8: slice) -> None:
    """To `spec.ranges`: the mean of each batch's extremes. `in_int8` picks from the tensors, in their order."""
    resources = Resources()
    resources.network(NetworkSpec(spec.builder, spec.weights, spec.inputs))  # which notes the digests
    weights = resources.files_of(spec)
    if not (spec.ranges and (graph := fitting_graph(spec, weights))):
        raise ModelError(f"{spec.builder} needs a graph, and a file for its `ranges`.")
    with TemporaryDirectory() as folder:
        fold(graph.filled(weights), copy := Path(folder, "copy.onnx"))
        model = onnx.load(copy)
        pool_last(model.graph)
        names = measured_tensors(model.graph)[in_int8]
        del model.graph.output[:]
        model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
        onnx.save(model, copy)
        run = onnx_runner(copy, resources.threads)
    extremes = np.mean([[(one.min(), one.max()) for one in run([rows])] for rows in batches], 0, float).round(3)
    digests = tuple(resources.digests[str(one)] for one in spec.weights)
    ranges = Ranges(weights=digests, tensors=dict(zip(names, extremes.tolist(), strict=True)))
    spec.ranges.write_text(ranges.model_dump_json() + "\n")
