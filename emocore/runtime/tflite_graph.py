"""A `.tflite` graph translated into a torch module, so that it can run batched on a GPU."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from torch import Tensor
from torch.nn import functional

from emocore.errors import ModelError

_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if isinstance(code, int)}
_ACTIVATIONS: dict[int, Callable[[Tensor], Tensor]] = {0: lambda x: x, 1: functional.relu, 3: functional.relu6}


# Tensors stay in the graph's NHWC order; these views are torch's channels-last layout and copy nothing.
def _nchw(tensor: Tensor) -> Tensor:
    return tensor.permute(0, 3, 1, 2)


def _nhwc(tensor: Tensor) -> Tensor:
    return tensor.permute(0, 2, 3, 1)


def _padded(options: Any, maps: Tensor, kernel: tuple[int, ...], value: float = 0.0) -> Tensor:
    if options.padding != schema.Padding.SAME:
        return _nchw(maps)
    tall, wide = (
        max((-(-size // stride) - 1) * stride + reach - size, 0)
        for size, stride, reach in zip(maps.shape[1:3], (options.strideH, options.strideW), kernel, strict=True)
    )
    sides = (0, 0, wide // 2, wide - wide // 2, tall // 2, tall - tall // 2)
    return _nchw(functional.pad(maps, sides, value=value) if any(sides) else maps)


def _convolve(options: Any, maps: Tensor, kernel: Tensor, bias: Tensor, groups: int) -> Tensor:
    stride = (options.strideH, options.strideW)
    return _nhwc(functional.conv2d(_padded(options, maps, kernel.shape[2:]), kernel, bias, stride, groups=groups))


def _max_pool(options: Any, maps: Tensor) -> Tensor:
    kernel, stride = (options.filterHeight, options.filterWidth), (options.strideH, options.strideW)
    return _nhwc(functional.max_pool2d(_padded(options, maps, kernel, -torch.inf), kernel, stride))


def _depth_to_space(options: Any, maps: Tensor) -> Tensor:
    rows, height, width, _ = maps.shape
    block = options.blockSize
    split = maps.reshape(rows, height, width, block, block, -1).transpose(2, 3)
    return split.reshape(rows, height * block, width * block, -1)


def _resize(options: Any, maps: Tensor, size: list[int]) -> Tensor:
    return _nhwc(functional.interpolate(_nchw(maps), size, mode="bilinear", align_corners=options.alignCorners))


_OPERATORS: dict[str, Callable[..., Tensor]] = {
    "ADD": lambda _, first, second: first + second,
    "CONCATENATION": lambda options, *parts: torch.cat(parts, options.axis),
    "CONV_2D": lambda options, maps, kernel, bias: _convolve(options, maps, _nchw(kernel), bias, 1),
    "DEPTHWISE_CONV_2D": lambda options, maps, kernel, bias: _convolve(
        options, maps, kernel.permute(3, 0, 1, 2), bias, maps.shape[3]
    ),
    "DEPTH_TO_SPACE": _depth_to_space,
    "LOGISTIC": lambda _, maps: maps.sigmoid(),
    "MAX_POOL_2D": _max_pool,
    "PAD": lambda _, maps, sides: functional.pad(maps, [side for pair in reversed(sides) for side in pair]),
    "PRELU": lambda _, maps, slopes: _nhwc(functional.prelu(_nchw(maps), slopes.flatten().to(maps.dtype))),
    "RELU": lambda _, maps: maps.relu(),
    "RESHAPE": lambda options, maps, shape=None: maps.reshape(len(maps), *(shape or options.newShape.tolist())[1:]),
    "RESIZE_BILINEAR": _resize,
}
_UNPACKING = ("DEQUANTIZE", "DENSIFY")  # they act on weights only, and are evaluated once


class TfliteGraph(torch.nn.Module):
    """Takes images (N, H, W, 3) from 0 to 255, and gives the graph's outputs."""

    def __init__(self, path: Path, pixel_range: tuple[float, float]) -> None:
        super().__init__()
        self._low, self._high = pixel_range
        model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
        graph = model.subgraphs[0]
        self._input, self._outputs = int(graph.inputs[0]), graph.outputs.tolist()
        self._steps = []
        for operator in graph.operators:
            code = model.operatorCodes[operator.opcodeIndex]
            name = _NAMES[max(code.builtinCode, code.deprecatedBuiltinCode)]
            if name in _OPERATORS:
                step = (_OPERATORS[name], operator.builtinOptions, operator.inputs.tolist(), int(operator.outputs[0]))
                self._steps.append(step)
            elif name not in _UNPACKING:
                raise ModelError(f"{path.name} uses {name}, which cannot run in torch. Use --device cpu.")
        self._last_use = {index: step for step, (_, _, inputs, _) in enumerate(self._steps) for index in inputs}
        self._read_constants(path, set(self._last_use) - {self._input} - {step[3] for step in self._steps})

    def _read_constants(self, path: Path, indices: set[int]) -> None:
        # One plain pass makes LiteRT unpack its half-precision and sparse weights for us.
        interpreter = Interpreter(
            str(path),
            experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
            experimental_preserve_all_tensors=True,
        )
        interpreter.allocate_tensors()
        interpreter.invoke()
        self._integers = {}
        for index in indices:
            constant = interpreter.get_tensor(index)
            if constant.dtype.kind == "i":
                self._integers[index] = constant.tolist()
            else:
                self.register_buffer(str(index), torch.from_numpy(constant))

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        values = {int(index): weights for index, weights in self.named_buffers()} | self._integers
        values[self._input] = images * ((self._high - self._low) / 255) + self._low
        for step, (operator, options, inputs, output) in enumerate(self._steps):
            activation = _ACTIVATIONS[getattr(options, "fusedActivationFunction", 0)]
            values[output] = activation(operator(options, *(values[index] for index in inputs)))
            for index in set(inputs):
                if self._last_use[index] == step and index not in self._outputs:
                    del values[index]
        return tuple(values[index] for index in self._outputs)
