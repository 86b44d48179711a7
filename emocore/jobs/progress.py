"""The progress bar. It measures seconds of video, so that its estimate holds for files of any length."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from emocore.media.facts import duration_s
from emocore.media.inputs import Input

_PHOTO_S = 0.2  # a photo takes about as long to analyse as this much video
_BAR = "{percentage:3.0f}% |{bar}| {elapsed} spent, {remaining} left{postfix}"
_LIVE = "{elapsed}{postfix}"


class Progress:
    """Shows nothing."""

    def reach(self, source: str, time_s: float | None, records: int) -> None:
        """`records` more are done, the last at `time_s`; None for a photo or a failure."""

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Clear the bar while something else is printed."""
        yield


class Bar(Progress):
    def __init__(self, bar: Any, lengths_s: dict[str, float], reached_s: dict[str, float]) -> None:
        self._bar, self._lengths_s, self._reached_s = bar, lengths_s, reached_s
        self._records = 0

    def reach(self, source: str, time_s: float | None, records: int) -> None:
        length_s = self._lengths_s.get(source, 0.0)
        reached_s = length_s if time_s is None else min(time_s, length_s)
        step_s = max(reached_s - self._reached_s.get(source, 0), 0)
        self._reached_s[source] = self._reached_s.get(source, 0) + step_s
        self._records += records
        files = f"file {len(self._reached_s):,} of {len(self._lengths_s):,}, " if len(self._lengths_s) > 1 else ""
        self._bar.set_postfix_str(f"{files}{self._records:,} frames", refresh=False)
        self._bar.update(min(step_s, self._bar.total - self._bar.n) if self._bar.total else records)

    @contextmanager
    def aside(self) -> Iterator[None]:
        # Before its delay is over there is no bar to clear, and tqdm would leave one behind.
        is_drawn = self._bar.last_print_t >= self._bar.start_t + self._bar.delay
        with self._bar.external_write_mode() if is_drawn else nullcontext():
            yield


@contextmanager
def progress_of(inputs: Sequence[Input], shown: bool) -> Iterator[Progress]:
    if not shown or (len(inputs) == 1 and inputs[0].looks_like_photo):
        yield Progress()
        return
    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    lengths_s = {entry.source: duration_s(entry) or _PHOTO_S for entry in inputs}
    begun_s = {entry.source: entry.resumed.replay_from_s for entry in inputs if entry.resumed}
    endless = any(entry.address for entry in inputs)
    total = None if endless else sum(lengths_s.values()) - sum(begun_s.values())
    form = _LIVE if endless else _BAR
    with (
        tqdm(
            total=total, bar_format=form, delay=0.5, miniters=0, smoothing=0.02, dynamic_ncols=True, leave=False
        ) as bar,
        logging_redirect_tqdm([logging.getLogger("emocore")]),
    ):
        yield Bar(bar, lengths_s, begun_s)
