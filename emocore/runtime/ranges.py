"""The ranges of a network's activations, with which its convolutions run in int8 whatever else is in the batch."""

from pathlib import Path

from pydantic import BaseModel

LEVELS = 255


class Ranges(BaseModel):
    weights: tuple[str, ...]  # digests of the weights that they were measured on; any others stay in floats
    tensors: dict[str, tuple[float, float]]  # lowest and highest, by name in the graph

    @classmethod
    def read(cls, path: Path) -> Ranges:
        return cls.model_validate_json(path.read_bytes())

    def steps(self, tensor: str) -> tuple[float, int]:
        """The size of a step, and the level from 0 to 255 that stands for zero."""
        low, high = self.tensors[tensor]
        step = max(max(high, 0) - min(low, 0), 1e-6) / LEVELS
        return step, round(-min(low, 0) / step)
