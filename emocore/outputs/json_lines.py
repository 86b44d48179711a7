"""JSON Lines: one record a line."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from emocore.outputs.stored import Stored, TornError, not_results
from emocore.results.record import Failure, Record, Result

_OPENING = b'{"schema"'
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class JsonLines:
    def head(self) -> str:
        return ""

    def text(self, records: Sequence[Record]) -> str:
        return "".join(f"{record.model_dump_json()}\n" for record in records)

    def tail(self) -> str:
        return ""


class _Key(BaseModel):
    source: str
    frame: int | None = None
    time_s: float | None = None
    schema_version: int = Field(alias="schema")


def parse(line: bytes, failed: bool | None = None) -> Record:
    if failed is None:
        failed = _Key.model_validate_json(line).frame is None
    return Failure.model_validate_json(line) if failed else Result.model_validate_json(line)


def scan(path: Path, start: int = 0) -> Iterator[Stored]:
    def load(line: bytes, number: int, failed: bool) -> Record:
        try:
            return parse(line, failed)
        except ValidationError as error:
            raise not_results(path, f", line {number}", error) from None

    with path.open("rb") as file:
        end = file.seek(start)
        for number, raw in enumerate(file, 1):
            end += len(raw)
            if not (line := raw.removeprefix(_BYTE_ORDER_MARK).strip()):
                continue
            try:
                key = _Key.model_validate_json(line)
            except ValidationError as error:
                # After a power cut, the last blocks of a file can hold zeros.
                if not raw.endswith(b"\n") and _OPENING.startswith(line.rstrip(b"\0")[: len(_OPENING)]):
                    raise TornError from None
                raise not_results(path, f", line {number}", error) from None
            yield Stored(key.source, key.frame, key.time_s, end, partial(load, line, number, key.frame is None))
