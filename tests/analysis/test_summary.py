import io
import tracemalloc

import pandas as pd
import pytest
from click.testing import CliRunner

from emocore import Failure, Person, Result
from emocore.analysis.intervals import Intervals
from emocore.analysis.summary import Summary
from emocore.cli.results import summary
from emocore.errors import UsageError
from emocore.outputs.json_lines import JsonLines
from emocore.outputs.summaries import summary_table, write_summary


def person(number, emotion, happy=None, valence=None):
    scores = None if happy is None else {"happy": happy, "sad": 1 - happy}
    return Person(id=number, box=(0, 0, 9, 9), emotion=emotion, scores=scores, valence=valence)


def frame(index, time_s, *people, source="study/p01.mp4"):
    return Result(source=source, frame=index, time_s=time_s, width=9, height=9, people=people)


# The first frame lasts 3 s and the others 1 s each.
RECORDS = [
    frame(0, 0.0, person(1, "sad", 0.0, 2.0)),
    frame(1, 3.0, person(1, "happy", 1.0, 8.0), person(2, None)),
    frame(2, 4.0),
    frame(3, 5.0, person(1, None, 0.5), person(2, "happy", 0.75)),
    frame(0, 0.0, source="study/empty.mp4"),
    Failure(source="study/broken.mp4", error="study/broken.mp4: it broke."),
]


@pytest.fixture
def summarised(tmp_path):
    (tmp_path / "out.jsonl").write_text(JsonLines().text(RECORDS))

    def invoke(*words, intervals=None):
        if intervals:
            (tmp_path / "phases.csv").write_text(intervals)
            words = (*words, "--intervals", tmp_path / "phases.csv")
        return (
            CliRunner().invoke(summary, [str(tmp_path / "out.jsonl"), *map(str, words)], catch_exceptions=False).stdout
        )

    return invoke


def test_whole_videos_are_weighted_by_time_and_keep_their_gaps(summarised):
    table = pd.read_csv(io.StringIO(summarised("--format", "csv")))
    first, second, empty, broken = table.to_dict("records")
    expected = {"frames": 4, "frames_seen": 3, "seen_s": 5, "emotion": "sad", "score_happy": 0.3, "valence": 3.5}
    assert (expected | {"share_sad": 0.6, "share_happy": 0.2, "share_unclear": 0.2}).items() <= first.items()
    assert {"id": 2, "seen_s": 2, "read_s": 1, "share_happy": 1, "first_s": 3, "last_s": 5}.items() <= second.items()
    assert empty["frames"] == 1 and pd.isna(empty["id"]) and pd.isna(empty["score_happy"])
    assert "it broke" in broken["error"]


@pytest.mark.parametrize(
    "intervals",
    [
        "file,phase,start,end\np01.mp4,=rest,0,3\np01.mp4,talk,3,4.5\n",
        "Video;Phase;Start;End\np01;=rest;0:00;0:03\np01;talk;00:00:03;0:04,5\n",
        "source\tphase\tstart_s\tend_s\nstudy\\p01.mp4\t=rest\t0\t3\n\nstudy\\p01.mp4\ttalk\t3\t4,5\n",
    ],
)
def test_intervals_hold_their_start_and_not_their_end(summarised, tmp_path, intervals, caplog):
    summarised("-o", tmp_path / "summary.parquet", intervals=intervals)
    table = pd.read_parquet(tmp_path / "summary.parquet").dropna(subset="id")
    rows = table[["phase", "end_s", "id", "frames", "frames_seen"]].to_numpy().tolist()
    assert rows == [["=rest", 3, 1, 1, 1], ["=rest", 3, 2, 1, 0], ["talk", 4.5, 1, 2, 1], ["talk", 4.5, 2, 2, 1]]
    assert "study/empty.mp4" in caplog.text
    assert ",'=rest," in summarised("--format", "csv", intervals=intervals)


def intervals_of(folder, *bounds):
    (folder / "phases.csv").write_text("start,end\n" + "".join(f"{start},{end}\n" for start, end in bounds))
    return Intervals(folder / "phases.csv")


