"""One upload's analysis, by the served pipeline as narrowed to what the request asks for."""

import shutil
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from copy import copy
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import anyio

from emocore.errors import unknown_name
from emocore.media.inputs import Input
from emocore.pipeline.assembly import assemble
from emocore.pipeline.pipeline import Pipeline, records_of
from emocore.pipeline.settings import Settings, validated
from emocore.report.view import MeasureKey, look
from emocore.results.record import Record
from emocore.server.choices import Choices
from emocore.server.updates import Updates

_MOST_KEPT = 32


class Variants:
    """They share the served pipeline's networks. A request can choose among its modalities, and add none."""

    def __init__(self, served: Pipeline) -> None:
        self._served = served
        self.modalities = list(served.assembly.modalities)
        self._get = lru_cache(_MOST_KEPT)(self._build)

    def of(self, choices: Choices) -> Pipeline:
        return self._get(",".join(choices.modalities) if choices.modalities else None, choices.fps, choices.pictures)

    @property
    def look(self) -> dict[str, Any]:
        """What a page needs in order to draw the records of any of them."""
        assembly = self._served.assembly
        measures: list[MeasureKey] = [(None, one.name) for one in assembly.person_measures]
        measures += [(name, one.name) for name, modality in assembly.modalities.items() for one in modality.measures]
        return look(assembly.labels, measures, assembly.measures)

    def _build(self, modalities: str | None, fps: float | None, pictures: bool) -> Pipeline:
        changes = {name: value for name, value in {"modalities": modalities, "fps": fps}.items() if value is not None}
        settings = validated(Settings, self._served.settings.model_dump() | changes)
        for name in settings.modalities or ():
            if name not in self.modalities:
                raise unknown_name("served modality", name, self.modalities)
        if pictures:
            explainers = [
                *self._get(modalities, fps, False).assembly.explainers,
                self._served.catalog.writer_of("pictures"),
            ]
            settings = validated(Settings, settings.model_dump() | {"explainers": explainers})
        variant = copy(self._served)
        variant.settings, variant.assembly = settings, assemble(settings, variant.catalog, variant.resources)
        return variant


class Job:
    """The upload lies in a private temporary folder until `close`. Its name is only ever a label."""

    def __init__(self, pipeline: Pipeline, name: str, turns: anyio.CapacityLimiter, most_pixels: int) -> None:
        self._turns, self._measures = turns, pipeline.assembly.measures
        self._folder = TemporaryDirectory(prefix="emocore-upload-")
        self._path = Path(self._folder.name, "upload")
        self._entry = Input(self._path, name, most_pixels=most_pixels)
        self._outcomes = pipeline.analyse([self._entry])
        self._stepping = threading.Lock()
        self.first: Sequence[Record] = ()

    async def start(self, upload: BinaryIO) -> None:
        """Analyse the first batch, which decides the answer's status."""
        await anyio.to_thread.run_sync(self._store, upload)
        self.first = await self._in_turn(self._next)

    async def lines(self, with_views: bool = False) -> AsyncIterator[str]:
        """The records as JSON lines, batch by batch. `with_views` adds lines that hold what a page shows of them."""
        records = self.first
        updates = await self._in_turn(Updates, self._entry, self._measures) if with_views else None
        while records:
            update = await self._in_turn(updates.after, records) if updates else ""
            yield "".join(record.model_dump_json() + "\n" for record in records) + update
            records = await self._in_turn(self._next)
        if updates:
            yield await self._in_turn(updates.last)

    async def close(self) -> None:
        with anyio.CancelScope(shield=True), self._folder:
            await anyio.to_thread.run_sync(self._stop)

    def _store(self, upload: BinaryIO) -> None:
        with self._path.open("wb") as file:
            shutil.copyfileobj(upload, file)

    def _stop(self) -> None:
        with self._stepping:  # a cancelled request's last batch may still be running
            self._outcomes.close()

    def _next(self) -> Sequence[Record]:
        with self._stepping:
            outcome = next(self._outcomes, None)
        return () if outcome is None else records_of(outcome)

    async def _in_turn[T](self, work: Callable[..., T], *arguments: object) -> T:
        return await anyio.to_thread.run_sync(work, *arguments, limiter=self._turns)
