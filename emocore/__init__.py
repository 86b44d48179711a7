"""Read the emotion people appear to show in photos and video."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from emocore.analysis.events import Event as Event
    from emocore.analysis.events import Events as Events
    from emocore.analysis.events import events as events
    from emocore.analysis.people import People as People
    from emocore.datasets.layouts import read_dataset as read_dataset
    from emocore.errors import EmocoreError as EmocoreError
    from emocore.errors import InputError as InputError
    from emocore.evaluation.evaluator import evaluate as evaluate
    from emocore.media.inputs import SAMPLE_PHOTO as SAMPLE_PHOTO
    from emocore.outputs.dataframe import to_dataframe as to_dataframe
    from emocore.outputs.reading import read_records as read_records
    from emocore.pipeline.pipeline import Pipeline as Pipeline
    from emocore.pipeline.settings import read_config as read_config
    from emocore.results.record import Failure as Failure
    from emocore.results.record import Person as Person
    from emocore.results.record import Result as Result
    from emocore.training.trainer import train as train

# Imported on first use, so that `import emocore` and `emocore --help` do no work.
_HOMES = {
    "Event": "emocore.analysis.events",
    "Events": "emocore.analysis.events",
    "events": "emocore.analysis.events",
    "People": "emocore.analysis.people",
    "EmocoreError": "emocore.errors",
    "InputError": "emocore.errors",
    "SAMPLE_PHOTO": "emocore.media.inputs",
    "to_dataframe": "emocore.outputs.dataframe",
    "read_records": "emocore.outputs.reading",
    "read_config": "emocore.pipeline.settings",
    "Pipeline": "emocore.pipeline.pipeline",
    "Failure": "emocore.results.record",
    "Person": "emocore.results.record",
    "Result": "emocore.results.record",
    "evaluate": "emocore.evaluation.evaluator",
    "read_dataset": "emocore.datasets.layouts",
    "train": "emocore.training.trainer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'emocore' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
