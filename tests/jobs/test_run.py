import fcntl
import io
import json
import os
import pty
import shutil
import struct
import subprocess
import sys
import termios
from contextlib import suppress

import av
import pandas as pd
import pytest

from emocore.errors import EmocoreError, ModelError, UsageError
from emocore.outputs.reading import read_records
from emocore.pipeline.pipeline import Pipeline


def test_with_no_input_it_reads_the_sample_without_heavy_imports():
    command = [sys.executable, "-X", "importtime", "-m", "emocore", "run", "--modalities", "face", "--device", "cpu"]
    outcome = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(outcome.stdout)["people"][0]["emotion"] == "happy"
    assert "sample photo" in outcome.stderr
    imported = {line.split("|")[-1].strip() for line in outcome.stderr.splitlines()}
    assert "onnxruntime" in imported and not imported & {"pandas", "pyarrow", "av", "torch", "tqdm", "ray", "filelock"}


def test_a_bad_input_stops_no_other_and_every_format_agrees(run, media, tmp_path, caplog):
    piped = run(media)
    expected = [json.loads(line) for line in piped.stdout.splitlines()]
    assert piped.exit_code == 1 and len(expected) == 12 + 1 + 1 + 4
    assert expected[12]["error"] in caplog.messages
    for name in ("out.jsonl", "out.CSV", "out.parquet"):
        assert run(media, "-o", tmp_path / name).stdout == ""
        assert [record.model_dump(mode="json") for record in read_records(tmp_path / name)] == expected
    assert len(list(tmp_path.iterdir())) == 6  # each with its meta file, and no lock or journal
    assert run(media, "--format", "csv").stdout_bytes == (tmp_path / "out.CSV").read_bytes()
    from_pipe = pd.read_parquet(io.BytesIO(run(media, "--format", "parquet").stdout_bytes))
    assert from_pipe.equals(pd.read_parquet(tmp_path / "out.parquet"))


