"""Average emotion: in a frame, over a window, and across the recordings of a place."""

import json
from datetime import UTC, datetime, timedelta, timezone

import pytest
from click.testing import CliRunner

from emocore import Failure, Person, Result
from emocore.errors import UsageError
from emocore.labels import EMOTIONS
from emocore.plugin import Analysis, Batch
from emocore_plugins.group.average import Average, AverageOptions
from emocore_plugins.group.command import cli
from emocore_plugins.group.place import Recording, average_of_place


def frame(time_s, emotions, source="clip.mp4", labels=EMOTIONS):
    scores = dict.fromkeys(labels, 1 / len(labels))
    people = [Person(id=id, box=(0, 0, 9, 9), emotion=emotion, scores=scores) for id, emotion in emotions.items()]
    return Result(source=source, frame=0, time_s=time_s, width=9, height=9, people=people)


def averaged(results, shots=None, labels=EMOTIONS):
    explainer = Average(AverageOptions(window_s=2), None)
    memory = explainer.new_memory()
    for result, shot in zip(results, shots or [0] * len(results), strict=True):
        explainer.explain(Analysis(Batch([], cues={"shot": [shot]}), [], [], [result], {}, None, labels), memory)
    return [person.others for person in results[-1].people]


def shown(shares):
    return {emotion: share for emotion, share in shares.shares.items() if share}


def test_shares_leave_out_the_subject_and_people_without_an_emotion():
    others = averaged([frame(None, {1: "happy", 2: "happy", 3: "sad", 4: None})])
    assert (shown(others[0].frame), others[0].frame.emotion) == ({"happy": 0.5, "sad": 0.5}, None)
    assert (shown(others[2].frame), others[2].frame.people, others[2].frame.emotion) == ({"happy": 1}, 2, "happy")
    assert (others[3].frame.people, others[3].window) == (3, None)


def test_someone_alone_has_no_others():
    assert averaged([frame(0, {1: "happy"}), frame(1, {1: "sad"})]) == [None]


def test_window_gives_a_track_one_vote_however_long_it_was_seen():
    early = [frame(step / 10, {1: "fear", 2: "sad" if step else "angry"}) for step in range(9)]
    (others,) = averaged([*early, frame(1, {3: "happy"}), frame(1.1, {1: "fear"})])
    assert others.frame is None
    assert shown(others.window) == {"sad": 0.5, "happy": 0.5}


@pytest.mark.parametrize(("later_s", "shot", "remembered"), [(1.9, 0, True), (2.1, 0, False), (0.1, 1, False)])
def test_window_forgets_with_time_and_at_a_cut(later_s, shot, remembered):
    (others,) = averaged([frame(0, {2: "sad"}), frame(later_s, {1: "happy"})], [0, shot])
    assert (others is not None) == remembered


def test_own_labels_are_counted_as_they_are():
    others = averaged([frame(None, {1: "calm", 2: "lively"})], labels=("calm", "lively"))
    assert others[0].frame.shares == {"calm": 0, "lively": 1}


def test_recordings_meet_on_one_clock_across_time_zones():
    noon = datetime(2026, 5, 1, 12, tzinfo=UTC)
    door = Recording("door", noon, [frame(0, {1: "sad"}), frame(70, {1: "happy"}), frame(200, {})])
    hall_start = (noon + timedelta(seconds=60)).astimezone(timezone(timedelta(hours=2)))
    hall = Recording("hall", hall_start, [frame(5, {1: "angry"}), frame(6, {1: "angry"})])
    first, second, last = average_of_place([hall, door])
    assert (first.start, first.recordings, shown(first.average)) == (noon, ["door"], {"sad": 1})
    assert shown(second.average) == {"happy": 0.5, "angry": 0.5}
    assert {one.recording: one.others.emotion for one in second.people} == {"door": "angry", "hall": "happy"}
    assert (last.start, last.average) == (noon + timedelta(minutes=3), None)


def test_each_photo_has_its_own_people_and_a_failure_is_reported(caplog):
    photos = [frame(None, {1: "sad"}, "a.jpg"), Failure(source="b.jpg", error="torn"), frame(None, {1: "sad"}, "c.jpg")]
    assert average_of_place([Recording("photos", 0, photos)])[0].average.people == 2
    assert "torn" in caplog.text


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (Recording("b", datetime(2026, 5, 1), []), "cannot be compared"),
        (Recording("b", float("nan"), []), "datetime or seconds"),
        (Recording("a", 5, []), "given twice"),
        (Recording("b", 0, [frame(0, {}, "x.mp4"), frame(0, {}, "y.mp4")]), "file of its own"),
        (Recording("b", 0, [frame(0, {1: "calm"}, labels=("calm", "lively"))]), "one model"),
    ],
)
def test_what_cannot_be_averaged_is_refused(other, message):
    with pytest.raises(UsageError, match=message):
        average_of_place([Recording("a", 0, [frame(0, {1: "sad"})]), other])


def test_command(tmp_path):
    arguments = ["average", "--every", "10"]
    for name, start, emotion in [("door", "2026-05-01 18:00", "happy"), ("hall", "2026-05-01T18:00:05", "sad")]:
        (tmp_path / name).write_text(frame(1, {1: emotion}).model_dump_json() + "\n")
        arguments += ["--from", str(tmp_path / name), start]
    interval = json.loads(CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout)
    assert (interval["end"], interval["average"]["shares"]["sad"]) == ("2026-05-01T18:00:10", 0.5)
    assert "not a start" in str(CliRunner().invoke(cli, [*arguments[:-1], "01/05/2026"]).exception)
