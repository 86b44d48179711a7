from fractions import Fraction

import av
import numpy as np
import pytest

from emocore import InputError
from emocore.media.frames import read_frames
from emocore.media.inputs import Input

MILLISECOND = Fraction(1, 1000)


def write(path, stored, times_ms=(0, 40, 80), rotation=0, aspect=Fraction(1), codec="libx264", pixels="yuv420p"):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=25, options={"crf": "12"})
        (stream.codec_context.height, stream.codec_context.width), stream.codec_context.pix_fmt = (
            stored.shape[:2],
            pixels,
        )
        stream.codec_context.time_base, stream.codec_context.sample_aspect_ratio = MILLISECOND, aspect
        stream.set_display_rotation(rotation)
        for time_ms in times_ms:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(stored), "rgb24")
            frame.pts, frame.time_base = time_ms, MILLISECOND
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def frames_of(path, fps=None):
    return list(read_frames(Input.named(path), fps))


def assert_shows(path, picture):
    frames = frames_of(path)
    assert len(frames) == 3
    assert np.abs(frames[-1].image - picture.astype(float)).mean() < 8


@pytest.mark.parametrize("quarters", [0, 1, 2, 3])
def test_rotation_tags(tmp_path, picture, quarters):
    assert_shows(write(tmp_path / "a.mp4", np.rot90(picture, -quarters), rotation=90 * quarters), picture)


def test_wide_pixels_and_ten_bits(tmp_path, picture):
    assert_shows(write(tmp_path / "wide.mp4", picture[:, ::2], aspect=Fraction(2)), picture)
    assert_shows(write(tmp_path / "deep: 1.mkv", picture, pixels="yuv420p10le"), picture)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_times_are_the_frames_own_from_the_first(tmp_path, picture, suffix):
    path = write(tmp_path / f"a.{suffix}", picture, [10_000, 10_020, 10_040, 10_110, 10_500])
    assert [frame.time_s for frame in frames_of(path)] == pytest.approx([0, 0.02, 0.04, 0.11, 0.5])


def test_thinning_keeps_frame_numbers(tmp_path, picture):
    path = write(tmp_path / "a.mp4", picture, range(0, 640, 40))
    assert [frame.index for frame in frames_of(path, fps=5)] == [0, 5, 10, 15]


@pytest.mark.parametrize(("suffix", "options"), [("mp4", {"movflags": "faststart"}), ("mkv", {}), ("avi", {})])
@pytest.mark.parametrize("share", [0.6, 0.85])
def test_a_cut_file_gives_its_good_frames_and_then_an_error(tmp_path, picture, write_video, suffix, options, share):
    noisy = [picture ^ np.random.default_rng(at).integers(0, 16, picture.shape, np.uint8) for at in range(50)]
    path = write_video(tmp_path / f"a.{suffix}", noisy, **options)
    assert len(frames_of(path)) == 50
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    good = []
    with pytest.raises(InputError, match="breaks off"):
        good.extend(read_frames(Input.named(path)))
    assert 10 < len(good) < 50


def test_a_title_in_an_old_encoding_is_no_obstacle(tmp_path, picture):
    with av.open(tmp_path / "clip.avi", "w") as container:
        video = container.add_stream("mpeg4", rate=25, width=128, height=96)
        container.metadata["title"] = video.metadata["title"] = "Cafe"
        container.mux([*video.encode(av.VideoFrame.from_ndarray(picture, "rgb24")), *video.encode()])
    (tmp_path / "old.avi").write_bytes((tmp_path / "clip.avi").read_bytes().replace(b"Cafe", "Café".encode("latin-1")))
    assert len(list(read_frames(Input.named(tmp_path / "old.avi")))) == 1


def test_sound_that_outlasts_the_picture_is_no_break(tmp_path, picture):
    def with_sound(path, pictures):
        with av.open(str(path), "w") as container:
            audio = container.add_stream("aac", rate=8000, layout="mono")
            if pictures:
                video = container.add_stream("libx264", rate=25, width=128, height=96)
                container.mux([*video.encode(av.VideoFrame.from_ndarray(picture, "rgb24")), *video.encode()])
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 24_000), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux([*audio.encode(silence), *audio.encode()])
        return path

    assert len(frames_of(with_sound(tmp_path / "a.mp4", pictures=True))) == 1
    with pytest.raises(InputError, match="no video stream"):
        frames_of(with_sound(tmp_path / "b.mp4", pictures=False))


def test_a_playlist_under_a_videos_name_opens_nothing_else(tmp_path, picture):
    write(tmp_path / "other.mp4", picture)
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(InputError, match="no photo or video"):
        frames_of(tmp_path / "a.mp4")


@pytest.mark.parametrize(("name", "codec"), [("a.avi", "libx264"), ("b.avi", "mpeg4"), ("a.asf", "libx264")])
def test_reordered_frames_have_even_times_where_the_container_stores_none(tmp_path, picture, encode, name, codec):
    path = encode(tmp_path / name, [np.roll(picture, at, 1) for at in range(12)], codec, max_b_frames=2)
    assert [frame.time_s for frame in read_frames(Input.named(path))] == pytest.approx(np.arange(12) / 25)
