"""Videos look as a player shows them."""

import gc
from fractions import Fraction

import av
import numpy as np
import pillow_heif
import pytest
from av.stream import Disposition
from av.video.reformatter import ColorPrimaries, ColorTrc
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from emocore.media.frames import read_frames
from emocore.media.hdr import tone_mapped
from emocore.media.inputs import Input

INTERLACED = {"flags": "+ildct+ilme"}
BT709, BT2020 = 1, 9  # as colour spaces


def images_of(path):
    return [frame.image for frame in read_frames(Input.named(path))]


def distance(image, expected):
    assert image.shape == expected.shape
    return np.abs(image - expected.astype(float)).mean()


def test_an_ordinary_video_has_the_decoders_own_pixels(tmp_path, picture, encode):
    path = encode(tmp_path / "a.mp4", [np.roll(picture, at, 1) for at in range(6)], colorspace=BT709)
    with av.open(str(path)) as container:
        assert np.array_equal(images_of(path), [frame.to_ndarray(format="rgb24") for frame in container.decode()])


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_all_eight_orientations(tmp_path, picture, encode, suffix, mirrored, quarters):
    stored = np.rot90(picture[:, ::-1] if mirrored else picture, -quarters)
    path = encode(
        tmp_path / f"a.{suffix}", [stored] * 2, prepare=lambda one: one.set_display_rotation(90 * quarters, mirrored)
    )
    assert max(distance(image, picture) for image in images_of(path)) < 4


def test_frames_do_not_wait_for_the_garbage_collector(tmp_path, picture, encode):
    def frames_alive():
        return sum(type(one) is av.VideoFrame for one in gc.get_objects())

    path = encode(tmp_path / "a.mp4", [picture] * 30, prepare=lambda one: one.set_display_rotation(90))
    gc.disable()
    try:
        before = frames_alive()
        assert len(images_of(path)) == 30 and frames_alive() - before < 5
    finally:
        gc.enable()


@pytest.mark.parametrize("frames", [3, 12])
def test_a_pixel_shape_that_changes_midway(tmp_path, picture, encode, frames):
    parts = [(picture[:, ::2], 2), (picture, 1), (picture.repeat(2, 1), Fraction(1, 2)), (picture, 0)]
    (tmp_path / "joined.ts").write_bytes(
        b"".join(
            encode(tmp_path / "part.ts", [stored] * frames, sample_aspect_ratio=Fraction(shape)).read_bytes()
            for stored, shape in parts
        )
    )
    images = images_of(tmp_path / "joined.ts")
    assert len(images) == 4 * frames and max(distance(image, picture) for image in images) < 8


def test_the_containers_pixel_shape_overrules_the_streams(tmp_path, picture, encode):
    path = encode(tmp_path / "a.mp4", [picture[:, ::2]] * 2, sample_aspect_ratio=Fraction(1))
    square, wide = (b"pasp\0\0\0" + bytes([width]) for width in (1, 2))
    path.write_bytes(path.read_bytes().replace(square, wide))
    assert distance(images_of(path)[0], picture) < 8


@pytest.mark.parametrize(("suffix", "is_marked"), [("mp4", True), ("mkv", True), ("mkv", False)])
@pytest.mark.parametrize("preview_side", [32, 256])
def test_a_cover_or_preview_is_not_the_video(tmp_path, picture, suffix, is_marked, preview_side):
    tracks = [[np.zeros((preview_side, preview_side, 3), np.uint8)] * (8 if is_marked else 1), [picture] * 6]
    with av.open(str(tmp_path / f"a.{suffix}"), "w") as container:
        streams = [container.add_stream("libx264", 25, width=one[0].shape[1], height=len(one[0])) for one in tracks]
        streams[1].disposition = Disposition.default if is_marked else Disposition(0)
        for stream, images in zip(streams, tracks, strict=True):
            for image in images:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
            container.mux(stream.encode())
    assert [image.shape for image in images_of(tmp_path / f"a.{suffix}")] == [picture.shape] * 6


def hdr_signal(nits, curve):
    """The curves of ITU-R BT.2100, from light to signal."""
    if curve == ColorTrc.SMPTE2084:
        power = (nits / 10_000) ** (2610 / 16384)
        signal = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    else:
        scene = (nits / 1000) ** (1 / 1.2)
        high = 0.17883277 * np.log(np.maximum(12 * scene, 1) - 0.28466892) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)
    return (signal * 65535).round().astype(np.uint16)