def test_the_meta_file_says_what_made_the_result(run, media, tmp_path, face_pipeline):
    run(media / "c.png", "-o", tmp_path / "out.csv", "--fps", 2, "--set", "people.lost_s=77")
    meta = json.loads((tmp_path / "out.csv.meta.json").read_text())
    assert meta["models"] == face_pipeline.resources.digests
    assert (meta["settings"]["fps"], meta["options"]["people"]["lost_s"]) == (2, 77)
    assert {"emocore", "onnxruntime"} <= meta["versions"].keys()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "exists. Add --resume"),
        (["--overwrite", "--modalities", "fcae"], "Did you mean 'face'"),
        (["--overwrite", "--fps", "0"], "fps"),
        (["--overwrite", "--boxes", "missing.csv"], "missing.csv"),
        (["--overwrite", "--resume"], "either"),
        (["--overwrite", "--blur-faces"], "--annotate"),
        (["--overwrite", "out.csv"], "also an input"),
        (["--overwrite", "--workers", "2", "camera:99"], "for files"),
        (["--resume"], "not a result"),
        (["--resume", "--format", "table"], "table"),
        (["-o", "out.xlsx"], "names no format"),
        (["-o", "nowhere/out.csv"], "no folder"),
    ],
)
def test_wrong_usage_leaves_an_output_alone(run, media, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out.csv").write_text("precious")
    with pytest.raises(UsageError, match=message):
        run(media, "-o", "out.csv", *words)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.csv": "precious"}


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet"])
def test_a_failed_download_leaves_an_output_alone(run, media, tmp_path, monkeypatch, name):
    def refuse(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr("emocore.models.store.download", refuse)
    (tmp_path / name).write_text("precious")
    with pytest.raises(ModelError, match="no network"):  # the first record, a failure, needs no model
        run(media / "b.jpg", media / "c.png", "-o", tmp_path / name, "--overwrite", "--models-dir", tmp_path / "models")
    assert (tmp_path / name).read_text() == "precious"


def test_errors_alone_replace_no_results(run, media, tmp_path, caplog):
    output = tmp_path / "out.jsonl"
    output.write_text("precious")
    assert run(tmp_path / "typo", "-o", output, "--overwrite").exit_code == 1
    assert output.read_text() == "precious" and "left as it was" in caplog.text
    run(tmp_path / "typo", media / "c.png", "-o", output, "--overwrite")
    assert [type(record).__name__ for record in read_records(output)] == ["Failure", "Result"]


def test_two_runs_cannot_write_one_file(run, start, long_clip, media, tmp_path, wait_for_lines):
    first = start(long_clip, long_clip, long_clip, "-o", tmp_path / "out.csv")
    wait_for_lines(first, tmp_path / "out.csv", 2)
    (tmp_path / "link.csv").symlink_to(tmp_path / "out.csv")
    for name in ("out.csv", "link.csv"):
        with pytest.raises(UsageError, match="Another run"):
            run(media, "-o", tmp_path / name, "--overwrite")


def test_a_closed_pipe_ends_it_quietly(start, long_clip):
    process = start(long_clip, long_clip)
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_named(run, media):
    with pytest.raises(EmocoreError, match="No space left"):
        run(media, "-o", "/dev/full")


def test_a_terminal_gets_a_table_and_a_time_estimate(start, long_clip):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    process = start(*[long_clip] * 20, stdout=theirs, stderr=theirs)
    os.close(theirs)
    seen = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
        while not (b"left" in seen and b"happy" in seen) and (more := terminal.read(4096)):
            seen += more
    process.kill()
    assert b"emotion" in seen and b"happy" in seen and b"% |" in seen and b"left" in seen


def test_what_a_plugin_prints_stays_out_of_the_results(run, media, monkeypatch):
    session = Pipeline.session
    monkeypatch.setattr(Pipeline, "session", lambda self: print("chatter") or session(self))
    outcome = run(media / "c.png")
    assert json.loads(outcome.stdout)["people"] and "chatter" in outcome.stderr


def test_drawings_below_the_input_folder_are_not_analysed(run, media, tmp_path):
    shutil.copy(media / "d.mp4", tmp_path)
    first = run(tmp_path, "--annotate", tmp_path / "drawn")
    with av.open(str(tmp_path / "drawn" / "d.mp4")) as drawn:
        assert len(list(drawn.decode())) == 4
    assert run(tmp_path, "--annotate", tmp_path / "drawn").stdout == first.stdout


def test_odd_paths_are_files_like_any_other(run, media, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    shutil.copy(media / "c.png", "in")
    for name in ("in/self.jpg", "self.csv"):
        (tmp_path / name).symlink_to(tmp_path / name)
    assert run("in", "-o", "~results.csv", "--annotate", "in/drawn").exit_code == 1
    assert [type(record).__name__ for record in read_records(tmp_path / "~results.csv")] == ["Result", "Failure"]
    with pytest.raises(UsageError, match="symbolic links"):
        run("in", "-o", "self.csv")


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet"])
def test_a_damaged_stretch_is_in_the_records_and_on_stderr(run, room, write_video, tmp_path, caplog, name):
    parts = [write_video(tmp_path / "a.ts", [room(at % 3) for at in range(6)], rate=10).read_bytes()] * 2
    with av.open(str(tmp_path / "a.ts")) as container:
        lost = [packet.pos for packet in container.demux()][2] + 188
    (tmp_path / "a.ts").write_bytes(parts[0][:lost] + parts[0][lost + 188 :] + parts[1])
    assert run(tmp_path / "a.ts", "-o", tmp_path / name).exit_code == 1
    *results, failure = read_records(tmp_path / name)
    assert [result.damaged for result in results] == [None] * 2 + [True] * 4 + [None] * 6
    assert "damaged from 0.20 to 0.60 s" in failure.error and failure.error in caplog.messages
