"""What a model's inputs were made by, and whether they still are."""

import hashlib
import inspect
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel

from emocore.components import Component


class Origin(BaseModel):
    revision: int
    weights: dict[str, str]  # SHA-256, by the name in the registry or of the file

    @classmethod
    def of(cls, component: Component) -> "Origin":
        digests = component.resources.digests
        return cls(revision=component.revision, weights={Path(name).name: one for name, one in digests.items()})


def mismatch(recorded: Mapping[str, Origin], components: Mapping[str, Component]) -> str | None:
    """The first way, in words, in which a component of this run is not what it was."""
    for name in [name for name in recorded if name in components]:
        then, now = recorded[name], Origin.of(components[name])
        if then.revision != now.revision:
            return f"'{name}' was at revision {then.revision} and is now at {now.revision}"
        for weights, digest in then.weights.items():
            if now.weights.get(weights) != digest:
                return f"the weights '{weights}' of '{name}' are no longer those with SHA-256 {digest[:12]}"
    return None


def code_digest(component: object) -> str:
    """Of the Python files in the component's package, or else of its one file or, in a notebook, its methods."""
    module = inspect.getmodule(type(component))
    path = Path(getattr(module, "__file__", None) or "")
    if path.is_file():
        files = sorted(path.parent.glob("*.py")) if module and module.__package__ else [path]
        texts = [file.read_bytes() for file in files]
    else:
        methods = [one.__code__ for one in vars(type(component)).values() if inspect.isfunction(one)]
        texts = [code.co_code + repr((code.co_consts, code.co_names)).encode() for code in methods]
    return hashlib.sha256(b"".join(texts)).hexdigest()
