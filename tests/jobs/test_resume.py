import os
import shutil
import signal
from itertools import islice

import av
import pytest

from emocore.errors import InputError, UsageError
from emocore.media.frames import read_frames
from emocore.outputs.reading import read_records
from emocore.pipeline.session import Session


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def keep_lines(path, count):
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:count]))


def frames_in(video):
    with av.open(str(video)) as container:
        return len(list(container.decode()))


@pytest.fixture
def analysed(monkeypatch):
    """The frames that go through the models."""
    frames, perceive = [], Session.perceive
    monkeypatch.setattr(Session, "perceive", lambda self, batch: frames.extend(batch) or perceive(self, batch))
    return frames


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_file_cut_anywhere_resumes_to_the_same_bytes(run, media, tmp_path, name):
    output = tmp_path / name
    run(media, "-o", output)
    whole = output.read_bytes()
    ends = [at + 1 for at, byte in enumerate(whole) if byte == ord("\n")]
    for cut in (0, 5, ends[0], ends[3] - 1, ends[3], ends[4] + 40, ends[-6], ends[-5], ends[-2], len(whole) - 1):
        output.write_bytes(whole[:cut])
        assert run(media, "-o", output, "--resume").exit_code == 1  # the broken photo, whichever run met it
        assert output.read_bytes() == whole, cut


@pytest.mark.parametrize(
    ("name", "stop", "status"),
    [("out.parquet", signal.SIGKILL, -9), ("out.parquet", signal.SIGINT, 130), ("out.csv", signal.SIGTERM, 143)],
)
def test_a_stopped_run_resumes(run, start, long_clip, long_clip_lines, tmp_path, wait_for_lines, name, stop, status):
    output = tmp_path / name
    process = start(long_clip, "-o", output)
    wait_for_lines(process, tmp_path / name.replace(".parquet", ".parquet.journal"), 10)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1] and process.returncode == status
    assert 9 <= len(list(read_records(output))) < 200
    with pytest.raises(UsageError, match="exists"):
        run(long_clip, "-o", output)
    assert run(long_clip, "-o", output, "--resume").exit_code == 0
    assert [record.model_dump_json() for record in read_records(output)] == long_clip_lines.decode().splitlines()
    assert contents(tmp_path).keys() == {name, f"{name}.meta.json"}


