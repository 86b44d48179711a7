import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

from emocore import InputError
from emocore.media.frames import read_frames
from emocore.media.inputs import Input, find_inputs

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture(scope="module")
def photo(astronaut):
    return Image.fromarray(astronaut[40:136, 160:288])


def frames_of(path):
    return list(read_frames(Input.named(path)))


def assert_shows(path, expected):
    (frame,) = frames_of(path)
    assert frame.time_s is None
    assert frame.image.dtype == np.uint8
    assert np.abs(frame.image - np.asarray(expected.convert("RGB"), float)).mean() < 5


@pytest.mark.parametrize("suffix", ["jpg", "JPG", "png", "webp", "avif", "heic", "tiff", "bmp", "gif"])
def test_formats(tmp_path, photo, suffix):
    pillow_heif.register_heif_opener()
    photo.save(tmp_path / f"fête 写真.{suffix}")
    assert_shows(tmp_path / f"fête 写真.{suffix}", photo)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff"])
@pytest.mark.parametrize(
    ("tag", "undo"), [(2, "FLIP_LEFT_RIGHT"), (3, "ROTATE_180"), (6, "ROTATE_90"), (8, "ROTATE_270")]
)
def test_orientation_tags(tmp_path, photo, suffix, tag, undo):
    exif = Image.Exif()
    exif[0x0112] = tag
    photo.transpose(Image.Transpose[undo]).save(tmp_path / f"a.{suffix}", exif=exif)
    assert_shows(tmp_path / f"a.{suffix}", photo)


def test_colour_modes(tmp_path, photo):
    photo.convert("CMYK").save(tmp_path / "print.jpg")
    assert_shows(tmp_path / "print.jpg", photo)
    for bits in (12, 16):
        Image.fromarray(np.asarray(photo.convert("L"), np.uint16) << (bits - 8)).save(tmp_path / "deep.png")
        assert_shows(tmp_path / "deep.png", photo.convert("L"))
    clear = photo.copy()
    clear.putalpha(0)
    clear.save(tmp_path / "clear.png")
    assert_shows(tmp_path / "clear.png", Image.new("RGB", photo.size, "white"))


def test_a_phones_second_picture_is_no_second_frame(tmp_path, photo):
    photo.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[photo.reduce(4)])
    assert_shows(tmp_path / "a.jpg", photo)


def test_an_animation_is_a_video(tmp_path, photo):
    photo.save(tmp_path / "a.gif", save_all=True, append_images=[photo.rotate(9), photo], duration=[40, 100, 40])
    assert [frame.time_s for frame in frames_of(tmp_path / "a.gif")] == [0, 0.04, 0.14]


def test_broken_files_are_errors_that_name_them(tmp_path, photo):
    photo.save(tmp_path / "whole.jpg")
    whole = (tmp_path / "whole.jpg").read_bytes()
    for content, cause in [(b"", "empty"), (b"404 Not Found\n", "no photo or video"), (whole[:-900], "incomplete")]:
        (tmp_path / "a.jpg").write_bytes(content)
        with pytest.raises(InputError, match=rf"a\.jpg: .*{cause}"):
            frames_of(tmp_path / "a.jpg")


def test_a_huge_picture_is_refused_from_its_header(tmp_path):
    Image.new("1", (8, 8)).save(tmp_path / "a.png")
    png = (tmp_path / "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + png[24:29]
    (tmp_path / "a.png").write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    with pytest.raises(InputError, match="Shrink it"):
        frames_of(tmp_path / "a.png")


def test_a_folder_is_walked_in_name_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.JPG", "a/c.mp4", "a/._c.mp4", ".thumbs/d.png", "notes.txt"):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).touch()
    (tmp_path / "in" / "loop").symlink_to(tmp_path / "in")
    assert [entry.source for entry in find_inputs(["./in"])] == ["./in/a/c.mp4", "./in/b.JPG"]


def test_an_animation_cut_anywhere_never_crashes(tmp_path, photo):
    small = photo.reduce(8)
    small.save(tmp_path / "a.gif", save_all=True, append_images=[small.rotate(9), small])
    whole, refused = (tmp_path / "a.gif").read_bytes(), 0
    for length in (lengths := range(1, len(whole), 23)):
        (tmp_path / "a.gif").write_bytes(whole[:length])
        try:
            frames_of(tmp_path / "a.gif")
        except InputError:
            refused += 1
    assert refused > 0.95 * len(lengths)


def test_a_link_to_itself_costs_no_other_file(tmp_path, photo):
    photo.save(tmp_path / "a.jpg")
    for name in ("self", "self.jpg"):
        (tmp_path / name).symlink_to(name)
    good, looped = find_inputs([tmp_path])
    assert_shows(good.path, photo)
    with pytest.raises(InputError, match=r"self\.jpg: it cannot be read"):
        next(read_frames(looped))


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}, {"subsampling": 0}])
def test_a_jpeg_may_lack_its_end_marker_and_nothing_more(tmp_path, photo, options):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo.save(path := tmp_path / "a.jpg", exif=exif, quality=95, **options)
    whole, (expected,) = path.read_bytes(), frames_of(path)
    for missing in (1, 2):
        path.write_bytes(whole[:-missing])
        assert np.array_equal(frames_of(path)[0].image, expected.image)
    for length in (len(whole) - 20, len(whole) - 200, len(whole) // 2, whole.index(b"\xff\xda") + 40):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="incomplete"):
            frames_of(path)


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [("jpg", "RGB"), ("png", "RGBA"), ("png", "P"), ("webp", "RGB"), ("tiff", "RGB"), ("heic", "RGB"), ("avif", "RGB")],
)
def test_a_colour_profile_is_applied(tmp_path, photo, suffix, mode):
    pillow_heif.register_heif_opener()
    red_for_blue = SRGB.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    stored = Image.merge("RGB", photo.split()[::-1])
    (stored.quantize() if mode == "P" else stored.convert(mode)).save(
        tmp_path / f"a.{suffix}", icc_profile=red_for_blue
    )
    assert_shows(tmp_path / f"a.{suffix}", photo)


@pytest.mark.parametrize(
    ("mode", "profile"),
    [("RGB", SRGB), ("RGB", SRGB[:200]), ("RGB", b"none"), ("L", SRGB)],
    ids=["plain", "cut", "text", "grey"],
)
def test_a_plain_broken_or_unfitting_profile_changes_nothing(tmp_path, photo, mode, profile):
    photo.convert(mode).save(tmp_path / "a.png", icc_profile=profile)
    assert np.array_equal(frames_of(tmp_path / "a.png")[0].image, photo.convert(mode).convert("RGB"))
