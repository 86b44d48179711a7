import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import jsonschema
import numpy as np
import pytest
from PIL import Image

from emocore import SAMPLE_PHOTO, Failure, InputError, Pipeline
from emocore.errors import UsageError
from emocore.labels import CATEGORIES, EMOTIONS
from emocore.models.registry import registry
from emocore.plugin import Absent
from emocore.results.schema import SCHEMA_FILE, schema_text


@pytest.fixture(scope="module")
def clip(tmp_path_factory, astronaut, write_video):
    frames = [np.roll(astronaut[::2, ::2], 2 * at, axis=1) for at in range(10)]
    return write_video(tmp_path_factory.mktemp("clip") / "clip.mp4", frames)


def run_python(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, check=True
    )


def test_the_default_pipeline_reads_a_smiling_person(default_pipeline, astronaut):
    result = default_pipeline(astronaut)
    (person,) = result.people
    assert person.emotion == "happy"
    assert tuple(person.scores) == EMOTIONS
    assert sum(person.scores.values()) == pytest.approx(1, abs=1e-4)
    assert tuple(person.categories) == CATEGORIES
    assert 5.5 < person.valence <= 10
    assert set(person.modalities) == {"face", "posture", "gait", "context", "body"}
    assert person.modalities["gait"].absent
    assert sum(one.weight for one in person.modalities.values()) == pytest.approx(1, abs=1e-3)
    assert person.explanation
    assert result.group.label == "positive"
    assert (result.frame, result.time_s, result.width, result.height) == (0, None, 512, 512)
    jsonschema.validate(result.model_dump(mode="json"), json.loads(SCHEMA_FILE.read_text()))


@pytest.mark.parametrize("preset", sorted(set(registry().presets) - {"default"}))
def test_every_preset_finds_the_person(astronaut, preset):
    with Pipeline(preset=preset) as pipeline:
        (person,) = pipeline(astronaut).people
    assert person.emotion == "happy"


def test_the_shipped_schema_is_current():
    assert json.loads(SCHEMA_FILE.read_text()) == json.loads(schema_text()), "run python -m emocore.results.schema"


def test_a_path_an_array_and_an_image_give_one_answer(face_pipeline):
    image = Image.open(SAMPLE_PHOTO)
    assert face_pipeline(SAMPLE_PHOTO).people == face_pipeline(image).people == face_pipeline(np.array(image)).people


@pytest.mark.parametrize(
    ("photo", "message"),
    [
        (np.zeros((8, 8, 3)), "float64"),
        (np.zeros((3, 8, 8), np.uint8), "shape"),
        (None, "NoneType"),
        ("x.jpg", "no such"),
    ],
)
def test_a_wrong_picture_names_the_cause(face_pipeline, photo, message):
    with pytest.raises(InputError, match=message):
        face_pipeline(photo)


def test_one_bad_input_stops_no_other(face_pipeline, clip):
    records = list(face_pipeline.run([SAMPLE_PHOTO, "missing.jpg", clip, SAMPLE_PHOTO]))
    assert [isinstance(record, Failure) for record in records] == [False, True] + [False] * 11


def test_the_batch_size_cannot_change_an_answer(default_pipeline, clip):
    with Pipeline(device="cpu", batch_size=3) as pipeline:
        for ours, theirs in zip(pipeline.stream(clip), default_pipeline.stream(clip), strict=True):
            assert [(one.id, one.box) for one in ours.people] == [(one.id, one.box) for one in theirs.people]
            assert ours.people[0].scores == pytest.approx(theirs.people[0].scores, abs=1e-4)


def test_threads_share_a_pipeline_and_not_their_streams(face_pipeline, clip):
    serial = list(face_pipeline.stream(clip))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: list(face_pipeline.stream(clip)), range(4))) == [serial] * 4


def test_pushed_frames_keep_the_callers_clock(face_pipeline, astronaut):
    session = face_pipeline.session()
    results = [session.push(astronaut, 1.8e9 + at / 10) for at in range(3)]
    assert [(one.frame, one.time_s, one.people[0].id) for one in results] == [
        (at, 1.8e9 + at / 10, 1) for at in range(3)
    ]
    with pytest.raises(InputError, match="does not follow"):
        session.push(astronaut, 0)


