"""A damaged video is read to its end, and the damage is told."""

import re

import av
import numpy as np
import pytest
from PIL import Image

from emocore import InputError
from emocore.media.frames import read_frames
from emocore.media.inputs import Input

TS_PACKET = 188
EVERY_TEN = {"g": "10", "sc_threshold": "0", "preset": "veryfast"}
OPTIONS = {
    "libx264": EVERY_TEN,
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:keyint=10:min-keyint=10:open-gop=0"},
    "libvpx": {"g": "10", "keyint_min": "10", "deadline": "realtime", "b": "2M"},
    "mpeg2video": {"g": "10", "b": "2M", "sc_threshold": "1000000000"},
    "mjpeg": {},
}


@pytest.fixture
def clip(tmp_path, picture, encode):
    """Forty frames, 25 a second, with a key frame at every tenth."""
    noisy = [picture ^ np.random.default_rng(at).integers(0, 16, picture.shape, np.uint8) for at in range(40)]
    return lambda name, codec="libx264", **more: encode(tmp_path / name, noisy, codec, OPTIONS[codec], **more)


def spans(path):
    with av.open(str(path)) as container:
        return [(packet.pos, packet.size) for packet in container.demux() if packet.size]


def read(path, fps=None):
    """The frames by their place in the whole video, and the error after them."""
    frames = []
    with pytest.raises(InputError) as caught:
        frames.extend(read_frames(Input.named(path), fps))
    return {round(frame.time_s * 25): frame for frame in frames}, str(caught.value)


def lose(path, *packets):
    data, places = bytearray(path.read_bytes()), spans(path)
    for packet in sorted(packets, reverse=True):
        at = places[packet][0] + TS_PACKET
        del data[at : at + TS_PACKET]
    path.write_bytes(data)
    return path


def blank(path, start, length):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(bytes(length))


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg2video"])
@pytest.mark.parametrize("packet", [10, 14])
def test_a_lost_packet_costs_only_the_way_to_the_next_key_frame(clip, codec, packet):
    path = clip("a.ts", codec)
    whole = list(read_frames(Input.named(path)))
    frames, message = read(lose(path, packet))
    assert list(frames) == list(range(40))
    marked = [at for at, frame in frames.items() if frame.is_damaged]
    assert packet - 2 <= marked[0] <= packet + 1 and marked == list(range(marked[0], 20))
    assert f"damaged from {marked[0] / 25:.2f} to 0.80 s." in message
    assert all(np.array_equal(frames[at].image, whole[at].image) for at in [*range(10), *range(20, 40)])


def test_every_stretch_is_named_even_where_no_frame_of_it_is_analysed(clip):
    frames, message = read(lose(clip("a.ts"), 5, 35), fps=1)
    assert {at: frame.is_damaged for at, frame in frames.items()} == {0: False, 25: False}
    assert re.search(r"from 0\.\d\d to 0\.40 s, from 1\.\d\d s to its end", message)


def test_the_seam_of_two_whole_recordings_is_no_damage(clip):
    path = clip("a.ts")
    path.write_bytes(path.read_bytes() * 2)
    assert [frame.is_damaged for frame in read_frames(Input.named(path))] == [False] * 80


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.flv"])
def test_a_blank_patch_in_a_file(clip, name):
    start, size = spans(path := clip(name))[13]
    blank(path, start + size // 2, 3 * size)
    frames, message = read(path)
    assert set(range(10)) | set(range(30, 40)) <= {at for at, frame in frames.items() if not frame.is_damaged}
    assert re.search(r"damaged from 0\.[456]\d to (0\.80|1\.20) s\.", message)


def test_blocks_that_a_webm_file_skips_in_silence(clip):
    start, _ = spans(path := clip("a.webm", "libvpx"))[13]
    blank(path, start - 8, 12)
    frames, message = read(path)
    assert list(frames) == [*range(13), *range(20, 40)]
    assert "damaged from 0.48 to 0.80 s." in message


def test_an_attached_cover_is_no_damage(tmp_path, picture):
    Image.fromarray(picture).save(tmp_path / "cover.jpg")
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("libx264", 25, width=128, height=96)
        container.add_attachment("cover.jpg", "image/jpeg", (tmp_path / "cover.jpg").read_bytes())
        container.add_attachment("font.ttf", "font/ttf", bytes(5000))
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")), *stream.encode()])
    assert [frame.is_damaged for frame in read_frames(Input.named(tmp_path / "a.mkv"))] == [False]


def test_one_lost_picture_among_key_frames(clip):
    path = clip("a.mov", "mjpeg", pix_fmt="yuvj420p")
    blank(path, *spans(path)[13])
    frames, message = read(path)
    assert list(frames) == [*range(13), *range(14, 40)] and not any(frame.is_damaged for frame in frames.values())
    assert "damaged from 0.48 to 0.56 s." in message


def test_a_lost_start_shifts_no_time(clip):
    path = clip("a.mp4")
    blank(path, *spans(path)[0])
    frames, message = read(path)
    assert [at for at, frame in frames.items() if not frame.is_damaged] == list(range(10, 40))
    assert "damaged from 0.00 to 0.40 s." in message
