"""Read the emotion people appear to show in photos and video."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from emocore.errors import EmocoreError as EmocoreError
    from emocore.errors import InputError as InputError
    from emocore.pipeline.pipeline import Pipeline as Pipeline
    from emocore.results.record import Failure as Failure
    from emocore.results.record import Person as Person
    from emocore.results.record import Result as Result

# Imported on first use, so that `import emocore` and `emocore --help` do no work.
_HOMES = {
    "EmocoreError": "emocore.errors",
    "InputError": "emocore.errors",
    "Pipeline": "emocore.pipeline.pipeline",
    "Failure": "emocore.results.record",
    "Person": "emocore.results.record",
    "Result": "emocore.results.record",
}
__all__ = ["EmocoreError", "Failure", "InputError", "Person", "Pipeline", "Result"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'emocore' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
