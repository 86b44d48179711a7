"""`python -m emocore.training.graphs`: keeping the graphs without weights in step with their torch networks."""

import hashlib
import pkgutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from safetensors.numpy import save_file

from emocore.core.catalog import DISTRIBUTION, Catalog
from emocore.errors import ModelError
from emocore.models.store import ModelStore
from emocore.pipeline.pipeline import Pipeline
from emocore.pipeline.prefetch import with_architectures
from emocore.runtime.device import CPU, TORCH_CPU
from emocore.runtime.export import exported_without_weights
from emocore.runtime.graphs import graph_files, graph_stem
from emocore.runtime.network import NetworkSpec
from emocore.runtime.onnx_runner import onnx_runner
from emocore.runtime.preparing import fold
from emocore.runtime.resources import Resources
from emocore.runtime.torch_runner import TorchRunner
from emocore.runtime.weightless import Layout, Purpose, Weightless

_TOLERANCE = 1e-3  # of an output's largest value


@dataclass(frozen=True)
class Shape:
    """A network in one shape: that of its weights today, or of earlier ones, which stored models have copies of."""

    spec: NetworkSpec
    layouts: list[Layout | None]  # None for a download
    path: Path  # of its graph
    is_current: bool = True

    def fault(self) -> str | None:
        """Why the graph is not the torch network's."""
        if not self.path.exists():
            return "there is no graph"
        graph = Weightless.read(self.path)
        with self._weights(seed=1) as weights:
            if not graph.fits(self.spec, weights):
                return "it was made for another revision or other inputs"
            # Random weights show a value that was baked in. Only trained ones make much of the inputs.
            trained = Resources().files_of(self.spec) if self.is_current else weights
            agree = _agree(graph, self.spec, weights) and (trained == weights or _agree(graph, self.spec, trained))
        return None if agree else "it gives other answers than torch"

    def write(self) -> None:
        spec = self.spec
        purpose = Purpose(
            builder=spec.builder, inputs=spec.inputs, revision=spec.revision, design=spec.design, layouts=self.layouts
        )
        with self._weights(seed=0) as weights:
            graph = Weightless(exported_without_weights(spec, weights), purpose)
        self.path.parent.mkdir(exist_ok=True)
        graph.write(self.path)

    @contextmanager
    def _weights(self, seed: int) -> Iterator[list[Path]]:
        """Downloads as they are. Other weights are random, so that no two tensors are alike and none is left out."""
        random = np.random.default_rng(seed)
        with TemporaryDirectory() as folder:
            paths = []
            for at, (path, layout) in enumerate(zip(Resources().files_of(self.spec), self.layouts, strict=True)):
                paths.append(Path(folder, f"{at}.safetensors") if layout else path)
                if layout:
                    tensors = {key: _random_tensor(shape, random) for key, shape in layout.shapes.items()}
                    save_file(tensors, paths[-1], layout.metadata or None)
            yield paths


def _agree(graph: Weightless, spec: NetworkSpec, weights: Sequence[Path]) -> bool:
    """On another number of rows, and other free sizes, than the graph was exported with."""
    random, inputs = np.random.default_rng(0), []
    for one in spec.inputs:
        shape = [size + 32 * (axis in one.free_axes) for axis, size in enumerate(one.shape)]
        inputs.append(random.uniform(1, 255 if one.dtype == "uint8" else 2, (3, *shape)).astype(one.dtype))
    expected = TorchRunner(pkgutil.resolve_name(spec.builder)(*weights), TORCH_CPU)(inputs)
    with TemporaryDirectory() as folder:
        fold(graph.filled(weights), copy := Path(folder, "copy.onnx"))
        found = onnx_runner(copy, 1)(inputs)
    return [one.shape for one in found] == [one.shape for one in expected] and all(
        np.allclose(ours, theirs, 0, _TOLERANCE * np.abs(theirs).max())
        for ours, theirs in zip(found, expected, strict=True)
    )


def _random_tensor(shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    """Kernels keep the signal's scale, and the rest, which may be variances, are positive."""
    values = random.normal(0, np.prod(shape[1:]) ** -0.5, shape) if len(shape) > 1 else random.uniform(0.2, 1, shape)
    return np.asarray(values, np.float32)


def shape_of(spec: NetworkSpec) -> Shape:
    if (stem := graph_stem(spec)) is None:
        raise ModelError(f"{spec.builder} is in no file, so its graph has no place.")
    downloads = {name for name, entry in ModelStore().registry.models.items() if not entry.source.bundled}
    files = zip(spec.weights, Resources().files_of(spec), strict=True)
    layouts = [None if name in downloads else Layout.of(path) for name, path in files]
    shapes = [sorted(one.shapes.items()) if one else name for name, one in zip(spec.weights, layouts, strict=True)]
    key = hashlib.sha256(repr((spec.design, shapes)).encode()).hexdigest()[:8]
    return Shape(spec, layouts, stem.with_name(f"{stem.name}-{key}.onnx"))


def shapes_of(modalities: Sequence[str] = ()) -> list[Shape]:
    """Of every network that these modalities run, under any architecture. By default, of all that are bundled."""
    catalog, shapes = Catalog(), dict[Path, Shape]()
    bundled = [name for name in catalog.names("modality") if catalog.entry(name).origin.startswith(DISTRIBUTION)]
    for settings in with_architectures(modalities or bundled, catalog):
        with Pipeline(device=CPU, **settings) as pipeline:
            shapes |= {shape.path: shape for shape in map(shape_of, pipeline.resources.specs.values())}
    for current in list(shapes.values()):
        for path in sorted(set(graph_files(current.spec)) - shapes.keys()):
            earlier = Weightless.read(path).purpose
            shapes[path] = Shape(replace(current.spec, design=earlier.design), earlier.layouts, path, is_current=False)
    return list(shapes.values())


@click.command()
@click.argument("modalities", nargs=-1)
@click.option("--force", is_flag=True, help="Also write those that seem to be in step.")
def main(modalities: Sequence[str], force: bool) -> None:
    """Write the graphs that are missing or out of step, for MODALITIES or for all that are bundled."""
    for shape in shapes_of(modalities):
        about = shape.path.name + ("" if shape.is_current else " (an earlier shape, kept for stored models)")
        try:
            if stale := force or shape.fault():
                shape.write()
        except Exception as error:
            if shape.is_current:
                raise
            raise click.ClickException(f"{shape.path} is of a shape that no longer builds: {error}") from error
        if stale and (fault := shape.fault()):
            raise click.ClickException(f"{shape.path} is new, yet {fault}. Does the builder change its weights?")
        click.echo(f"{about}: {'written' if stale else 'in step'}")


if __name__ == "__main__":
    main()