def test_the_caller_may_bring_boxes_and_landmarks(default_pipeline, astronaut):
    boxes = [[400, 0, 500, 200], [20, 12, 366, 512]]
    people = default_pipeline(astronaut, boxes=boxes, cues={"pose": [Absent("mine"), Absent("mine too")]}).people
    assert [list(person.box) for person in people] == boxes
    assert [person.face_box is not None for person in people] == [False, True]
    assert [person.modalities["posture"].absent for person in people] == ["mine", "mine too"]


def test_a_result_becomes_a_table_and_a_picture(face_pipeline):
    result = face_pipeline(SAMPLE_PHOTO)
    assert result.to_dataframe().emotion.tolist() == ["happy"]
    changed = (np.asarray(result.draw()) != np.asarray(Image.open(SAMPLE_PHOTO))).any(-1)
    assert 0 < changed.mean() < 0.3
    assert result._repr_png_().startswith(b"\x89PNG")


def test_closing_frees_the_threads_and_lifts_the_limit(astronaut):
    before, opencv_threads = set(threading.enumerate()), cv2.getNumThreads()
    with Pipeline(["face"], threads=1):
        assert cv2.getNumThreads() == 1
    with Pipeline(["face"], threads=2) as pipeline:
        pipeline(astronaut)
        assert set(threading.enumerate()) - before
    assert not set(threading.enumerate()) - before
    assert cv2.getNumThreads() == opencv_threads
    with pytest.raises(UsageError, match="closed"):
        pipeline(astronaut)


def test_face_alone_asks_for_no_large_model(face_pipeline):
    assert not {"detr", "siglip", "blazepose"} & set(face_pipeline.resources.digests)


def test_a_warm_run_is_silent_and_light(default_pipeline):
    default_pipeline.load()
    outcome = run_python(
        "import sys, emocore\n"
        "assert 'numpy' not in sys.modules\n"
        "emocore.Pipeline(device='cpu')(emocore.SAMPLE_PHOTO)\n"
        "print(*{'torch', 'transformers', 'sklearn', 'scipy', 'pandas', 'pgmpy'} & set(sys.modules), end='')"
    )
    assert (outcome.stdout, outcome.stderr) == ("", "")


@pytest.mark.parametrize("argument", ["--help", "plugins"])
def test_help_and_the_plugin_list_import_nothing_heavy(argument):
    outcome = run_python(
        "import atexit, sys\n"
        "atexit.register(lambda: print(*{'torch', 'numpy', 'cv2'} & set(sys.modules), end='', file=sys.stderr))\n"
        "from emocore.cli.main import main; main()",
        argument,
    )
    assert outcome.stdout
    assert outcome.stderr == ""


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_warm_run_opens_no_connection(default_pipeline, clip, tmp_path):
    """Traced at the system calls, since native libraries do their own networking."""
    default_pipeline.load()
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket,connect,execve", "-o", tmp_path / "calls"]
    command = [sys.executable, "-m", "emocore", "run", SAMPLE_PHOTO, clip, "--device", "cpu"]
    subprocess.run([*trace, *command], capture_output=True, check=True)
    calls = (tmp_path / "calls").read_text()
    assert "execve" in calls
    assert "AF_INET" not in calls


def test_frames_are_thinned_and_crops_of_any_size_keep_their_id(astronaut):
    crops = [astronaut[60 : 185 + at, 165:290] for at in range(6)]
    with Pipeline(["face"], face_crops=True, fps=15) as pipeline:
        assert [(one.frame, one.people[0].id) for one in pipeline.stream(crops)] == [(0, 1), (2, 1), (4, 1)]


def test_stream_refuses_one_picture_and_many_paths(face_pipeline, astronaut):
    for source, advice in [(astronaut, "one picture"), ([SAMPLE_PHOTO], "many files")]:
        with pytest.raises(UsageError, match=advice):
            list(face_pipeline.stream(source))
