"""An ONNX graph's convolutions in int8, with fixed ranges. ONNX Runtime fuses the nodes that this adds."""

from collections import defaultdict

import numpy as np
import onnx
from onnx import helper, numpy_helper

from emocore.runtime.ranges import Ranges

_WEIGHT_LEVELS = 127  # on each side of zero. With 63, which never overflows, DETR loses people.


def _users(graph: onnx.GraphProto) -> dict[str, list[onnx.NodeProto]]:
    users = defaultdict(list)
    for node in graph.node:
        for name in node.input:
            users[name].append(node)
    return users


def _sole(nodes: list[onnx.NodeProto], kind: str) -> onnx.NodeProto | None:
    return nodes[0] if [node.op_type for node in nodes] == [kind] else None


def pool_last(graph: onnx.GraphProto) -> None:
    """Convolution, pooling, norm and ReLU become convolution, ReLU and pooling, which need no floats in between."""
    users, stored = _users(graph), {one.name: one for one in graph.initializer}
    for conv in [node for node in graph.node if node.op_type == "Conv" and len(node.input) == 2]:
        pool = _sole(users[conv.output[0]], "MaxPool")
        norm = pool and _sole(users[pool.output[0]], "BatchNormalization")
        relu = norm and _sole(users[norm.output[0]], "Relu")
        if not (pool and norm and relu):
            continue
        gain, shift, mean, variance = (numpy_helper.to_array(stored[name]) for name in norm.input[1:])
        gain = gain / np.sqrt(variance + next((one.f for one in norm.attribute if one.name == "epsilon"), 1e-5))
        if gain.min() > 0:  # or it would change which value is the largest
            kernel = stored[conv.input[1]]
            kernel.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(kernel) * gain[:, None, None, None], kernel.name)
            )
            conv.input.append(f"{kernel.name}_bias")
            graph.initializer.append(numpy_helper.from_array(shift - gain * mean, conv.input[2]))
            pooling, result = helper.make_node("MaxPool", norm.output, relu.output), relu
            pooling.attribute.extend(pool.attribute)
            pool.CopyFrom(helper.make_node("Relu", conv.output, norm.output))
            result.CopyFrom(pooling)
            graph.node.remove(norm)


def _result(node: onnx.NodeProto, users: dict[str, list[onnx.NodeProto]]) -> str:
    """A ReLU needs no node of its own in int8."""
    return str((_sole(users[node.output[0]], "Relu") or node).output[0])


def measured_tensors(graph: onnx.GraphProto) -> list[str]:
    """Those that need a range: around the convolutions, and the sums of such tensors."""
    users, pooled, names = _users(graph), set[str](), list[str]()
    for node in graph.node:
        known = [name in names or name in pooled for name in node.input]
        if node.op_type == "Conv":
            names += [node.input[0]] * (not known[0]) + [_result(node, users)]
        elif node.op_type == "Add" and all(known):
            names.append(_result(node, users))
        elif node.op_type == "MaxPool" and known[0]:
            pooled.add(node.output[0])
    return names


def to_int8(graph: onnx.GraphProto, ranges: Ranges) -> None:
    """A convolution whose input or result has no range stays in floats."""
    users, stored = _users(graph), {one.name: one for one in graph.initializer}
    steps = {name: ranges.steps(name) for name in ranges.tensors}
    nodes = []

    def constants(name: str, *arrays: np.ndarray) -> list[str]:
        added = [numpy_helper.from_array(array, f"{name}_int8_{at}") for at, array in enumerate(arrays)]
        graph.initializer.extend(added)
        return [one.name for one in added]

    def store(name: str, sizes: np.ndarray, kind: type[np.integer]) -> None:
        values = numpy_helper.to_array(stored[name])
        levels = np.round(values / sizes.reshape(-1, *[1] * (values.ndim - 1))).astype(kind)
        inputs = constants(name, levels, sizes, np.zeros(len(sizes), kind))
        nodes.append(helper.make_node("DequantizeLinear", inputs, [name], axis=0))
        graph.initializer.remove(stored[name])

    for node in graph.node:
        if node.op_type == "Conv" and node.input[0] in steps and _result(node, users) in steps:
            kernel, *bias = (np.abs(numpy_helper.to_array(stored[name])) for name in node.input[1:])
            input_step = np.float32(steps[node.input[0]][0])
            # A channel of almost no weights needs a step large enough for its bias to fit.
            sizes = np.maximum(kernel.max((1, 2, 3)) / _WEIGHT_LEVELS, sum(bias) / input_step / 2**30 + 1e-10)
            store(node.input[1], sizes, np.int8)
            for name in node.input[2:]:
                store(name, sizes * input_step, np.int32)
        elif node.op_type == "MaxPool" and node.input[0] in steps:
            steps[node.output[0]] = steps[node.input[0]]
        nodes.append(node)
        if (name := node.output[0]) in steps:
            step, zero = steps[name]
            scale = constants(name, np.array(step, np.float32), np.array(zero, np.uint8))
            node.output[0] = f"{name}_float"
            nodes.append(helper.make_node("QuantizeLinear", [node.output[0], *scale], [f"{name}_int8"]))
            nodes.append(helper.make_node("DequantizeLinear", [f"{name}_int8", *scale], [name]))
    rewritten = helper.make_graph(nodes, "", [], [])
    del graph.node[:]
    graph.node.extend(rewritten.node)
