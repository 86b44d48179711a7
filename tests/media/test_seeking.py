import pytest

from emocore.media import seeking
from emocore.media.frames import read_frames
from emocore.media.inputs import Input
from tests.report.records import counting_video


@pytest.mark.parametrize(
    ("name", "how", "is_sought"),
    [
        ("a.mp4", {}, True),
        ("a.mp4", {"start_s": 3}, True),
        ("a.mkv", {"start_s": 3}, True),
        ("a.ts", {}, True),
        ("a.avi", {"codec": "mpeg4"}, True),
        ("a.avi", {}, False),
        ("a.mpg", {"codec": "mpeg2video"}, False),
        ("a.h264", {}, False),
        ("a.gif", {}, False),
    ],
)
def test_the_pictures_are_those_of_the_analysis(tmp_path, monkeypatch, name, how, is_sought):
    entry = Input.named(counting_video(tmp_path / name, frames=120, size=(64, 48), **how))
    wanted = {frame.time_s: frame.image for frame in read_frames(entry) if frame.index in (0, 3, 47, 48, 119)}
    if is_sought:
        monkeypatch.delattr(seeking, "read_frames")
    found = dict(seeking.pictures_at(entry, wanted))
    assert found.keys() == wanted.keys()
    assert all((found[time_s] == image).all() for time_s, image in wanted.items())


def test_a_joined_recording_is_not_sought_by_its_clock(tmp_path):
    parts = [counting_video(tmp_path / f"{shift}.ts", size=(64, 48), shift=shift).read_bytes() for shift in (0, 3)]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    entry = Input.named(tmp_path / "a.ts")
    wanted = {frame.time_s: frame.image for frame in read_frames(entry) if frame.index in (30, 70)}
    assert [(image == wanted[time_s]).all() for time_s, image in seeking.pictures_at(entry, wanted)] == [True] * 2
