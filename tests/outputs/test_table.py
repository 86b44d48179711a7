import pytest

from emocore import Failure, Person, Result
from emocore.labels import EMOTIONS
from emocore.media.inputs import Input
from emocore.outputs.table import Table, clock
from emocore.outputs.tidy import Layout

LAYOUT = Layout(EMOTIONS, {"face": EMOTIONS, "posture": EMOTIONS})


def frame(source, index, emotion, time_s=None):
    readings = {"face": {"emotion": emotion, "absent": None if emotion else "face too small"}}
    person = Person(id=1, box=(0, 0, 9, 9), emotion=emotion, scores={"happy": 0.9, "sad": 0.1}, modalities=readings)
    return Result(source=source, frame=index, time_s=time_s, width=9, height=9, people=[person] * (emotion != ""))


def shown(records, width=None):
    table = Table([Input.named(record.source) for record in records], LAYOUT, width)
    return table.head() + table.text(records) + table.tail()


def test_a_long_video_shows_only_its_changes():
    emotions = ["sad"] * 1000 + [""] * 1000 + ["sad"] * 500 + ["happy"] * 500
    lines = shown([frame("a.mp4", index, emotion, index / 25) for index, emotion in enumerate(emotions)]).splitlines()
    assert [line.split()[1] for line in lines[1:-1]] == ["0:00.00", "0:40.00", "1:20.00", "1:40.00"]
    assert "(nobody)" in lines[2] and "happy" in lines[4] and "3,000 frames" in lines[-1]


@pytest.mark.parametrize("width", [30, 50, 80, 200])
def test_it_fits_the_terminal_and_keeps_names_and_emotions(width):
    name = "holiday/at the seaside.jpg"
    text = shown(
        [frame(name, 0, "happy"), frame("b.mp4", 0, "sad", 0.0), Failure(source="c", error="c: " + "no " * 90)], width
    )
    assert max(map(len, text.splitlines())) <= width
    assert all(word in text for word in (name, "happy", "sad", "error"))


def test_a_missing_emotion_comes_with_its_reason():
    assert "face: face too small" in shown([frame("a.jpg", 0, None)])


def test_a_name_cannot_drive_the_terminal():
    assert "a\\x1b[2J.jpg" in shown([frame("a\x1b[2J.jpg", 0, "happy")])


@pytest.mark.parametrize(("time_s", "text"), [(59.999, "1:00.00"), (61.5, "1:01.50"), (3725, "1:02:05.00")])
def test_clock(time_s, text):
    assert clock(time_s) == text
