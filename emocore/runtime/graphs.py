"""Where a network's graphs lie: ONNX files without weights, with which a CPU runs it and needs no torch."""

import importlib.util
from pathlib import Path

from emocore.runtime.network import NetworkSpec


def graph_stem(spec: NetworkSpec) -> Path | None:
    """How the paths of its graphs begin: they are in `graphs/`, beside the builder's module."""
    module, _, function = spec.builder.partition(":")
    try:
        found = importlib.util.find_spec(module)  # which, unlike an import, needs no torch
    except ImportError, ValueError:
        return None
    name = f"{module.rpartition('.')[2]}.{function}"
    return Path(found.origin).with_name("graphs") / name if found and found.origin else None


def graph_files(spec: NetworkSpec) -> list[Path]:
    """One for each shape that the builder's weights have had."""
    stem = graph_stem(spec)
    return sorted(stem.parent.glob(f"{stem.name}-*.onnx")) if stem else []
