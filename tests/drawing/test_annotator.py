import av
import cv2
import numpy as np
import pytest
import skimage.data
from PIL import Image

from emocore.drawing.annotator import Annotator
from emocore.drawing.film import Film
from emocore.drawing.heads import HeadSearch
from emocore.errors import UsageError
from emocore.media.frames import Frame


def annotate(pipeline, inputs, folder, **options):
    with Annotator(folder, **options) as annotator:
        for analysis in pipeline.analyse(inputs):
            annotator.add(analysis)
    return sorted(path.name for path in folder.iterdir() if path.is_file())


def decoded(path):
    with av.open(str(path)) as container:
        return [(frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]


def detail(image):
    return cv2.Laplacian(cv2.cvtColor(np.ascontiguousarray(image), cv2.COLOR_RGB2GRAY), cv2.CV_64F).std()


def test_names_never_collide_and_nothing_is_overwritten(tmp_path, face_pipeline, no_people):
    inputs = [tmp_path / "x.jpg", tmp_path / "anna" / "x.jpg", tmp_path / "ben" / "x.bmp"]
    for path in inputs:
        path.parent.mkdir(exist_ok=True)
        Image.fromarray(no_people[:64, :64]).save(path)
    before = inputs[0].read_bytes()
    assert annotate(face_pipeline, inputs, tmp_path) == ["anna_x.jpg", "ben_x.jpg", "x-2.jpg", "x.jpg"]
    assert inputs[0].read_bytes() == before


def test_a_link_in_the_folder_is_not_followed(tmp_path, face_pipeline, no_people):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "image.jpg").symlink_to(tmp_path / "elsewhere.jpg")
    with Annotator(tmp_path / "out") as annotator:
        annotator.add(face_pipeline.inspect(no_people[:64, :64]))
    assert not (tmp_path / "elsewhere.jpg").exists()
    assert (tmp_path / "out" / "image-2.jpg").exists()


def test_a_folder_that_cannot_be_made_is_refused_at_once(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match="Cannot write pictures"):
        Annotator(tmp_path / "file")


def test_each_video_gets_its_own_h264_file(tmp_path, face_pipeline, astronaut, write_video):
    clip = write_video(tmp_path / "clip.mkv", [astronaut[:256, 100:356]] * 5, rate=10)
    assert annotate(face_pipeline, [clip, clip], tmp_path / "out") == sorted(["clip.mp4", f"{tmp_path.name}_clip.mp4"])
    with av.open(str(tmp_path / "out" / "clip.mp4")) as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.codec_context.pix_fmt, stream.frames) == ("h264", "yuv420p", 5)
        assert container.duration / av.time_base == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("times", [[0, 0.033, 0.05, 1.2, 1.3, 7.0], [12.5, 12.6, 13.0], [0]])
def test_frames_keep_their_times_and_colours_at_odd_and_changing_sizes(tmp_path, times):
    film = Film(tmp_path / "film.mp4", 101, 75)
    for index, time_s in enumerate(times):
        film.write(np.full((75 + 40 * (index % 2), 101, 3), (200, 40, 90), np.uint8), time_s)
    film.close()
    frames = decoded(tmp_path / "film.mp4")
    assert [time_s for time_s, _ in frames] == pytest.approx(times, abs=1e-3)
    assert all(np.abs(image[20, 20].astype(int) - (200, 40, 90)).max() <= 5 for _, image in frames)


@pytest.mark.parametrize("frames", [4, 200])
def test_a_video_that_was_never_closed_still_plays(tmp_path, astronaut, frames):
    film = Film(tmp_path / "film.mp4", 64, 64)
    for index in range(frames):
        film.write(astronaut[index : index + 64, :64], index / 10)
    (tmp_path / "killed.mp4").write_bytes((tmp_path / "film.mp4").read_bytes())
    film.close()
    assert len(decoded(tmp_path / "killed.mp4")) >= frames - 2


def test_blurring_covers_a_face_outside_the_given_boxes(tmp_path, face_pipeline, astronaut):
    analysis = face_pipeline.session().analyse([Frame(astronaut, "a.png", boxes=np.array([[400.0, 400, 500, 500]]))])
    with Annotator(tmp_path, blur_faces=True) as annotator:
        annotator.add(analysis)
    drawn = np.asarray(Image.open(tmp_path / "a.png"))
    face, suit = np.s_[68:177, 178:273], np.s_[330:370, 100:300]
    assert detail(drawn[face]) < 0.1 * detail(astronaut[face])
    assert (drawn[suit] == astronaut[suit]).all()


def test_blurring_covers_a_head_whose_face_was_not_found(tmp_path, face_pipeline):
    photo = np.stack([skimage.data.camera()] * 3, -1)
    head = np.s_[110:200, 200:270]
    photo[head] = np.random.default_rng(0).integers(0, 50, photo[head].shape)  # as if hooded
    analysis = face_pipeline.session().analyse([Frame(photo, "a.png")])
    assert not analysis.results[0].people
    with Annotator(tmp_path, blur_faces=True) as annotator:
        annotator.add(analysis)
    assert detail(np.asarray(Image.open(tmp_path / "a.png"))[head]) < 0.1 * detail(photo[head])


def test_the_search_takes_each_providers_thorough_options(face_pipeline):
    providers = HeadSearch(face_pipeline.resources)._assembly.providers
    for name in ("faces", "bodies"):
        assert providers[name].options == providers[name].Options(**providers[name].thorough)
        assert providers[name].options != providers[name].Options()


def test_in_video_a_head_stays_covered_for_a_moment_after_it_is_lost(face_pipeline, astronaut, no_people):
    search, empty = HeadSearch(face_pipeline.resources), cv2.resize(no_people, (256, 256))
    shown = {0.0: astronaut[:256, 100:356], 0.2: empty, 0.7: empty}
    counts = [len(search.heads(Frame(image, "clip", at, time_s))) for at, (time_s, image) in enumerate(shown.items())]
    assert counts[0] == counts[1] > counts[2] == 0
