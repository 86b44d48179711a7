"""`--resume`: what an output already holds, and what is left to do.

Records are written in the order of the inputs, so only the last input in a file can be unfinished.
"""

import logging
import math
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from emocore.errors import UsageError
from emocore.jobs.plan import Plan
from emocore.media.facts import Media
from emocore.media.inputs import Break, Input
from emocore.outputs.meta import Meta, meta_path, read_meta
from emocore.outputs.reading import format_of, header_of, journal_of, scan
from emocore.outputs.stored import TornError
from emocore.outputs.tidy import Layout
from emocore.pipeline.pipeline import Pipeline
from emocore.pipeline.resumed_ids import Glimpses, Written
from emocore.results.record import Record, Result

logger = logging.getLogger(__name__)
REPLAY_S = 60.0  # the tracker keeps an absent person's place this long, if they had held it as long
_RECORDS_CHECKED = 12
_SCORE_TOLERANCE = 0.02  # more than another device makes


@dataclass
class _Span:
    """The records of one input."""

    source: str
    start: int
    results_end: int = 0
    last_frame: int | None = None
    is_video: bool = False
    failed: bool = False


@dataclass(frozen=True)
class Remainder:
    inputs: list[Input]
    kept: int = 0  # where the whole records end
    failures: int = 0  # among them
    started: list[str] = field(default_factory=list)
    is_finished: bool = False  # so the output need not be touched
    media: dict[str, Media] = field(default_factory=dict)  # of the inputs with results, as they were then


def remainder(output: Path, plan: Plan, pipeline: Pipeline, meta: Meta, layout: Layout) -> Remainder:
    """Refuses, having changed nothing, unless the run would go on as it began."""
    inputs = list(plan.inputs)
    journalled = plan.format == "parquet" and journal_of(output).exists()
    holder = journal_of(output) if journalled else output
    spans, end = _spans(holder) if holder.exists() else ([], 0)
    earlier = read_meta(output)
    unchanged = {name for name, size in meta.inputs.items() if size and size == (earlier or meta).inputs.get(name)}
    kept, is_last_whole = _without_last_errors(spans, end, unchanged)
    if not spans:
        return Remainder(inputs)
    finished = bool(earlier and not journalled and kept == end and earlier.finished_bytes == output.stat().st_size)
    unfinished = None if finished or is_last_whole else spans[-1]
    problems = (
        (meta.changes_since(earlier) if earlier else [])
        or _other_inputs(spans, meta, earlier, unfinished)
        or _other_shape(holder, "csv" if journalled else plan.format, layout)
    )
    if not problems and not (earlier and earlier.versions["emocore"] == meta.versions["emocore"]):
        reason = "comes from another release" if earlier else "is missing or unreadable"
        logger.warning("%s %s, so the settings are checked by analysing a few frames again.", meta_path(output), reason)
        problems = _other_answers(holder, spans, inputs, pipeline)
    if problems:
        raise UsageError(
            f"{output} cannot be resumed: {'; '.join(problems)}. "
            "Repeat the first command with --resume, or start afresh with another -o or with --overwrite."
        )
    left = _not_begun(inputs, spans)
    if unfinished:
        entry = next(entry for entry in inputs if entry.source == unfinished.source)
        replay_s = math.inf if plan.annotation else REPLAY_S  # a drawn video cannot be added to, so it is drawn anew
        left.insert(0, replace(entry, resumed=_break_in(holder, unfinished, replay_s)))
    failures = sum(span.failed for span in spans)
    started, media = (earlier.started, earlier.media) if earlier else ([], {})
    media = {one.source: media[one.source] for one in spans if one.last_frame is not None and one.source in media}
    return Remainder(left, kept, failures, started, finished and not left, media)


def _spans(holder: Path) -> tuple[list[_Span], int]:
    spans: list[_Span] = []
    end = 0
    with suppress(TornError):
        for stored in scan(holder):
            last = spans[-1] if spans else None
            goes_on = last and last.source == stored.source and last.is_video and not last.failed
            if not (last and goes_on and (stored.frame is None or stored.frame > (last.last_frame or 0))):
                spans.append(last := _Span(stored.source, end))
            if stored.frame is None:
                last.failed = True
            else:
                last.last_frame, last.is_video = stored.frame, stored.time_s is not None
                last.results_end = stored.end
            end = stored.end
    return spans, end


