"""A run's records, input by input."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from emocore.analysis.tally import Span, Spans
from emocore.errors import UsageError
from emocore.media.by_file import ByFile
from emocore.results.record import Failure, Record, Result


class Recording:
    """One input. Its other fields are known once its spans have been taken, which must be before the next input's."""

    def __init__(self, source: str, records: Iterable[Record], length_s: float | None) -> None:
        self.source, self._records, self._length_s = source, records, length_s
        self.error: str | None = None
        self.has_frames = self.is_video = False

    def spans(self) -> Iterator[Span]:
        spans = Spans(self._length_s)
        for record in self._records:
            if isinstance(record, Failure):
                self.error = record.error
            else:
                self.has_frames, self.is_video = True, record.time_s is not None
                yield from spans.add(record)
        self._records = ()
        yield from spans.finish()


def recordings(records: Iterable[Record], lengths_s: Mapping[str, float | None] = {}) -> Iterator[Recording]:
    """`lengths_s` are by source. A file that was analysed twice makes two."""
    count = 0
    last: Record | None = None

    def numbered(record: Record) -> tuple[int, str]:
        nonlocal count, last
        count += not (isinstance(last, Result) and (isinstance(record, Failure) or record.frame > last.frame))
        last = record
        return count, record.source

    for (_, source), group in groupby(records, numbered):
        yield Recording(source, group, lengths_s.get(source))


def of_video(every: Iterable[Recording], typed: str) -> Iterator[Recording]:
    """Those that `typed` names, as a table's column `file` would."""
    wanted, sources = ByFile[None](), []
    wanted.add_file(typed, None)
    for recording in every:
        sources.append(recording.source)
        if wanted.of(recording.source):
            yield recording
    if wanted.unmatched:
        raise UsageError(f"The results hold no video called '{typed}'. They begin with {', '.join(sources[:3])}.")
