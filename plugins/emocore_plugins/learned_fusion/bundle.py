"""A bundled fusion's file: its arrays, with a record of what they were trained on."""

from collections.abc import Mapping

import numpy as np
from pydantic import BaseModel

from emocore.errors import ModelError
from emocore.training.fusing import Inputs, Learned
from emocore.training.provenance import Origin, mismatch
from emocore.training.space import LabelSpace

_RECORD = "record"


class _Record(BaseModel):
    space: LabelSpace
    modalities: tuple[str, ...]
    origins: dict[str, Origin]


def packed(learned: Learned, inputs: Inputs) -> dict[str, np.ndarray]:
    origins = {name: Origin.of(one) for name, one in inputs.items()}
    record = _Record(space=learned.space, modalities=learned.modalities, origins=origins)
    arrays = {name: np.ascontiguousarray(values) for name, values in learned.arrays.items()}
    return arrays | {_RECORD: np.frombuffer(record.model_dump_json().encode(), np.uint8)}


def unpacked(name: str, arrays: Mapping[str, np.ndarray], inputs: Inputs) -> Learned:
    record = _Record.model_validate_json(arrays[_RECORD].tobytes())
    if cause := mismatch(record.origins, inputs):
        raise ModelError(
            f"The fusion '{name}' was trained on other inputs: {cause}. Use `--fusion pool`, or train it again."
        )
    return Learned(record.space, record.modalities, arrays)