def _without_last_errors(spans: list[_Span], end: int, unchanged: set[str]) -> tuple[int, bool]:
    """Take off the errors at the very end, to be tried again: they are what an unplugged disk leaves.

    Gives the new end, and whether the last input that remains is known to be whole.
    """
    is_followed = False
    while spans and spans[-1].last_frame is None:
        end, is_followed = spans.pop().start, True
    if spans and spans[-1].failed and spans[-1].source in unchanged:
        spans[-1].failed = False
        return spans[-1].results_end, False
    return end, is_followed or not spans or spans[-1].failed or not spans[-1].is_video


def _not_begun(inputs: Sequence[Input], spans: Sequence[_Span]) -> list[Input]:
    begun = Counter(span.source for span in spans)  # counted, since one file may be named twice
    left = []
    for entry in inputs:
        begun[entry.source] -= 1
        if begun[entry.source] < 0:
            left.append(entry)
    return left


def _other_inputs(spans: Sequence[_Span], meta: Meta, earlier: Meta | None, unfinished: _Span | None) -> list[str]:
    for span in spans:
        # A broken file may since have been mended or thrown away.
        if span.last_frame is None or (span.failed and (span.source in meta.inputs or not Path(span.source).exists())):
            continue
        if span.source not in meta.inputs:
            return [f"it has results for {span.source}, which is not among the inputs as they are typed now"]
        size = meta.inputs[span.source]
        if size is None and span is unfinished:
            return [f"{span.source} is unfinished, and cannot be found"]
        if earlier and size is not None and _has_changed(span.source, earlier, meta):
            return [f"{span.source} has changed since it was analysed"]
    return []


def _has_changed(source: str, earlier: Meta, meta: Meta) -> bool:
    if source in earlier.media and source in meta.media:
        return earlier.media[source].fingerprint != meta.media[source].fingerprint
    return earlier.inputs.get(source, meta.inputs[source]) != meta.inputs[source]


def _other_shape(holder: Path, expected: str, layout: Layout) -> list[str]:
    if (found := format_of(holder)) != expected:
        return [f"it holds {found}, not {expected}"]
    if found != "jsonl" and header_of(holder) != list(layout.columns):
        return ["its columns are not those of these settings"]
    return []


def _other_answers(holder: Path, spans: Sequence[_Span], inputs: Sequence[Input], pipeline: Pipeline) -> list[str]:
    """Analyse the start of the first few inputs again, until one has shown a person."""
    readable = {entry.source: entry for entry in inputs if entry.path.is_file()}
    for span in islice((s for s in spans if not s.failed and s.source in readable), _RECORDS_CHECKED):
        has_people = False
        with suppress(TornError), closing(pipeline.run([readable[span.source]])) as again:
            for stored, now in zip(islice(scan(holder, span.start), _RECORDS_CHECKED), again, strict=False):
                if stored.source != span.source or not isinstance(before := stored.load(), Result):
                    break
                if not _agree(before, now):
                    return [f"these settings give another result for frame {before.frame} of {span.source}"]
                has_people |= bool(before.people)
        if has_people:
            break
    return []


def _agree(before: Result, now: Record) -> bool:
    if not isinstance(now, Result) or _outline(before) != _outline(now):
        return False
    pairs = [(old.scores or {}, new.scores or {}) for old, new in zip(before.people, now.people, strict=True)]
    return all(abs(old[label] - new[label]) <= _SCORE_TOLERANCE for old, new in pairs for label in old)


def _outline(result: Result) -> object:
    people = [(set(one.modalities), set(one.scores or {}), one.explanation is None) for one in result.people]
    return result.frame, result.group is None, result.scene is None, people


def _break_in(holder: Path, span: _Span, replay_s: float) -> Break:
    recent: deque[Written] = deque()
    glimpses = Glimpses()
    last_seen_s: dict[int, float] = {}
    with suppress(TornError):
        for record in (stored.load() for stored in scan(holder, span.start)):
            if isinstance(record, Result) and record.time_s is not None:  # only errors can follow the span
                recent.append((record.time_s, record.frame, [(person.id, person.box) for person in record.people]))
                glimpses.note(recent[-1], [person.id for person in record.people if person.face_box])
                last_seen_s.update(dict.fromkeys((person.id for person in record.people), record.time_s))
                while recent[0][0] < record.time_s - 2 * replay_s:
                    recent.popleft()
    break_s, frame, _ = recent[-1]
    # Whoever left lately may come back, so the replay must have seen them in their place.
    since_s = min((seen_s for seen_s in last_seen_s.values() if seen_s >= break_s - replay_s), default=break_s)
    start_s = max(since_s - replay_s, 0)
    replayed = [*glimpses.of_those_gone(start_s, break_s), *(one for one in recent if one[0] >= start_s - 1e-3)]
    people = {index: written for _, index, written in replayed}
    return Break(frame, start_s, people, max(last_seen_s, default=0) + 1)
