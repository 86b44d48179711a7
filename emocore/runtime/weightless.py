"""A graph without weights. Its inputs are the network's, and then a `FILE:TENSOR` for each weight that it reads."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from pydantic import BaseModel
from safetensors import safe_open

from emocore.runtime.network import NetworkInput, NetworkSpec

_KEY = "emocore"


class Layout(BaseModel):
    """A safetensors file, apart from its values."""

    shapes: dict[str, tuple[int, ...]]
    metadata: dict[str, str]

    @classmethod
    def of(cls, path: Path) -> Layout:
        with safe_open(path, "numpy") as file:
            shapes = {name: file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118
            return cls(shapes=shapes, metadata=file.metadata() or {})


class Purpose(BaseModel):
    """What a graph was exported from."""

    builder: str
    inputs: tuple[NetworkInput, ...]
    revision: int
    design: str
    layouts: list[Layout | None]  # of each file; None for a download, which never changes


@dataclass(frozen=True)
class Weightless:
    model: onnx.ModelProto
    purpose: Purpose

    @classmethod
    def read(cls, path: Path) -> Weightless:
        model = onnx.load(path)
        return cls(model, Purpose.model_validate_json({one.key: one.value for one in model.metadata_props}[_KEY]))

    def write(self, path: Path) -> None:
        onnx.helper.set_model_props(self.model, {_KEY: self.purpose.model_dump_json()})
        onnx.save(self.model, path)

    def fits(self, spec: NetworkSpec, weights: Sequence[Path]) -> bool:
        own = self.purpose
        if (own.inputs, own.revision, own.design) != (spec.inputs, spec.revision, spec.design):
            return False
        layouts = [Layout.of(path) for path in weights]
        return (
            len(layouts) == len(own.layouts)
            # A builder may do more with a file that has more tensors.
            and all(
                not old or old.shapes.keys() == new.shapes.keys() for old, new in zip(own.layouts, layouts, strict=True)
            )
            and all(layouts[file].shapes.get(name) == _shape(entry) for file, name, entry in self._wanted())
        )

    def filled(self, weights: Sequence[Path]) -> onnx.ModelProto:
        model = onnx.ModelProto()
        model.CopyFrom(self.model)
        del model.graph.input[len(self.purpose.inputs) :], model.metadata_props[:]
        with ExitStack() as stack:
            files = [stack.enter_context(safe_open(path, "numpy")) for path in weights]
            for file, name, entry in self._wanted():
                kind = onnx.helper.tensor_dtype_to_np_dtype(entry.type.tensor_type.elem_type)
                values = np.asarray(files[file].get_tensor(name), kind)
                model.graph.initializer.append(onnx.numpy_helper.from_array(values, entry.name))
        return model

    def users_of(self, prefixes: tuple[str, ...]) -> list[str]:
        """The nodes that apply the tensors whose names begin so, whole or in parts."""
        chosen = {entry.name for _, name, entry in self._wanted() if name.startswith(prefixes)}
        varying, users = {entry.name for entry in self.model.graph.input[: len(self.purpose.inputs)]}, []
        for node in self.model.graph.node:
            if not varying.isdisjoint(node.input):
                varying.update(node.output)
                users += [node.name] if chosen.intersection(node.input) else []
            elif chosen.intersection(node.input):
                chosen.update(node.output)
        return users

    def _wanted(self) -> list[tuple[int, str, onnx.ValueInfoProto]]:
        entries = [(*entry.name.split(":", 1), entry) for entry in self.model.graph.input[len(self.purpose.inputs) :]]
        return [(int(file), name, entry) for file, name, entry in entries]


def _shape(entry: onnx.ValueInfoProto) -> tuple[int, ...]:
    return tuple(axis.dim_value for axis in entry.type.tensor_type.shape.dim)