def film(times):
    return [frame(at, time_s, person(1, "happy", 1.0)) for at, time_s in enumerate(times)]


@pytest.mark.parametrize(
    ("times", "seen_s"),
    [
        ([at / 10 + 30 * (at >= 20) for at in range(80)], 8),
        ([0, 30, 30.1, 30.2], 0.4),
        ([0, 0.1, 30], 0.3),
        ([0, 0, 0, 0.1, 30], 0.3),
        ([0, 5, 10, 15], 20),
        ([0, 5, 10, 600, 605], 25),
        ([0, 0.1, 0.2, 1, 1.1], 1.2),
    ],
    ids=["frozen call", "gap first", "gap last", "equal times", "low rate", "low rate and gap", "short stall"],
)
def test_a_gap_in_the_timestamps_is_not_observed(times, seen_s):
    (row,) = Summary(film(times)).rows()
    assert (row["seen_s"], row["read_s"], row["frames_seen"]) == (seen_s, seen_s, len(times))


def test_a_frozen_frame_outweighs_nothing_and_no_frame_outlasts_its_interval(tmp_path):
    records = film(at / 10 + 30 * (at >= 20) for at in range(80))
    records[19].people = [person(1, "sad", 0.0)]
    rows = list(Summary(records, intervals_of(tmp_path, (0, 5), (5, 30), (30, 40), (1, 1.25))).rows())
    assert [row["seen_s"] for row in rows] == [2, 0, 6, 0.25]
    assert (rows[0]["emotion"], rows[0]["score_happy"], rows[1].get("emotion")) == ("happy", 0.95, None)


@pytest.mark.parametrize("form", ["jsonl", "csv", "table"])
def test_memory_does_not_grow_with_people_times_intervals(tmp_path, form, monkeypatch):
    monkeypatch.setattr("emocore.outputs.summaries._ROWS_AT_ONCE", 50)
    records = [frame(at, at / 2, person(at + 1, "happy", 1.0)) for at in range(80)]
    intervals = intervals_of(tmp_path, *((at, at + 1) for at in range(40)))
    with (tmp_path / "out").open("wb") as target:
        tracemalloc.start()
        made = Summary(records, intervals)
        if form == "table":
            target.writelines(line.encode() for line in summary_table(made, None))
        else:
            write_summary(made, form, target)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    lines = [line for line in (tmp_path / "out").read_text().splitlines() if "check:" not in line]
    assert len(lines) == 3200 + {"jsonl": 0, "csv": 1, "table": 2}[form]
    assert peak < 200 * 3200  # a row that is held takes over 400 bytes


def test_the_table_is_short(summarised):
    text = summarised("--format", "table", intervals="id,start,end\nA,0,9\n")
    assert "sad 60%" in text and "it broke" in text and "interval_id" in text and "score_happy" not in text


@pytest.mark.parametrize(
    ("intervals", "message"),
    [
        ("from,to\n0,1\n", "columns start, end"),
        ("start,end\n", "no intervals"),
        ("start,end\n5,1\n", "line 2: end must come after start"),
        ("start,end\n0,1:75\n", "line 2: end should be seconds"),
        ("file,start,end\np01,0,1\n,1,2\n", "line 3: the file is missing"),
        ("file,start,end\np1.mp4,0,1\n", "names no analysed file"),
    ],
)
def test_bad_intervals_are_named_and_cost_no_output(summarised, tmp_path, intervals, message):
    (tmp_path / "old.csv").write_text("precious")
    with pytest.raises(UsageError, match=message):
        summarised("-o", tmp_path / "old.csv", "--overwrite", intervals=intervals)
    assert (tmp_path / "old.csv").read_text() == "precious"


def test_it_never_replaces_its_input(summarised, tmp_path):
    with pytest.raises(UsageError, match="also an input"):
        summarised("-o", tmp_path / "out.jsonl", "--overwrite")
