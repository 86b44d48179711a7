"""The `sound` cue and the sound of annotated videos, from every kind of source."""

import json
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import av
import cv2
import numpy as np
import pytest
from fastapi.testclient import TestClient

from benchmarks.camera_server import serving
from emocore import InputError, Pipeline
from emocore.cues import Absent, Sound
from emocore.media.frames import read_frames
from emocore.media.inputs import Break, Input
from emocore.server.app import create_app
from tests.jobs.test_live import file_server
from tests.media.tones import BEEP_S, EAR, GREY, beep, loud_span, write_with_sound


@pytest.fixture(scope="module")
def ear():
    with Pipeline("ear", explainers=[], plugins=EAR, device="cpu") as pipeline:
        yield pipeline


def heard(pipeline, source):
    """Each frame with its cue."""
    batches = [analysis.batch for analysis in pipeline.analyse([source])]
    return [pair for batch in batches for pair in zip(batch.frames, batch.cues["sound"], strict=True)]


def whole(pairs):
    sounds = [sound for _, sound in pairs if isinstance(sound, Sound)]
    assert {(one.rate, one.samples.ndim, one.samples.dtype.name) for one in sounds} == {(16_000, 1, "float32")}
    assert all(after.time_s == pytest.approx(before.end_s, abs=2e-3) for before, after in pairwise(sounds))
    return np.concatenate([one.samples for one in sounds]), 16_000, sounds[0].time_s


def frames_of(path, fps=None, **fields):
    return list(read_frames(replace(Input.named(path), with_sound=True, **fields), fps))


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout"),
    [
        ("a.mp4", "aac", 44_100, "stereo"),
        ("a.mov", "pcm_s24le", 96_000, "mono"),
        ("a.mkv", "flac", 8000, "mono"),
        ("b.mkv", "libopus", 48_000, "stereo"),
        ("a.ts", "mp2", 48_000, "stereo"),
        ("b.ts", "ac3", 48_000, "5.1(side)"),
        ("a.avi", "pcm_s16le", 44_100, "stereo"),
        ("a.flv", "aac", 22_050, "mono"),
    ],
)
def test_each_frame_has_its_own_stretch_in_one_format(ear, tmp_path, name, codec, rate, layout):
    pairs = heard(ear, write_with_sound(tmp_path / name, beep(rate), rate, codec, layout=layout))
    assert len(pairs) == 30
    assert loud_span(*whole(pairs)) == pytest.approx(BEEP_S, abs=0.012)
    assert np.abs(pairs[15][1].samples).max() == pytest.approx(0.5, abs=0.05)
    for frame, sound in pairs[1:-1]:
        assert (sound.time_s, sound.end_s) == pytest.approx((frame.time_s, frame.time_s + 0.04), abs=0.005)


def test_frames_that_are_passed_over_leave_their_sound_to_the_next(ear, tmp_path):
    path = write_with_sound(tmp_path / "a.mp4", beep(48_000), 48_000)
    with Pipeline("ear", explainers=[], plugins=EAR, device="cpu", fps=5, batch_size=2) as thinned:
        some = whole(heard(thinned, path))[0]
    assert len(some) > 16_000 and some == pytest.approx(whole(heard(ear, path))[0][: len(some)], abs=1e-5)


def test_a_resumed_video_hears_what_an_unbroken_one_does(tmp_path):
    path = write_with_sound(tmp_path / "a.mp4", beep(48_000), 48_000)
    unbroken, resumed = frames_of(path, 5), frames_of(path, 5, resumed=Break(20, 0.6, {}, 1))
    assert np.array_equal(resumed[0].sound.samples, unbroken[3].sound.samples)


def test_sound_that_starts_late_or_ends_early_is_absent_meanwhile(ear, tmp_path):
    pairs = heard(ear, write_with_sound(tmp_path / "a.mkv", beep(16_000)[6400:12_800], 16_000, "flac", start_s=0.4))
    assert [frame.index for frame, sound in pairs if isinstance(sound, Sound)] == list(range(10, 20))


def test_a_joined_recording_keeps_its_sound_in_step(tmp_path):
    part = write_with_sound(tmp_path / "a.ts", beep(48_000, 2), 48_000, "mp2", (GREY,) * 50).read_bytes()
    (tmp_path / "both.ts").write_bytes(2 * part)
    loud = [frame.index for frame in frames_of(tmp_path / "both.ts") if np.abs(frame.sound.samples).mean() > 0.15]
    assert loud == [*range(10, 20), *range(60, 70)]


def test_broken_sound_costs_no_picture(ear, tmp_path):
    path = write_with_sound(tmp_path / "a.mp4", beep(48_000), 48_000)
    data = bytearray(path.read_bytes())
    with av.open(path) as container:
        for packet in list(container.demux(audio=0))[5:15]:
            data[packet.pos : packet.pos + packet.size] = b"\x55" * packet.size
    path.write_bytes(data)
    pairs = heard(ear, path)
    assert len(pairs) == 30 and np.abs(pairs[15][1].samples).max() == pytest.approx(0.5, abs=0.05)


