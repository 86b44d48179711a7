import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emocore.analysis.summary import Summary
from emocore.report import moments, timeline, view
from emocore.report.moments import json_text
from emocore.report.view import View
from tests.report.records import frame, person, story


def viewed(records):
    gathered = View()
    for record in records:
        gathered.add(record)
    return json.loads(json_text(gathered.finish()))


def listed(video, tier):
    return video["episodes"][tier]["listed"]


def test_gaps_and_anomalies_become_episodes():
    (video,) = viewed(story())["videos"]
    gaps = [(gap["who"], gap["what"], round(gap["start_s"], 6), round(gap["end_s"], 6)) for gap in listed(video, "gap")]
    assert gaps == [(1, "face turned away", 3, 4), (1, "not in view", 4, 6)]
    (anomaly,) = listed(video, "anomaly")
    assert (anomaly["start_s"], anomaly["end_s"], anomaly["score"]) == pytest.approx((8, 8.5, 0.9))
    assert json.loads(anomaly["frame"])["frame"] == 82


def test_a_gap_is_never_drawn_as_an_emotion():
    lane = next(lane for lane in viewed(story())["videos"][0]["lanes"] if lane["name"] == 1)
    rows = {row[0]: row[1:] for row in lane["rows"]}
    assert rows[0] == [100, 0, 8, 5, 90, 10]
    assert rows[35] == [100, 0, None, None, 0, 0]
    assert 50 not in rows


def test_a_gap_in_the_timestamps_is_drawn_and_listed_as_one():
    (video,) = viewed(frame(at + 300 * (at >= 20), [person()]) for at in range(40))["videos"]
    lane = next(lane for lane in video["lanes"] if lane["name"] == 1)
    assert (lane["seen_s"], [row[1] for row in lane["rows"][18:21]]) == (pytest.approx(4), [100, 0, 100])
    (gap,) = listed(video, "gap")
    assert (gap["what"], gap["start_s"], gap["end_s"]) == ("the video has no frames", pytest.approx(2), 32)


def test_the_timeline_and_the_summary_name_the_same_emotion():
    records = [frame(at, [person(1, "sad" if at < 35 else "happy")]) for at in range(69)]
    for record in records[:35]:
        record.people[0].scores = {"happy": 0.45, "sad": 0.55}
    (row,), (_, lane) = Summary(records).rows(), viewed(records)["videos"][0]["lanes"]
    assert (max(lane["named_s"], key=lambda pair: pair[1])[0], lane["seen_s"]) == (
        row["emotion"],
        pytest.approx(row["seen_s"]),
    )
    assert row["emotion"] == "sad"


def test_the_same_file_twice_makes_two_videos():
    assert [video["frames"] for video in viewed([*story(), *story()])["videos"]] == [100, 100]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from(["happy", "sad", None, "gone", "flagged"]), min_size=2, max_size=70))
def test_merging_bins_loses_no_time_and_no_flag(moods):
    cast = {"gone": [], "flagged": [person(conflict=0.5)]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timeline, "MOST_BINS", 4)
        (video,) = viewed(frame(at, cast.get(mood, [person(1, mood)])) for at, mood in enumerate(moods))["videos"]
    lanes = [lane for lane in video["lanes"] if lane["name"] == 1]
    assert len(video["edges"]) <= 5
    assert video["edges"][-1] == pytest.approx(len(moods) / 10)
    assert sum(lane["seen_s"] for lane in lanes) == pytest.approx((len(moods) - moods.count("gone")) / 10)
    assert any(row[2] for lane in lanes for row in lane["rows"]) == ("flagged" in moods)


def test_an_hour_of_video_makes_a_small_view_that_keeps_its_worst_moment():
    usual, unread, flagged = [person(1), person(2)], [person(1, None), person(2)], [person(1, conflict=0.5), person(2)]
    cast = [unread if at % 7 == 0 else flagged if at % 7 == 3 else usual for at in range(7200)]
    cast[3000] = [person(1, conflict=0.99), person(2)]
    shown = viewed(frame(at, people, rate=2) for at, people in enumerate(cast))
    (video,) = shown["videos"]
    assert len(json.dumps(shown)) < 2.5e6
    assert (video["episodes"]["gap"]["count"], len(listed(video, "gap"))) == (1029, 50)
    assert max(episode["score"] for episode in listed(video, "anomaly")) == 0.99


def test_many_videos_share_one_budget(monkeypatch):
    monkeypatch.setattr(view, "_MOMENT_CHARACTERS", 50_000)
    videos = viewed(record for _ in range(5) for record in story())["videos"]
    assert sum(len(text) for video in videos for _, text in video["moments"][3:]) <= 50_000
    assert all(len(video["edges"]) == 101 and len(video["moments"]) > 3 for video in videos)


@pytest.mark.parametrize("after", [1, 9, 45, 83])
def test_a_view_so_far_is_that_of_a_shorter_video_and_changes_nothing(monkeypatch, after):
    monkeypatch.setattr(timeline, "MOST_BINS", 4)
    gathered, records = View(), list(story())
    for at, record in enumerate(records):
        if at == after:
            assert json.loads(json_text(gathered.so_far())) == viewed(records[:after])
        gathered.add(record)
    assert json.loads(json_text(gathered.finish())) == viewed(records)


def test_thinned_sketches_keep_what_then_lasts(monkeypatch):
    monkeypatch.setattr(moments, "_MOST_SKETCHED_CHARACTERS", 2000)
    sketches = moments.Sketches()
    for at in range(2000):
        sketches.add(at / 10, [] if 501 <= at < 1500 else [person(1, "sad" if at % 2 else "happy")])
    assert sum(len(text) for _, text in sketches.timed) <= 2000
    assert [text for time_s, text in sketches.timed if time_s <= 100][-1] == "[]"
