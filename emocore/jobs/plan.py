"""What `emocore run` was asked to do, checked before any work or any change to a file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from emocore.errors import UsageError
from emocore.jobs.worker import Annotation
from emocore.media.inputs import Input
from emocore.outputs.formats import is_device
from emocore.outputs.reading import holder_of


@dataclass(frozen=True)
class Plan:
    inputs: Sequence[Input]
    settings: Mapping[str, Any]  # for `Pipeline`
    output: Path | None  # None for stdout
    format: str
    boxes: Path | None = None  # where the inputs' boxes came from
    resume: bool = False
    overwrite: bool = False
    workers: int | None = None
    ray: bool = False
    ray_address: str | None = None
    annotation: Annotation | None = None

    def __post_init__(self) -> None:
        has_live = any(entry.address for entry in self.inputs)
        refusals = {
            "Give either --resume or --overwrite.": self.resume and self.overwrite,
            "--resume needs the file to continue: add -o FILE.": self.resume and not self.file,
            "A table cannot be resumed. Write .jsonl, .csv or .parquet.": self.resume and self.format == "table",
            "A camera or a URL cannot be resumed. Give each run its own -o.": self.resume and has_live,
            "--workers and --executor ray are for files. Give each camera or URL its own run.": (
                self.is_parallel and has_live
            ),
            "--executor ray needs the ray extra. In emocore's folder, run: pip install '.[ray]'": (
                self.ray and find_spec("ray") is None
            ),
            "--ray-address needs --executor ray.": self.ray_address and not self.ray,
            f"{self.output} is also an input. Choose another -o.": self._output_is_input(),
        }
        if refusal := next((message for message, applies in refusals.items() if applies), None):
            raise UsageError(refusal)

    @property
    def file(self) -> Path | None:
        """The output, if it is a regular file."""
        return self.output if self.output and not is_device(self.output) else None

    @property
    def replaces_results(self) -> bool:
        holder = holder_of(self.file) if self.file and self.overwrite else None
        return bool(holder and holder.exists() and holder.stat().st_size)

    @property
    def is_resumable(self) -> bool:
        return bool(self.file) and self.format != "table" and not any(entry.address for entry in self.inputs)

    @property
    def is_parallel(self) -> bool:
        return self.ray or (self.workers or 1) > 1

    def _output_is_input(self) -> bool:
        if not (self.file and os.path.exists(self.file)):  # noqa: PTH110  (it never raises)
            return False
        read = filter(os.path.exists, filter(None, [self.boxes, *(entry.path for entry in self.inputs)]))
        return any(map(self.file.samefile, read))
