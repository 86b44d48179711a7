"""Where a run's records go. Nothing is touched before the first record, so a run that cannot start loses nothing."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, Protocol

from emocore.errors import EmocoreError, UsageError
from emocore.files import replacing
from emocore.outputs.meta import Meta, meta_path
from emocore.outputs.reading import journal_of
from emocore.outputs.tidy import Layout
from emocore.outputs.tidy_csv import TidyCsv
from emocore.results.record import Record


class Encoder(Protocol):
    def head(self) -> str: ...
    def text(self, records: Sequence[Record]) -> str: ...
    def tail(self) -> str: ...


class Destination:
    """An open stream, such as stdout."""

    def __init__(self, name: str, encoder: Encoder, stream: BinaryIO | None = None, encoding: str = "utf-8") -> None:
        self._name, self._encoder, self._encoding = name, encoder, encoding
        self._given = stream
        self._stream: BinaryIO | None = None  # set by the first record
        self._is_torn = False  # by a write that failed; the output is then left as it is, for --resume

    def write(self, records: Sequence[Record]) -> None:
        with writing(self._name):
            self._is_torn = True
            self._stream = self._stream or self._open()
            self._put(self._stream, self._encoder.text(records))
            self._is_torn = False

    def close(self, finished: bool) -> None:
        """`finished` says that no input is left to resume."""
        if self._stream and not self._is_torn:
            with writing(self._name):
                self._put(self._stream, self._encoder.tail())
                self._finish(self._stream, finished)

    def _open(self) -> BinaryIO:
        stream = self._given or TemporaryFile()  # noqa: SIM115
        self._put(stream, self._encoder.head())
        return stream

    def _put(self, stream: BinaryIO, text: str) -> None:
        stream.write(text.encode(self._encoding, "backslashreplace"))
        stream.flush()

    def _finish(self, stream: BinaryIO, finished: bool) -> None:
        pass


class ParquetStream(Destination):
    """Parquet into a pipe."""

    def __init__(self, name: str, layout: Layout, target: BinaryIO) -> None:
        super().__init__(name, TidyCsv(layout))
        self._layout, self._target = layout, target

    def _finish(self, stream: BinaryIO, finished: bool) -> None:
        from emocore.outputs import parquet

        with stream:
            stream.seek(0)
            parquet.convert(stream, self._layout.columns, self._target)
        self._target.flush()


class TextFile(Destination):
    """A file with its meta file. `kept` is where the whole records end that a resumed run keeps."""

    def __init__(self, path: Path, encoder: Encoder, meta: Meta, kept: int = 0) -> None:
        super().__init__(str(path), encoder)
        self._path, self._meta, self._kept = path, meta, kept

    def close(self, finished: bool) -> None:
        if self._kept and not self._is_torn:  # even with nothing to add, a torn end must go and a journal be converted
            self.write([])
        super().close(finished)

    def _open(self) -> BinaryIO:
        return self._continued(self._path, self._kept)

    def _continued(self, path: Path, kept: int) -> BinaryIO:
        stream = path.open("a+b")
        stream.truncate(kept)
        self._write_meta(None)
        if not kept:
            self._put(stream, self._encoder.head())
        elif stream.seek(kept - 1) and stream.read(1) != b"\n":
            self._put(stream, "\n")
        return stream

    def _finish(self, stream: BinaryIO, finished: bool) -> None:
        with stream:
            os.fsync(stream.fileno())
        self._write_meta(self._path.stat().st_size if finished else None)

    def _write_meta(self, finished_bytes: int | None) -> None:
        self._meta.finished_bytes = finished_bytes
        with replacing(meta_path(self._path)) as file:
            file.write(f"{self._meta.model_dump_json(indent=2)}\n".encode())


class ParquetFile(TextFile):
    """While its journal exists, the journal has every record. It outlives an interrupted run, for a quick resume."""

    def __init__(self, path: Path, layout: Layout, meta: Meta, kept: int = 0) -> None:
        self._layout, self._csv, self._journal = layout, TidyCsv(layout), journal_of(path)
        super().__init__(path, self._csv, meta, kept)

    def _open(self) -> BinaryIO:
        kept = self._kept
        if kept and not self._journal.exists():
            from emocore.outputs import parquet

            with replacing(self._journal) as file:
                self._put(file, self._csv.head())
                for rows in parquet.row_batches(self._path, kept):
                    self._put(file, self._csv.lines(rows))
                kept = file.tell()
        self._path.unlink(missing_ok=True)  # it would pass for this run's result
        return self._continued(self._journal, kept)

    def _finish(self, stream: BinaryIO, finished: bool) -> None:
        from emocore.outputs import parquet

        stream.seek(0)
        with replacing(self._path) as file:
            parquet.convert(stream, self._layout.columns, file)
        super()._finish(stream, finished)
        if finished:
            self._journal.unlink()


@contextmanager
def writing(name: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise EmocoreError(f"Cannot write to {name}: {error.strerror or error}.") from error


@contextmanager
def claimed(path: Path, may_exist: bool, remedy: str) -> Iterator[None]:
    """Check that an output can be written, and keep other runs from it. The system frees the lock of a killed run."""
    from filelock import FileLock, Timeout

    if not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")
    real = path.resolve()
    lock_path = real.with_name(f".{real.name}.lock")
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(lock_path, blocking=False))
            held.callback(_remove, lock_path)
            if path.exists() or real.is_symlink():  # the second is a link to itself
                path.open("ab").close()
        except Timeout:
            raise UsageError(f"Another run is writing {path}. Wait for it, or choose another file.") from None
        except OSError as error:
            raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
        if not may_exist and (taken := next(filter(Path.exists, (path, journal_of(path))), None)):
            raise UsageError(f"{taken} exists. {remedy}")
        yield


def _remove(lock_path: Path) -> None:
    with suppress(OSError):  # Windows removes it on release instead
        lock_path.unlink()
