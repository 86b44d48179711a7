"""The summary's names, spreads, rates, baselines and quality, against worked values."""

import pytest

from emocore import Failure
from emocore.analysis.summary import Summary
from emocore.errors import UsageError
from tests.analysis.films import RIGHT, film, person, spelt

PEOPLE = "file,name,id,role\np01,Ann,1 3,mother\np01,Ben,2,child\np01,Cy,9,\n"
PHASES = "phase,start,end\nRest,0,0.4\ntalk,0.4,0.8\n"


def held(row, **expected):
    return {name: row[name] for name in expected} == pytest.approx(expected)


def test_tracks_with_one_name_are_one_row(rows):
    ann, ben, cy, other = rows(spelt("hh  ", "ssss", "   a", " h  "), people=PEOPLE)
    assert held(ann, name="Ann", id=1, ids="1 3", tracks=2, role="mother", seen_s=0.3, share_happy=0.66667)
    assert held(ben, name="Ben", emotion="sad", read_share=1, concerns=None, split_tracks=1)
    assert held(cy, name="Cy", id=None, frames_seen=0, concerns="Cy: never in view", unread="not in view 100.0%")
    assert held(other, name=None, id=4, concerns=None)


def test_spread_and_peak_are_weighted_by_time(rows):
    (row,) = rows(film([[person(1, width=width)] for width in (0.2, 0.7, 0.7)], times=[0, 0.8, 0.9]))
    assert held(row, mouth_width=0.3, mouth_width_sd=0.2, mouth_width_peak=0.7, mouth_width_low=0.2)


def test_a_state_has_a_share_and_an_event_a_rate_over_the_time_that_tells(rows):
    frames = [[person(1, humming=0.9 * (at < 3), click=float(at in (1, 2, 3, 4, 7)))] for at in range(10)]
    results = film(frames + [[person(1)]] * 10)
    (row,) = rows(results)
    assert held(row, mouth_humming=0.27, mouth_humming_share=0.3, mouth_click_count=2, mouth_click_per_minute=120)
    assert [row["mouth_click_count"] for row in rows(results, intervals=PHASES)] == [1, 1]


def test_disturbed_time_is_left_out_and_so_is_time_that_cannot_be_told(rows):
    frames = [[person(1, "h", width=0.9, humming=1)], [person(1, "h", width=0.7)]]
    frames += [[person(1, "s", width=0.1, humming=0)]] * 2
    (row,) = rows(film(frames), "--undisturbed")
    assert held(row, mouth_width=0.1, mouth_width_peak=0.1, share_sad=1, score_happy=0, undisturbed_s=0.2)
    assert held(row, mouth_humming_share=0.33333, seen_s=0.4, read_share=1)
    with pytest.raises(UsageError, match="No frame tells mouth_humming"):
        rows(spelt("hh"), "--undisturbed")
    with pytest.raises(UsageError, match="declare no state"):
        Summary(film(frames), undisturbed=True)


def test_each_mean_changes_from_the_persons_own_baseline(rows, caplog):
    first = [[person(1, "s", width=0.2), person(2, box=RIGHT, width=0.5)]] * 4
    later = [[person(3, "h", width=0.6), person(2, box=RIGHT, width=0.4), person(4, width=1)]] * 4
    found = rows(film(first + later), "--baseline", "rest", people=PEOPLE, intervals=PHASES)
    changes = {(row["phase"], row["name"]): row["mouth_width_change"] for row in found}
    assert [changes["Rest", "Ann"], changes["talk", "Ann"], changes["talk", "Ben"]] == [0, 0.4, -0.1]
    assert held(found[4], name="Ann", score_happy_change=1, share_sad_change=-1, valence_change=None)
    assert changes["talk", None] is None and "2 people are not seen in an interval called rest" in caplog.text


def test_several_baselines_of_one_file_are_pooled_and_files_stay_apart(rows):
    results = film([[person(1, width=width)] for width in (0.1, 0.1, 0.9, 0.4)])
    results += film([[person(1, width=0.5)]] * 4, source="p02.mp4")
    table = "name,start,end\nrest,0,0.2\nask,0.2,0.3\nrest,0.3,0.4\n"
    asked = [row for row in rows(results, "--baseline", "rest", intervals=table) if row["name"] == "ask"]
    assert [row["mouth_width_change"] for row in asked] == [0.7, 0]


def test_a_persons_name_displaces_that_of_an_interval(rows):
    row = rows(spelt("hh"), people=PEOPLE, intervals="name,start,end\nrest,0,1\n")[0]
    assert held(row, name="Ann", interval_name="rest")


def test_a_freeze_counts_against_each_interval_that_it_reaches_into(rows):
    results = spelt("h" * 20, times=[at / 10 + 8 * (at >= 10) for at in range(20)])
    found = rows(results, intervals="start,end\n0,2\n2,6\n6,60\n")
    assert [(row["missing_s"], row["read_share"]) for row in found] == [(1, 0.5), (4, 0), (3, 0.25)]


def test_the_last_frame_ends_with_the_video():
    (row,) = Summary(spelt("hh", step_s=3), lengths_s={"study/p01.mp4": 4}).rows()
    assert row["seen_s"] == 4


def test_a_measure_keeps_a_column_that_a_figure_would_take():
    (row,) = Summary(film([[person(1, width=0.5, width_peak=7.0)]])).rows()
    assert held(row, mouth_width_peak=7, mouth_width_low=0.5)


def test_the_quality_table_puts_the_worst_first(rows, command):
    results = spelt("hhhh", source="good") + spelt("hhxx", source="half") + spelt("hxxx", source="bad")
    results.append(Failure(source="broken", error="it broke"))
    assert [(row["source"], row.get("read_share")) for row in rows(results, "--quality")] == [
        ("broken", None), ("bad", 0.25), ("half", 0.5), ("good", 1),
    ]  # fmt: skip
    text = command("summary", results, "--quality", "--format", "table")
    assert "id 1: read 25% of the time (face turned away)" in text and "3 of 4" in text and "good" not in text


@pytest.mark.parametrize(
    ("words", "tables", "message"),
    [
        (["--baseline", "rest"], {}, "Add --intervals"),
        (["--baseline", "rets"], {"intervals": PHASES}, "no interval called 'rets'.*Rest, talk"),
        (["--baseline", "rest"], {"intervals": "start,end\n0,1\n"}, "have no names"),
        (["--quality"], {"intervals": PHASES}, "--intervals has no part"),
        (["--max-lag", "2"], {}, "goes with --synchrony"),
        (["-o", "people.csv", "--overwrite"], {"people": PEOPLE}, "also an input"),
    ],
)
def test_wrong_usage_is_named(rows, words, tables, message):
    with pytest.raises(UsageError, match=message):
        rows(spelt("hh"), *words, **tables)
