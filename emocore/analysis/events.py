"""Who arrives, changes and leaves, from any stream of results."""

import math
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Iterator
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass, field
from typing import Literal, overload

from emocore.analysis.episodes import EMOTION, HOLD_S, LEAVE_S, UNCLEAR, Episode, Episodes
from emocore.analysis.people import Who, people_in
from emocore.analysis.tally import Span, Spans
from emocore.errors import InputError, UsageError
from emocore.results.record import Person, Record, Result

Kind = Literal["arrived", "changed", "left"]


@dataclass(frozen=True)
class Event:
    """Each person has one `arrived`, any number of `changed`, and one `left`, for each time that they are in view."""

    kind: Kind
    source: str
    time_s: float  # when it happened, which is a little before it could be told
    id: int
    name: str | None
    emotion: str | None  # from now on; None if it is unclear, or the person has left
    previous: str | None  # until now
    person: Person = field(repr=False)  # as last seen


class Events:
    """Makes events of results that are handed to it one by one, as those of `session.push`.

    Args:
        hold_s: How long someone must be in view to have arrived, and how long an emotion must hold to be a change.
        leave_s: How long someone must be out of view to have left.
    """

    def __init__(self, hold_s: float = HOLD_S, leave_s: float = LEAVE_S) -> None:
        if not (0 <= hold_s < math.inf and 0 <= leave_s < math.inf):
            raise UsageError(f"hold_s and leave_s must be seconds from 0 up, not {hold_s} and {leave_s}.")
        self._hold_s, self._leave_s = hold_s, leave_s
        self._begin()

    def add(self, record: Record) -> list[Event]:
        """Everyone leaves when an input fails or another begins. Photos have no time, and give no events."""
        if not isinstance(record, Result) or record.time_s is None:
            return self.finish()
        found = [] if self._spans.is_continued_by(record) else self.finish()
        self._source = record.source
        return found + [event for span in self._spans.add(record) for event in self._events(span)]

    def finish(self) -> list[Event]:
        """The stream has ended, so everyone leaves."""
        found = [event for span in self._spans.finish() for event in self._events(span)]
        for last in (one for one in self._episodes.finish() if one.tier == EMOTION):
            if last.who not in self._present:  # a video too short for anything to hold
                found.append(self._event("arrived", last.who, last.start_s, last.what))
            found.append(self._event("left", last.who, last.end_s, None, last))
        self._begin()
        return found

    def _begin(self) -> None:
        self._source = ""
        self._spans: Spans = Spans(ahead=1)
        self._episodes = Episodes({}, self._hold_s, self._leave_s, is_patient=True)
        self._present: set[Who] = set()
        self._latest: dict[Who, Person] = {}

    def _events(self, span: Span) -> Iterator[Event]:
        in_view = people_in(span.result)
        self._latest |= in_view
        ended = {one.who: one for one in self._episodes.add(span) if one.tier == EMOTION}
        ongoing = self._episodes.ongoing(EMOTION)
        for who, last in ended.items():
            if run := ongoing.get(who):
                yield self._event("changed", who, run.start_s, run.what, last)
            else:
                yield self._event("left", who, last.end_s, None, last)
        for who, run in ongoing.items():
            if who not in self._present:
                yield self._event("arrived", who, run.start_s, run.what)
        self._present = set(ongoing)
        self._latest = {who: one for who, one in self._latest.items() if who in in_view or who in ongoing}

    def _event(self, kind: Kind, who: Who, time_s: float, what: str | None, last: Episode | None = None) -> Event:
        emotion, previous = (None if one == UNCLEAR else one for one in (what, last.what if last else None))
        person = self._latest[who]
        return Event(kind, self._source, round(time_s, 6), person.id, person.name, emotion, previous, person)


@overload
def events(results: Iterable[Record], *, hold_s: float = HOLD_S, leave_s: float = LEAVE_S) -> Generator[Event]: ...
@overload
def events(
    results: AsyncIterable[Record], *, hold_s: float = HOLD_S, leave_s: float = LEAVE_S
) -> AsyncGenerator[Event]: ...
def events(
    results: Iterable[Record] | AsyncIterable[Record], *, hold_s: float = HOLD_S, leave_s: float = LEAVE_S
) -> Generator[Event] | AsyncGenerator[Event]:
    """Yield an `Event` when someone arrives, changes their emotion or leaves. Flicker gives none.

    Args:
        results: From `Pipeline.stream`, `Pipeline.run` or `read_records`; or, for `async for`, from
            `Pipeline.astream`. A generator is closed with the events.
        hold_s: How long someone must be in view to have arrived, and how long an emotion must hold to be a change.
        leave_s: How long someone must be out of view to have left.
    """
    maker = Events(hold_s, leave_s)
    return _awaited(results, maker) if isinstance(results, AsyncIterable) else _iterated(results, maker)


def _iterated(results: Iterable[Record], maker: Events) -> Generator[Event]:
    with ExitStack() as stack:
        if isinstance(results, Generator):
            stack.callback(results.close)
        try:
            for record in results:
                yield from maker.add(record)
        except InputError:  # a lost camera must not leave anyone present for ever
            yield from maker.finish()
            raise
    yield from maker.finish()


async def _awaited(results: AsyncIterable[Record], maker: Events) -> AsyncGenerator[Event]:
    failure = None
    async with AsyncExitStack() as stack:
        if isinstance(results, AsyncGenerator):
            stack.push_async_callback(results.aclose)
        try:
            async for record in results:
                for event in maker.add(record):
                    yield event
        except InputError as error:
            failure = error
    for event in maker.finish():
        yield event
    if failure:
        raise failure
