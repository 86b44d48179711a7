"""A trained network in one safetensors file. Every later release must read format 1 as it is defined here."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from emocore.errors import ModelError
from emocore.training.space import LabelSpace

FORMAT = 1
_KEY = "emocore"
_LAYERS, _HEAD = "layers/", "head/"


@dataclass(frozen=True)
class NetworkFile:
    design: Mapping[str, Any]
    space: LabelSpace
    layers: Mapping[str, np.ndarray]  # the architecture's trained weights
    head: Mapping[str, np.ndarray]  # the calibrated last layer's `weights` and `bias`, and the classes' `prior`

    @classmethod
    def read(cls, path: Path) -> "NetworkFile":
        with safe_open(path, "numpy") as file:
            about, arrays = json.loads(file.metadata()[_KEY]), {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if about["format"] > FORMAT:
            raise ModelError(f"{path} has format {about['format']}, from a newer emocore. Upgrade emocore.")
        layers, head = (
            {name.removeprefix(part): values for name, values in arrays.items() if name.startswith(part)}
            for part in (_LAYERS, _HEAD)
        )
        return cls(about["design"], LabelSpace.model_validate(about["space"]), layers, head)

    def serialised(self) -> bytes:
        arrays = {_LAYERS + name: values for name, values in self.layers.items()}
        arrays |= {_HEAD + name: values for name, values in self.head.items()}
        about = {"format": FORMAT, "design": self.design, "space": self.space.model_dump(mode="json")}
        return save({name: np.array(values, order="C") for name, values in arrays.items()}, {_KEY: json.dumps(about)})