def test_ids_cross_a_late_break_and_go_to_nobody_else(run, room, write_video, tmp_path, monkeypatch, analysed):
    seats = [(0,)] * 3 + [()] * 12 + [(2,)] * 5 + [(1, 2)] * 20 + [(0, 1, 2)] * 3
    clip, output = write_video(tmp_path / "clip.mp4", [room(*taken) for taken in seats], rate=5), tmp_path / "out.jsonl"
    run(clip, "-o", output)
    keep_lines(output, 36)
    monkeypatch.setattr("emocore.jobs.resuming.REPLAY_S", 1.0)
    analysed.clear()
    run(clip, "-o", output, "--resume")
    records = list(read_records(output))
    assert [record.frame for record in records] == list(range(len(seats)))
    assert [frame.index for frame in analysed[:11]] == [*range(10), 15]  # a glimpse of who left early
    seat_by_id = {(person.id, int(person.box[0] // 96)) for record in records for person in record.people}
    assert seat_by_id == {(1, 0), (2, 2), (3, 1)}


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_new_files_are_added_and_finished_ones_left(run, media, tmp_path, monkeypatch, analysed, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(media / "d.mp4", "=old.mp4")
    shutil.copy(media / "c.png", "@new.png")
    run("=old.mp4", "-o", name)
    before = contents(tmp_path)
    analysed.clear()
    run("=old.mp4", "-o", name, "--resume")
    assert contents(tmp_path) == before
    run("@new.png", "=old.mp4", "-o", name, "--resume")
    assert [frame.source for frame in analysed] == ["@new.png"]
    assert [record.source for record in read_records(name)] == ["=old.mp4"] * 4 + ["@new.png"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a.mp4", "--fps", "5"], "fps was unset and is now 5"),
        (["a.mp4", "--smoothing", "0"], "smoothing_s was 0.25"),
        (["a.mp4", "--set", "people.lost_s=77"], "people.lost_s was .* now 77"),
        (["a.mp4", "--format", "csv"], "format was jsonl"),
        (["a.mp4", "--boxes", "boxes.csv"], "boxes was unset"),
        (["./a.mp4"], "not among the inputs"),
    ],
)
def test_other_settings_are_refused(run, media, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    shutil.copy(media / "d.mp4", "a.mp4")
    (tmp_path / "boxes.csv").write_text("file,x1,y1,x2,y2\na.mp4,0,0,200,100\n")
    run("a.mp4", "-o", "out.jsonl")
    os.truncate("out.jsonl", os.path.getsize("out.jsonl") - 20)  # noqa: PTH202
    before = contents(tmp_path)
    with pytest.raises(UsageError, match=message):
        run(*words, "-o", "out.jsonl", "--resume")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet"])
def test_what_failed_while_a_disk_was_away_is_tried_again(run, media, tmp_path, monkeypatch, name):
    def unplugged(entry, fps):
        yield from islice(read_frames(entry, fps), 2 * (entry.path.name == "d.mp4"))
        raise InputError(entry.source, "it cannot be read.")

    inputs = [media / "d.mp4", media / "c.png"]
    with monkeypatch.context() as away:
        away.setattr("emocore.pipeline.batching.read_frames", unplugged)
        assert run(*inputs, "-o", tmp_path / name).exit_code == 1
    assert run(*inputs, "-o", tmp_path / name, "--resume").exit_code == 0
    assert [record.model_dump_json() for record in read_records(tmp_path / name)] == run(*inputs).stdout.splitlines()


def test_mending_or_removing_a_broken_video_does_not_bar_the_rest(run, room, write_video, media, tmp_path):
    (folder := tmp_path / "in").mkdir()
    whole = write_video(folder / "a.mkv", [room(number % 3) for number in range(12)], rate=5).read_bytes()
    (folder / "a.mkv").write_bytes(whole[: len(whole) // 2])
    run(folder, "-o", tmp_path / "out.csv")
    for name, change in [("b.png", lambda path: path.write_bytes(whole)), ("c.png", os.unlink)]:
        change(folder / "a.mkv")
        shutil.copy(media / "c.png", folder / name)
        assert run(folder, "-o", tmp_path / "out.csv", "--resume").exit_code == 1
    *_, last_good, error, second, third = read_records(tmp_path / "out.csv")
    assert last_good.source == error.source and "breaks off" in error.error
    assert (second.source, third.source) == (str(folder / "b.png"), str(folder / "c.png"))


def test_other_weights_or_another_video_are_refused(run, media, tmp_path, face_pipeline):
    clip, output, meta = tmp_path / "a.mp4", tmp_path / "out.csv", tmp_path / "out.csv.meta.json"
    run(shutil.copy(media / "d.mp4", clip), "-o", output)
    shutil.copy(media / "a.mp4", clip)
    with pytest.raises(UsageError, match="has changed"):
        run(clip, "-o", output, "--resume")
    meta.write_text(meta.read_text().replace(face_pipeline.resources.digests["face"], "0" * 64))
    with pytest.raises(UsageError, match="weights of face"):
        run(clip, "-o", output, "--resume")


def test_without_its_meta_file_the_records_are_checked_instead(run, media, tmp_path, caplog):
    output = tmp_path / "out.jsonl"
    run(media, "-o", output)
    whole = output.read_bytes()
    keep_lines(output, 5)
    (tmp_path / "out.jsonl.meta.json").unlink()
    with pytest.raises(UsageError, match="another result for frame 1"):
        run(media, "-o", output, "--resume", "--fps", 5)
    run(media, "-o", output, "--resume")
    assert output.read_bytes() == whole and "is missing" in caplog.text


def test_a_resumed_video_is_drawn_whole(run, media, tmp_path, monkeypatch):
    output = tmp_path / "out.jsonl"
    run(media / "a.mp4", "-o", output)
    whole = output.read_bytes()
    keep_lines(output, 10)
    monkeypatch.setattr("emocore.jobs.resuming.REPLAY_S", 0.2)
    run(media / "a.mp4", "-o", output, "--resume", "--annotate", tmp_path / "drawn")
    assert frames_in(tmp_path / "drawn" / "a.mp4") == 12 and output.read_bytes() == whole


def test_a_killed_run_ends_with_the_drawings_of_an_unbroken_one(run, start, media, long_clip, tmp_path, wait_for_lines):
    (tmp_path / "ben").mkdir()
    inputs = [shutil.copy(media / "d.mp4", tmp_path / "long.mp4"), shutil.copy(long_clip, tmp_path / "ben")]
    (drawn := tmp_path / "out" / "drawn").mkdir(parents=True)
    (drawn / "ben_long.mp4").write_text("precious")
    words = [*inputs, "--fps", 5, "-o", tmp_path / "out" / "a.jsonl", "--annotate", drawn, "--resume"]
    process = start(*words)
    wait_for_lines(process, tmp_path / "out" / "a.jsonl", 5)
    process.kill()
    process.wait()
    assert 0 < frames_in(drawn / "ben_long-2.mp4") < 100
    assert run(*words).exit_code == 0
    assert contents(drawn).keys() == {"long.mp4", "ben_long.mp4", "ben_long-2.mp4"}
    assert (frames_in(drawn / "long.mp4"), frames_in(drawn / "ben_long-2.mp4")) == (2, 100)
    assert (drawn / "ben_long.mp4").read_text() == "precious"
    assert contents(tmp_path / "out").keys() == {"a.jsonl", "a.jsonl.meta.json"}


@pytest.mark.parametrize("kept", [0, 2, 5, 7, 10])
def test_drawings_that_ran_ahead_of_the_records_are_not_doubled(run, media, tmp_path, kept):
    inputs = [media / "d.mp4", media / "c.png", media / "d.mp4", media / "b.jpg"]
    words = [*inputs, "-o", tmp_path / "a.jsonl", "--annotate", tmp_path / "drawn"]
    run(*words)
    unbroken = contents(tmp_path / "drawn")
    keep_lines(tmp_path / "a.jsonl", kept)
    run(*words, "--resume")
    assert contents(tmp_path / "drawn") == unbroken and len(unbroken) == 3


def test_only_a_resumed_run_deletes_drawings_and_only_in_their_own_folder(run, media, tmp_path):
    words = [media / "d.mp4", media / "b.jpg", "-o", tmp_path / "a.jsonl", "--annotate"]
    run(*words, tmp_path / "drawn")
    run(*words, tmp_path / "drawn", "--overwrite")
    shutil.copytree(tmp_path / "drawn", tmp_path / "other")
    for folder in ("other", "drawn"):
        keep_lines(tmp_path / "a.jsonl", 2)
        run(*words, tmp_path / folder, "--resume")
    assert contents(tmp_path / "drawn").keys() == {"d.mp4", "d-2.mp4"}
    assert contents(tmp_path / "other").keys() == {"d.mp4", "d-2.mp4", "d-3.mp4"}
