"""Carrying out a plan, from the first check to the exit status."""

import hashlib
import logging
import sys
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, nullcontext, redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from emocore.jobs.interrupts import Interrupts
from emocore.jobs.ledger import Ledger
from emocore.jobs.plan import Plan
from emocore.jobs.progress import Progress, progress_of
from emocore.jobs.resuming import Remainder, remainder
from emocore.jobs.worker import Annotation, Setup, steps
from emocore.media.facts import Media
from emocore.media.inputs import Input
from emocore.outputs.destinations import Destination, Encoder, ParquetFile, ParquetStream, TextFile, claimed, writing
from emocore.outputs.formats import terminal_width
from emocore.outputs.json_lines import JsonLines
from emocore.outputs.meta import Meta
from emocore.outputs.table import Table, printable
from emocore.outputs.tidy import Layout
from emocore.outputs.tidy_csv import TidyCsv
from emocore.pipeline.pipeline import Pipeline
from emocore.results.record import Failure, Record
from emocore.runtime.device import usable_cores

logger = logging.getLogger(__name__)
Batches = Generator[Sequence[Record]]


class Job:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._interrupts = Interrupts()
        self._stdout, self._width = sys.stdout, None if plan.output else terminal_width()
        self._shares_terminal = self._width is not None
        self._frames = self._dropped = self._failures = 0
        self._last: Record | None = None
        self._ledger = Ledger(plan.file) if plan.file and plan.is_resumable else None
        # Errors wait for a first result, so that a mistyped input never replaces good results.
        self._withheld: list[Record] | None = [] if plan.replaces_results else None

    def run(self) -> int:
        """The exit status."""
        # A plugin that prints must not get into the results.
        with (
            self._interrupts.installed(),
            redirect_stdout(sys.stderr),
            suppress(KeyboardInterrupt),
            ExitStack() as stack,
        ):
            self._run(stack)
        stopped = self._interrupts.signal and not self._is_at_live_end()
        self._report(bool(stopped))
        return 128 + (self._interrupts.signal or 0) if stopped else int(self._failures > 0)

    def _run(self, stack: ExitStack) -> None:
        plan = self._plan
        if plan.file:
            remedy = "Add --resume to continue it or --overwrite to replace it, or choose another file."
            stack.enter_context(claimed(plan.file, plan.resume or plan.overwrite, remedy))
        pipeline = stack.enter_context(Pipeline(progress=True, **plan.settings))
        left, destination = self._prepare(pipeline, stack)
        self._failures = left.failures
        if left.is_finished:
            self._forget_drawings()
            return
        done = Counter(entry.source for entry in plan.inputs) - Counter(entry.source for entry in left.inputs)
        annotation = self._annotation(done)
        annotator = annotation and annotation.annotator()
        if plan.file or plan.is_parallel:
            pipeline.load()  # a download that fails must do so before the output is replaced, and only once
        self._clear_drawings(done, left.inputs)
        finished = False
        try:
            with progress_of(left.inputs, sys.stderr.isatty()) as progress:
                if plan.is_parallel:
                    batches = self._in_parallel(pipeline, left.inputs, progress, annotation)
                else:
                    batches = self._in_turn(pipeline, left.inputs, progress, annotator)
                with closing(batches):
                    for records in batches:
                        with self._interrupts.held():
                            self._write(records, destination, progress)
            if annotator:
                with self._interrupts.held():
                    annotator.close()  # a finished output vouches for its drawings
            finished = True
        finally:
            with self._interrupts.held(), annotator or nullcontext():
                destination.close(finished or self._is_at_live_end())
        if not isinstance(self._last, Failure):  # errors at the end are tried again by --resume
            self._forget_drawings()

    def _annotation(self, done: Counter[str]) -> Annotation | None:
        if self._plan.annotation is None:
            return None
        from emocore.drawing.names import namesakes_among

        return replace(
            self._plan.annotation, namesakes={*namesakes_among(self._plan.inputs), *done}, ledger=self._ledger
        )

    def _clear_drawings(self, done: Counter[str], left: Sequence[Input]) -> None:
        """Those that the stopped run left unfinished give way, as a torn record does."""
        plan = self._plan
        if not plan.resume:
            self._forget_drawings()
        elif self._ledger and plan.annotation:
            with writing(plan.annotation.folder):
                self._ledger.discard(plan.annotation.folder, done, {entry.source for entry in left if _size(entry)})

    def _forget_drawings(self) -> None:
        if self._ledger:
            with writing(self._plan.file):
                self._ledger.remove()

    def _prepare(self, pipeline: Pipeline, stack: ExitStack) -> tuple[Remainder, Destination]:
        plan, layout = self._plan, Layout.of(pipeline.assembly)
        left = Remainder(list(plan.inputs))
        if plan.file is None:
            return left, self._stream(layout, stack)
        sizes = {entry.source: _size(entry) for entry in plan.inputs}
        meta = Meta.of(pipeline, sizes, format=plan.format, boxes=_digest_of_boxes(plan.inputs))
        meta.media = {entry.source: Media.of(entry) for entry in plan.inputs if sizes[entry.source]}
        if plan.resume:
            left = remainder(plan.file, plan, pipeline, meta, layout)
            meta.started[:0] = left.started
            meta.media |= left.media
            _announce(left, plan)
        if plan.format == "parquet":
            return left, ParquetFile(plan.file, layout, meta, left.kept)
        return left, TextFile(plan.file, self._encoder(layout), meta, left.kept)

    def _stream(self, layout: Layout, stack: ExitStack) -> Destination:
        name, stream = str(self._plan.output or "stdout"), self._stdout.buffer
        if self._plan.output:
            with writing(name):
                stream = self._plan.output.open("ab")
            stack.callback(_close_quietly, stream)
        if self._plan.format == "parquet":
            return ParquetStream(name, layout, stream)
        encoding = self._stdout.encoding if self._plan.format == "table" else "utf-8"
        return Destination(name, self._encoder(layout), stream, encoding)

    def _encoder(self, layout: Layout) -> Encoder:
        if self._plan.format == "table":
            return Table(self._plan.inputs, layout, self._width)
        return JsonLines() if self._plan.format == "jsonl" else TidyCsv(layout)

    def _in_turn(self, pipeline: Pipeline, inputs: Sequence[Input], progress: Progress, annotator: object) -> Batches:
        with closing(steps(pipeline, inputs, annotator, self._interrupts.held)) as done:
            for source, time_s, records in done:
                progress.reach(source, time_s, len(records))
                if records:
                    yield records

    def _in_parallel(
        self, pipeline: Pipeline, inputs: Sequence[Input], progress: Progress, annotation: Annotation | None
    ) -> Batches:
        from emocore.jobs import executors, scheduling

        plan, device = self._plan, pipeline.resources.device
        pipeline.close()  # the workers have their own
        workers = min(plan.workers or usable_cores(), len(inputs)) or 1
        address = plan.ray_address if plan.ray else None
        threads = pipeline.settings.threads or (1 if address else max(usable_cores() // workers, 1))
        digests = sorted(pipeline.resources.digests.values())
        setup = Setup({**plan.settings, "threads": threads, "device": device}, digests, annotation, Path.cwd())
        with ExitStack() as stack:
            if plan.ray:
                ray = stack.enter_context(executors.ray_cluster(address, workers * threads))
                # This machine's device says nothing about those of a cluster's other nodes.
                on_gpu = None if address and pipeline.settings.device == "auto" else device.startswith("cuda")
                new_worker, workers = executors.ray_workers(ray, setup, plan.workers, on_gpu)
            else:
                new_worker = partial(executors.Process, setup)
            # Beside the output, since the system's temporary folder may be in memory.
            yield from scheduling.Scheduler(new_worker, workers, plan.file and plan.file.parent, progress).batches(
                inputs
            )

    def _write(self, records: Sequence[Record], destination: Destination, progress: Progress) -> None:
        if self._withheld is not None and all(isinstance(record, Failure) for record in records):
            self._withheld += records
        else:
            with progress.aside() if self._shares_terminal else nullcontext():
                destination.write([*(self._withheld or ()), *records])
            self._withheld = None
        for record in records:
            if isinstance(record, Failure):
                self._failures += 1
                logger.error("%s", "\n".join(map(printable, record.error.splitlines())))
            else:
                self._frames += 1
                self._dropped += record.dropped or 0
        self._last = records[-1]

    def _is_at_live_end(self) -> bool:
        """Ctrl-C is how the last input ends, if it is live."""
        last = self._last
        is_live = last is not None and not isinstance(last, Failure) and last.dropped is not None
        return bool(self._interrupts.signal and last and is_live and last.source == self._plan.inputs[-1].source)

    def _report(self, stopped: bool) -> None:
        plan = self._plan
        has_live = any(entry.address for entry in plan.inputs)
        if self._frames and (plan.file or has_live):
            dropped = f", {self._dropped:,} dropped to keep up" if has_live else ""
            where = f"; results are in {plan.file}" if plan.file else ""
            logger.info("%s analysed%s%s.", _counted(self._frames, "frame"), dropped, where)
        if self._failures and len(plan.inputs) > 1:
            logger.error("%s of %s failed.", self._failures, _counted(len(plan.inputs), "input"))
        if self._withheld:
            logger.error("Nothing could be analysed, so %s is left as it was.", plan.file)
        if stopped:
            resumable = plan.is_resumable and (self._frames or plan.resume)
            logger.warning("Stopped.%s", " Run the command with --resume to go on." if resumable else "")


def _announce(left: Remainder, plan: Plan) -> None:
    if left.is_finished:
        logger.info("%s is complete; there is nothing to resume.", plan.file)
    elif left.kept:
        logger.info("Resuming %s, with %s to do.", plan.file, _counted(len(left.inputs), "input"))
    if left.inputs and (earlier := left.inputs[0].resumed):
        logger.info("%s goes on after frame %d, once the tracking has caught up.", left.inputs[0].source, earlier.frame)
    if left.failures:
        logger.warning("%s failed before. To try again, give those their own -o.", _counted(left.failures, "input"))


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _size(entry: Input) -> int | None:
    try:
        return None if entry.address else entry.path.stat().st_size
    except OSError:
        return None


def _digest_of_boxes(inputs: Sequence[Input]) -> str | None:
    given = [(entry.source, entry.boxes.tolist()) for entry in inputs if entry.boxes is not None and len(entry.boxes)]
    given += [
        (f"names in {entry.source}", [name or "" for name in entry.names]) for entry in inputs if any(entry.names)
    ]
    return hashlib.sha256(repr(sorted(given)).encode()).hexdigest()[:16] if given else None


def _close_quietly(stream: BinaryIO) -> None:
    with suppress(OSError):  # its failure to write has been reported
        stream.close()
