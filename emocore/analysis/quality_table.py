"""The quality figures as cells: in the summary's rows, and in a table with a row for each video."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from emocore.analysis.people import People
from emocore.analysis.quality import PersonQuality, Quality, VideoQuality
from emocore.analysis.recordings import recordings
from emocore.core.measures import Measure
from emocore.errors import UsageError
from emocore.results.record import Cells, Record

VIDEO_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("duration_s", "missing_s", "damaged_s"), float),
    **dict.fromkeys(("cuts", "split_tracks"), int),
    "concerns": str,
}


def video_cells(video: VideoQuality, concerns: Sequence[str]) -> Cells:
    times = {"duration_s": video.duration_s, "missing_s": video.missing_s, "damaged_s": video.damaged_s}
    cells: Cells = {name: round(float(seconds), 3) for name, seconds in times.items()}
    cells["cuts"] = None if video.cuts_s is None else len(video.cuts_s)
    return cells | {"split_tracks": video.split_tracks, "concerns": "; ".join(concerns) or None}


def person_columns(modalities: Iterable[str], measures: Mapping[str, Measure]) -> dict[str, type]:
    columns: dict[str, type] = {"ids": str, "tracks": int, "seen_share": float, "read_share": float, "unread": str}
    for name in modalities:
        columns |= {f"{name}_read_share": float, f"{name}_absent": str}
    bounded = [column for column, one in measures.items() if one.reliable]
    return columns | {"face_px": float} | {f"{column}_unreliable_share": float for column in bounded}


def person_cells(person: PersonQuality) -> Cells:
    shares = {"seen": person.share_seen, "read": person.share_read}
    shares |= {f"{name}_read": share for name, share in person.modalities.items()}
    shares |= {f"{column}_unreliable": share for column, share in person.unreliable.items()}
    return {
        "ids": " ".join(map(str, person.ids)) or None,
        "tracks": len(person.ids),
        "unread": "; ".join(f"{why} {share:.1%}" for why, share in person.unread.items()) or None,
        "face_px": person.face_px and round(person.face_px, 1),
        **{f"{name}_share": round(share, 5) for name, share in shares.items()},
        **{f"{name}_absent": why for name, why in person.absent.items()},
    }


class QualityTable:
    """Failed inputs come first, then those with concerns, each by how little of someone was read."""

    columns: dict[str, type] = {"source": str, "people": int, "read_share": float, "face_px": float}
    columns |= VIDEO_COLUMNS | {"error": str}

    def __init__(
        self,
        records: Iterable[Record],
        measures: Mapping[str, Measure] = {},
        *,
        people: People | None = None,
        lengths_s: Mapping[str, float | None] = {},
    ) -> None:
        self._rows: list[Cells] = []
        for recording in recordings(records, lengths_s):
            quality = Quality(measures, people.names_of(recording.source) if people else ())
            for span in recording.spans():
                quality.add(span)
            cells = _overview(quality.finish()) if recording.is_video else {}
            if cells or recording.error:
                self._rows.append({"source": recording.source, **cells, "error": recording.error})
        if not self._rows:
            raise UsageError("The quality report is about videos, and these results hold none.")
        self._rows.sort(key=lambda row: (not row["error"], not row.get("concerns"), row.get("read_share", 0)))

    def rows(self) -> Iterator[Cells]:
        return iter(self._rows)


def _overview(video: VideoQuality) -> Cells:
    face_px = video.face_px and round(video.face_px, 1)
    cells = {"people": video.most_at_once, "read_share": round(video.share_read, 5), "face_px": face_px}
    return cells | video_cells(video, video.all_concerns)
