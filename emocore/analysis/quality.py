"""How well a video, or a part of one, could be read, and what in it deserves a look."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from emocore.analysis.episodes import NO_FRAMES, NOT_IN_VIEW, why_unread
from emocore.analysis.people import Who, people_in, title_of
from emocore.analysis.runs import Run, Runs
from emocore.analysis.tally import ROUNDING_S, Span, Tally, measured
from emocore.core.measures import Measure
from emocore.results.record import Person

# Rules of thumb. The figures stand beside the concerns, for those who draw the lines elsewhere.
_MOST_LOST = 0.2  # of the time
_LEAST_FACE_PX = 48
_FACE_PX = "face px"
_PASSING = 0.1  # someone without a name who is in view for less of the time is not judged


@dataclass(frozen=True)
class PersonQuality:
    """`share_seen`, `share_read` and `unread` are shares of the whole time; the others, of the time in view."""

    ids: list[int]
    share_seen: float
    share_read: float
    unread: dict[str, float]  # by reason, the largest first
    face_px: float | None  # the mean long side of the face's box
    modalities: dict[str, float]  # the share in which each gave an answer
    absent: dict[str, str]  # the commonest reason where it did not
    unreliable: dict[str, float]  # by column, the share outside the measure's `reliable`, as when the head is turned
    concerns: list[str]


@dataclass(frozen=True)
class VideoQuality:
    duration_s: float
    missing_s: float  # without frames, as in a frozen call
    damaged: list[tuple[float, float]]  # from and to
    cuts_s: list[float] | None  # when; None for results that do not tell
    most_at_once: int  # people
    split_tracks: int  # tracks beyond one a person; those without a name are counted against the most seen at once
    people: dict[Who, PersonQuality]
    concerns: list[str]  # of the video as a whole
    share_read: float  # the lowest among the people who are judged
    face_px: float | None  # and the smallest

    @property
    def damaged_s(self) -> float:
        return sum(end_s - start_s for start_s, end_s in self.damaged)

    @property
    def all_concerns(self) -> list[str]:
        own = [f"{title_of(who)}: {concern}" for who, one in self.people.items() for concern in one.concerns]
        return self.concerns + own


class _Watch:
    """Of one person."""

    def __init__(self) -> None:
        self.ids: dict[int, None] = {}
        self.tally = Tally()  # its named times are the reasons for not reading
        self.modalities: defaultdict[str, Tally] = defaultdict(Tally)  # and theirs, the reasons for being absent

    def add(self, person: Person, seconds: float, bounded: Mapping[str, tuple[float, float]]) -> None:
        self.ids[person.id] = None
        values = measured(person) if bounded else {}
        numbers = {key: float(not low <= values[key] <= high) for key, (low, high) in bounded.items() if key in values}
        if box := person.face_box:
            numbers[_FACE_PX] = max(box[2] - box[0], box[3] - box[1])
        self.tally.add(seconds, why_unread(person), numbers)
        for name, reading in person.modalities.items():
            self.modalities[name].add(seconds, reading.absent, {})


class Quality:
    """Takes one video's spans in order.

    Args:
        measures: What the run declared, by column.
        names: Those who should be in it.
    """

    def __init__(self, measures: Mapping[str, Measure] = {}, names: Iterable[str] = ()) -> None:
        self._bounded = {column: one.reliable for column, one in measures.items() if one.reliable}
        self._names = list(names)
        self._watches: defaultdict[Who, _Watch] = defaultdict(_Watch)
        self._frames_s = self._missing_s = 0.0
        self._end_s: float | None = None
        self._most_at_once = self._most_unnamed = 0
        self._shot: int | None = None
        self._cuts_s: list[float] = []
        self._damage, self._damaged = Runs(), list[Run]()

    def add(self, span: Span) -> None:
        result, people = span.result, people_in(span.result)
        if self._end_s is not None and span.start_s - self._end_s > ROUNDING_S:
            self.add_missing(self._end_s, span.start_s)
        self._frames_s, self._end_s = self._frames_s + span.seconds, span.end_s
        if result.shot is not None and self._shot is not None and result.shot > self._shot:  # a resumed run counts anew
            self._cuts_s.append(span.start_s)
        self._shot = result.shot
        if ended := self._damage.add("", span) if result.damaged else self._damage.pause(span.start_s, span.end_s):
            self._damaged.append(ended)
        self._most_at_once = max(self._most_at_once, len(people))
        self._most_unnamed = max(self._most_unnamed, sum(isinstance(who, int) for who in people))
        for who, person in people.items():
            self._watches[who].add(person, span.seconds, self._bounded)

    def add_missing(self, start_s: float, end_s: float) -> None:
        """Time without frames. That between two spans is noticed anyway."""
        self._missing_s, self._end_s = self._missing_s + end_s - start_s, end_s

    def finish(self) -> VideoQuality:
        duration_s = self._frames_s + self._missing_s
        named = [who for who in (*self._names, *self._watches) if isinstance(who, str)]
        unnamed = sorted(who for who in self._watches if isinstance(who, int))
        judged: set[Who] = {*named} or {
            who for who in unnamed if self._watches[who].tally.seen_s >= _PASSING * duration_s
        }
        everyone: list[Who] = [*named, *unnamed]
        people = {who: self.of(who, who in judged) for who in everyone}
        damaged = [(run.start_s, run.end_s) for run in (*self._damaged, self._damage.current) if run]
        extra_ids = len(unnamed) - self._most_unnamed
        return VideoQuality(
            duration_s=duration_s,
            missing_s=self._missing_s,
            damaged=damaged,
            cuts_s=None if self._shot is None else self._cuts_s,
            most_at_once=self._most_at_once,
            split_tracks=extra_ids + sum(len(one.ids[1:]) for one in people.values()),
            people=people,
            concerns=list(self._concerns(damaged, 0 if named else extra_ids, bool(judged))),
            share_read=min((people[who].share_read for who in judged), default=0.0),
            face_px=min(filter(None, (people[who].face_px for who in judged)), default=None),
        )

    def of(self, who: Who, is_judged: bool = True) -> PersonQuality:
        watch = self._watches.get(who) or _Watch()
        tally, whole_s = watch.tally, self._frames_s + self._missing_s or 1.0
        lost_s = {NOT_IN_VIEW: self._frames_s - tally.seen_s, NO_FRAMES: self._missing_s, **tally.named_s}
        reasons = sorted((why for why in lost_s if lost_s[why] > ROUNDING_S), key=lambda why: -lost_s[why])
        figures = PersonQuality(
            ids=list(watch.ids),
            share_seen=tally.seen_s / whole_s,
            share_read=tally.unnamed_s / whole_s,
            unread={why: lost_s[why] / whole_s for why in reasons},
            face_px=tally.mean(_FACE_PX),
            modalities={name: one.unnamed_s / tally.seen_s for name, one in watch.modalities.items()},
            absent={name: why for name, one in watch.modalities.items() if (why := one.emotion)},
            unreliable={key: tally.totals[key] / tally.seen_s for key in self._bounded if key in tally.totals},
            concerns=[],
        )
        if is_judged:
            figures.concerns.extend(self._concerns_about(figures))
        return figures

    def _concerns(self, damaged: list[tuple[float, float]], extra_ids: int, has_people: bool) -> Iterator[str]:
        if not has_people:
            yield "nobody stays in view" if self._watches else "nobody was found"
        if damaged:
            yield f"damaged for {sum(end_s - start_s for start_s, end_s in damaged):.1f} s"
        if self._missing_s:
            yield f"no frames for {self._missing_s:.1f} s"
        if self._cuts_s:
            yield f"{len(self._cuts_s)} cut{'s' * (len(self._cuts_s) > 1)}"
        if extra_ids:
            yield f"{self._most_at_once + extra_ids} ids for at most {self._most_at_once} in view at once"

    def _concerns_about(self, person: PersonQuality) -> Iterator[str]:
        if not person.ids:
            yield "never in view"
            return
        # The other modalities may go on giving scores, which would hide that the main one is lost.
        main, answered = next(iter(person.modalities.items()), ("", 1.0))
        if person.share_read < 1 - _MOST_LOST:
            yield f"read {person.share_read:.0%} of the time ({next(iter(person.unread))})"
        elif answered < 1 - _MOST_LOST:
            yield f"{main} read {answered:.0%} of the time in view ({person.absent[main]})"
        if person.face_px and person.face_px < _LEAST_FACE_PX:
            yield f"the face is only {person.face_px:.0f} px"
        for column, share in person.unreliable.items():
            if share > _MOST_LOST:
                low, high = self._bounded[column]
                yield f"{column} is outside {low:g} to {high:g} for {share:.0%} of the time in view"
