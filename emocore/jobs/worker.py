"""Analysing inputs, in this process or as another one's worker."""

import logging
import os
import sys
import time
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from emocore.core.components import Analysis
from emocore.errors import ModelError
from emocore.jobs.ledger import Ledger
from emocore.media.inputs import Input
from emocore.pipeline.pipeline import Pipeline, records_of
from emocore.results.record import Failure, Record

_CHUNK_S = 0.25  # of work for each message from a worker


@dataclass(frozen=True)
class Annotation:
    folder: Path
    blur_faces: bool = False
    namesakes: Collection[str] = ()
    ledger: Ledger | None = None

    def annotator(self, drawn: list[Path] | None = None) -> Any:
        """Each new file is added to `drawn`."""
        from emocore.drawing.annotator import Annotator

        def note(source: str, drawing: Path) -> None:
            if self.ledger:
                self.ledger.add(source, drawing)
            if drawn is not None:
                drawn.append(drawing)

        return Annotator(self.folder, self.blur_faces, namesakes=self.namesakes, on_new_file=note)


class Step(NamedTuple):
    """A batch. While a resumed video catches up, it has no new records."""

    source: str
    time_s: float | None  # reached
    records: Sequence[Record]


def steps(
    pipeline: Pipeline,
    inputs: Sequence[Input],
    annotator: Any = None,
    undisturbed: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> Generator[Step]:
    written = inputs[0].resumed.frame if inputs and inputs[0].resumed else -1
    if annotator and annotator.keeps_sound:
        inputs = [replace(entry, with_sound=True) for entry in inputs]
    with closing(pipeline.analyse(inputs)) as outcomes:
        reached = -1
        for outcome in outcomes:
            if annotator:
                with undisturbed():
                    if isinstance(outcome, Analysis):
                        annotator.add(outcome)
                    else:
                        annotator.close()  # once the error is written, a resumed run takes the video before it for done
            records = records_of(outcome)
            if isinstance(last := records[-1], Failure) or last.time_s is None:
                written = -1
                yield from (Step(record.source, None, [record]) for record in records)
                continue
            if last.source != inputs[0].source or last.frame <= reached:
                written = -1
            reached = last.frame
            new = [record for record in records if isinstance(record, Failure) or record.frame > written]
            yield Step(last.source, last.time_s, new)


class Chunk(NamedTuple):
    lines: bytes  # JSON Lines
    time_s: float | None  # reached
    is_last: bool
    drawn: Sequence[Path] = ()  # of this input, so far


@dataclass(frozen=True)
class Setup:
    """All that a worker needs to give the records that its parent would."""

    settings: Mapping[str, Any]
    digests: Sequence[str]
    annotation: Annotation | None
    folder: Path  # that relative paths start from


class Worker:
    """Works on one input at a time, and only while it is asked to, so nothing piles up in it."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._open = ExitStack()
        self._drawn: list[Path] = []

    def start(self) -> None:
        sys.stdout = sys.stderr  # the parent's stdout is for results
        logger = logging.getLogger("emocore")
        logger.addHandler(logging.StreamHandler())
        logger.setLevel(logging.INFO)
        try:
            os.chdir(self._setup.folder)
        except OSError as error:
            raise ModelError(f"A worker cannot enter {self._setup.folder}. Mount it on every machine.") from error
        self._pipeline = Pipeline(**self._setup.settings).load()
        if sorted(self._pipeline.resources.digests.values()) != self._setup.digests:
            raise ModelError("A worker has other weights than this machine. Install the same emocore everywhere.")
        self._annotator = self._setup.annotation and self._setup.annotation.annotator(self._drawn)

    def begin(self, entry: Input, abandoned: Sequence[Path] = ()) -> Chunk:
        """`abandoned` are the drawings that a lost worker had begun of it."""
        self._drawn.clear()
        for drawing in abandoned:
            drawing.unlink(missing_ok=True)
        if self._annotator:
            self._open.callback(self._annotator.close)
        self._steps = self._open.enter_context(closing(steps(self._pipeline, [entry], self._annotator)))
        return self.more(0)  # so that the parent soon knows the drawing

    def more(self, for_s: float = _CHUNK_S) -> Chunk:
        lines, time_s, deadline = [], None, time.monotonic() + for_s
        for _, time_s, records in self._steps:
            lines += [f"{record.model_dump_json()}\n" for record in records]
            if time_s is not None and time.monotonic() >= deadline:
                return Chunk("".join(lines).encode(), time_s, False, tuple(self._drawn))
        self.stop()
        return Chunk("".join(lines).encode(), None, True)

    def stop(self) -> None:
        self._open.close()
