"""A `.tflite` graph without the operators that only unwanted outputs need."""

from collections.abc import Sequence

import flatbuffers
from ai_edge_litert import schema_py_generated as schema


def pruned(content: bytes, outputs: Sequence[int]) -> bytes:
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]
    graph.outputs = graph.outputs[list(outputs)]
    needed, kept = set(graph.outputs.tolist()), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs.tolist()):
            needed.update(operator.inputs.tolist())
            kept.append(operator)
    graph.operators, model.signatureDefs = kept[::-1], None
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