def test_a_cut_file_keeps_as_many_pictures_with_sound_as_without(tmp_path):
    path = write_with_sound(tmp_path / "a.mkv", beep(48_000), 48_000, "pcm_s16le")
    path.write_bytes(path.read_bytes()[:80_000])

    def count(with_sound):
        frames = []
        with pytest.raises(InputError, match="breaks off"):
            frames.extend(read_frames(replace(Input.named(path), with_sound=with_sound)))
        return len(frames)

    assert count(True) == count(False) > 0


def test_mute_videos_and_photos_have_no_sound(ear, tmp_path, write_video, astronaut):
    assert {sound for _, sound in heard(ear, write_video(tmp_path / "a.mp4", [GREY] * 3))} == {Absent("no sound")}
    assert ear(astronaut).people[0].modalities["ear"].absent == "no sound"


def test_sound_is_not_decoded_unless_something_needs_it(face_pipeline, tmp_path):
    (analysis,) = face_pipeline.analyse([write_with_sound(tmp_path / "a.mp4", beep(8000), 8000, pictures=[GREY])])
    assert analysis.batch.frames[0].sound is None


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_a_recording_at_a_url(ear, tmp_path, name):
    write_with_sound(tmp_path / name, beep(48_000), 48_000)
    with serving(file_server(tmp_path)) as url:
        assert loud_span(*whole(heard(ear, f"{url}/{name}"))) == pytest.approx(BEEP_S, abs=0.012)


def test_a_live_stream_loses_frames_but_no_sound(ear, tmp_path):
    write_with_sound(tmp_path / "a.ts", beep(48_000, 3), 48_000, pictures=(GREY,) * 75)
    pairs = []
    with serving(file_server(tmp_path)) as url, closing(ear.analyse([f"{url}/a.ts?endless"])) as outcomes:
        for analysis in outcomes:
            pairs.append((analysis.batch.frames[0], analysis.batch.cues["sound"][0]))
            if pairs[-1][0].time_s > 2:
                break
    assert analysis.results[0].dropped is not None
    assert loud_span(*whole(pairs)) == pytest.approx(BEEP_S, abs=0.02)


@pytest.fixture(scope="module")
def talker(tmp_path_factory, astronaut):
    face = cv2.resize(astronaut[:256, 100:356], (128, 128), interpolation=cv2.INTER_AREA)
    return write_with_sound(tmp_path_factory.mktemp("talker") / "a.mp4", beep(44_100), 44_100, pictures=[face] * 30)


def test_an_upload(ear, talker):
    client = TestClient(create_app(ear), base_url="http://localhost")
    lines = client.post("/v1/analyse", files={"file": talker.read_bytes()}).text.splitlines()
    peaks = [json.loads(line)["people"][0]["modalities"]["ear"]["values"]["peak"] for line in lines]
    assert peaks[5::10] == pytest.approx([0, 0.5, 0], abs=0.05)


@pytest.mark.parametrize(
    "given", [beep(48_000), beep(48_000)[:, None].repeat(2, 1).astype(float), (beep(48_000) * 32767).astype(np.int16)]
)
def test_pushed_sound_comes_with_detection(ear, astronaut, given):
    session, face = ear.session(), np.ascontiguousarray(astronaut[:256, 100:356])
    results = [
        session.push(face, 100 + at / 5, sound=given[(at - 1) * 9600 : at * 9600], sound_rate=48_000)
        for at in (1, 2, 3)
    ]
    assert [one.people[0].modalities["ear"].values["peak"] for one in results] == pytest.approx([0, 0, 0.5], abs=0.02)
    assert session.push(face, 101).people[0].modalities["ear"].absent == "no sound"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sound": np.zeros(100)}, "needs its rate"),
        ({"sound": np.zeros(100), "sound_rate": 16}, "needs its rate"),
        ({"sound": np.zeros((2, 100)), "sound_rate": 8000}, r"\(samples, channels\)"),
        ({"sound": b"\0\0", "sound_rate": 8000}, "floats or int16"),
        ({"sound": np.full(100, 3000.0), "sound_rate": 8000}, "from -1 to 1"),
        ({"sound": np.full(100, np.nan), "sound_rate": 8000}, "from -1 to 1"),
        ({"sound": [3000, -3000], "sound_rate": 8000}, "from -1 to 1"),
        ({"cues": {"sound": [np.zeros(100)]}}, r"sound=\.\.\."),
    ],
)
def test_wrong_pushed_sound_is_named(ear, given, message):
    with pytest.raises(InputError, match=message):
        ear.session().push(GREY, 0, **given)


@pytest.mark.parametrize("words", [(), ("--fps", "5"), ("--blur-faces",)])
def test_an_annotated_video_keeps_its_sound_unless_faces_are_hidden(emocore, talker, tmp_path, words):
    ran = emocore("run", talker, "--modalities", "face", "--device", "cpu", "--annotate", tmp_path, *words)
    assert ran.returncode == 0, ran.stderr
    sounds = [frame.sound for frame in frames_of(tmp_path / "a.mp4")]
    if "--blur-faces" in words:
        assert set(sounds) == {None}
    else:
        samples = np.concatenate([one.samples[:, 0] for one in sounds])
        assert loud_span(samples, sounds[0].rate, sounds[0].time_s) == pytest.approx(BEEP_S, abs=0.012)


def test_importing_the_plugin_surface_loads_no_ffmpeg():
    subprocess.run([sys.executable, "-c", "import sys, emocore.plugin; sys.exit('av' in sys.modules)"], check=True)
