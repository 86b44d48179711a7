"""What the upload page is sent between the records: the view of all that has been analysed so far."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from emocore.core.measures import Measure
from emocore.media.facts import Media
from emocore.media.inputs import Input
from emocore.report.moments import json_text
from emocore.report.pictures import Pictures
from emocore.report.view import View
from emocore.results.record import Record, Result

_SENT_ONCE = ("moments", "glimpses", "sketches", "stills")
# An update is due once the last has been paid for: it may take a tenth of the time, and a megabyte a second.
_SHARE_OF_TIME, _CHARACTERS_PER_S = 0.1, 1e6


class Updates:
    def __init__(self, entry: Input, declared: Mapping[str, Measure]) -> None:
        self._view, self._pictures = View(declared, {entry.source: Media.of(entry)}), Pictures(lambda _: entry)
        self._sent: set[tuple[str, float]] = set()
        self._due_s = 0.0

    def after(self, records: Sequence[Record]) -> str:
        """A line, if one is due."""
        for record in records:
            self._view.add(record)
        began_s, last = time.monotonic(), records[-1]
        if began_s < self._due_s or not (isinstance(last, Result) and last.time_s is not None):
            return ""
        line = self._line(self._view.so_far(self._pictures), is_final=False)
        self._due_s = began_s + max((time.monotonic() - began_s) / _SHARE_OF_TIME, len(line) / _CHARACTERS_PER_S)
        return line

    def last(self) -> str:
        return self._line(self._view.finish(self._pictures), is_final=True)

    def _line(self, view: dict[str, Any], is_final: bool) -> str:
        """A frame that the page already has is named by its time alone."""
        for video in view["videos"]:
            for key in _SENT_ONCE:
                video[key] = [(time_s, None if (key, time_s) in self._sent else text) for time_s, text in video[key]]
                self._sent.update((key, time_s) for time_s, _ in video[key])
        return json_text({"view": view, "is_final": is_final}) + "\n"