@pytest.mark.parametrize("name", ["a.mp4", "a.avif", "a.heic", "a.png"])
@pytest.mark.parametrize("curve", [ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67])
def test_hdr_looks_like_the_ordinary_picture(tmp_path, picture, encode, curve, name):
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
    signal, path = hdr_signal(203 * (picture / 255) ** 2.4 @ to_bt2020.T, curve), tmp_path / name
    if name == "a.heic":
        tags = {"color_primaries": 9, "transfer_characteristics": int(curve), "matrix_coefficients": 9}
        pillow_heif.encode("RGB;16", (128, 96), signal.tobytes(), path, quality=95, save_nclx_profile=True, **tags)
    elif name == "a.png":
        (chunks := PngInfo()).add(b"cICP", bytes([9, curve, 0, 1]))
        Image.fromarray((signal >> 8).astype(np.uint8)).save(path, pnginfo=chunks)
    else:
        frame = av.VideoFrame.from_ndarray(signal, "rgb48le")
        frame = frame.reformat(format="yuv420p10le", dst_colorspace="bt2020", dst_color_range="MPEG")
        tags = {"colorspace": BT2020, "color_primaries": ColorPrimaries.BT2020, "color_trc": curve}
        encode(path, [frame], "libx264" if name == "a.mp4" else "libsvtav1", pix_fmt="yuv420p10le", **tags)
    (image,) = images_of(path)
    assert distance(image, picture) < 4.5


@pytest.mark.parametrize("curve", [ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67])
def test_hdr_keeps_the_midtones_and_clips_no_highlight(curve):
    greys = hdr_signal(np.array([0, 26, 100, 203, 400, 1000.0]), curve)[None, :, None].repeat(3, 2)
    assert tone_mapped(greys, curve, ColorPrimaries.BT2020)[0, :, 1].tolist() == [0, 108, 190, 232, 245, 251]


@pytest.mark.parametrize("first", ["tff", "bff"])
def test_interlaced_video_shows_each_first_field_whole(tmp_path, astronaut, encode, first):
    moments = [astronaut[40:136, 100 + 6 * at : 228 + 6 * at] for at in range(12)]
    woven, late = [one.copy() for one in moments[::2]], slice(int(first == "tff"), None, 2)
    for image, later in zip(woven, moments[1::2], strict=True):
        image[late] = later[late]
    graph = av.filter.Graph()
    source = graph.add_buffer(width=128, height=96, format="yuv422p", time_base=Fraction(1, 25))
    graph.link_nodes(source, graph.add("setfield", first), graph.add("buffersink")).configure()
    plain = [av.VideoFrame.from_ndarray(image, "rgb24").reformat(format="yuv422p") for image in woven]
    tagged = [graph.vpush(frame) or graph.vpull() for frame in plain]
    path = encode(tmp_path / "a.ts", tagged, options=INTERLACED, pix_fmt="yuv422p")
    frames = list(read_frames(Input.named(path)))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(6) / 25)
    assert min(map(distance, woven, moments[::2], strict=True)) > 10
    errors = [distance(frame.image, moment) for frame, moment in zip(frames, moments[::2], strict=True)]
    assert max(errors) < 5


def test_interlacing_may_come_and_go_and_keeps_the_colours(tmp_path, encode):
    parts = [(64, INTERLACED), (96, INTERLACED), (96, {}), (64, INTERLACED)]
    joined = b""
    for width, options in parts:
        red = av.VideoFrame.from_ndarray(np.full((64, width, 3), (200, 40, 90), np.uint8), "rgb24")
        frames = [red.reformat(format="yuv420p", dst_colorspace="itu709", dst_color_range="MPEG") for _ in range(4)]
        joined += encode(tmp_path / "part.ts", frames, options=options, colorspace=BT709).read_bytes()
    (tmp_path / "joined.ts").write_bytes(joined)
    images = images_of(tmp_path / "joined.ts")
    assert [image.shape[1] for image in images] == [width for width, _ in parts for _ in range(4)]
    assert max(np.abs(image - np.array([200, 40, 90])).max() for image in images) <= 4
