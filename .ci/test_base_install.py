"""What must hold in an install without extras. `.ci/base-install` runs this there.

Every command runs with Windows' code page on its pipes.
"""

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image, ImageFilter

import emocore
from emocore import SAMPLE_PHOTO, Pipeline
from emocore.core.catalog import Catalog
from emocore.models.store import ModelStore
from emocore.pipeline.prefetch import with_architectures

ROOT = Path(__file__).parents[1]
CLASSES = ("Ясно", "模糊")


def run(*arguments, status=0, python=sys.executable, **variables):
    command = [python, "-m", "emocore", *map(str, arguments)]
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"} | variables
    outcome = subprocess.run(command, capture_output=True, env=variables, check=False)
    assert outcome.returncode == status and b"Traceback" not in outcome.stderr, outcome.stderr.decode("cp1252")
    return outcome


@pytest.fixture(scope="module", autouse=True)
def usual_models(tmp_path_factory):
    """Moves to an empty folder, and to a model folder with the usual one's downloads and none of its conversions."""
    usual, folder = ModelStore(), tmp_path_factory.mktemp("work")
    (folder / "models").mkdir()
    for name, entry in usual.registry.models.items():
        if not entry.source.bundled:
            downloaded = usual.file(name, part=True).parent
            (folder / "models" / downloaded.name).symlink_to(downloaded)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("EMOCORE_MODELS", str(folder / "models"))
        patch.setenv("EMOCORE_CACHE", str(folder / "features"))
        yield usual.root


@pytest.fixture(scope="module")
def labelled():
    photo = Image.open(SAMPLE_PHOTO).reduce(2)
    for name, picture in zip(CLASSES, (photo, photo.filter(ImageFilter.GaussianBlur(1.5))), strict=True):
        (folder := Path("labelled", name)).mkdir(parents=True)
        for turn in range(-12, 13, 6):
            picture.rotate(turn + (name == CLASSES[0])).save(folder / f"{turn}.jpg")
    return "labelled"


def test_it_has_no_torch():
    assert Path(emocore.__file__).is_relative_to(sys.prefix)
    assert [name for name in ("torch", "transformers", "timm", "nvidia", "onnxscript") if find_spec(name)] == []


@pytest.mark.skipif(os.environ.get("UV_RESOLUTION") == "lowest-direct", reason="a new install gets the newest")
def test_it_is_small():
    """As uv installs it. pip adds bytecode; see docs/install.md."""
    assert sum(path.lstat().st_size for path in Path(sys.prefix).rglob("*")) < 1.2e9


def test_the_default_run_answers_as_with_the_extra(usual_models):
    full = {"python": os.environ["EMOCORE_FULL_PYTHON"], "EMOCORE_MODELS": str(usual_models)}
    (ours,), (theirs,) = (json.loads(run("run", "--device", "cpu", **how).stdout)["people"] for how in ({}, full))
    assert ours["emotion"] == theirs["emotion"] == "happy"
    assert ours["box"] == pytest.approx(theirs["box"], abs=1)
    # Other releases of the libraries round differently, above all in int8.
    assert ours["scores"] == pytest.approx(theirs["scores"], abs=0.01)
    assert ours["categories"] == pytest.approx(theirs["categories"], abs=0.03)


@pytest.mark.parametrize("settings", with_architectures(Catalog().names("modality"), Catalog()), ids=str)
def test_every_modality_runs(settings):
    with Pipeline(**settings).load() as pipeline:
        (person,) = pipeline(SAMPLE_PHOTO).people
    assert {name for name, one in person.modalities.items() if one.absent} <= {"gait"}  # it needs video


def test_a_video_is_drawn_summed_up_reported_and_exported():
    picture = np.asarray(Image.open(SAMPLE_PHOTO).reduce(2))
    with av.open("Видео.mp4", "w") as container:
        stream = container.add_stream("libx264", rate=10, width=picture.shape[1], height=picture.shape[0])
        for shift in range(6):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(picture, shift, 1), "rgb24")))
        container.mux(stream.encode())
    run("run", "Видео.mp4", "-o", "results.parquet", "--annotate", "drawn")
    assert Path("drawn/Видео.mp4").stat().st_size
    assert b"happy" in run("summary", "results.parquet", "--format", "table").stdout
    assert "Видео.mp4" in run("summary", "results.parquet", "--format", "csv").stdout.decode("utf-8")
    assert b"happy" in run("run", "Видео.mp4", "--preset", "fast", "--format", "table").stdout
    run("report", "results.parquet", "-o", "report.html")
    run("export", "results.parquet", "-o", "Видео.eaf")
    assert b"emocore" in run("export", "results.parquet", "--methods").stdout
    assert len(emocore.to_dataframe(emocore.read_records("results.parquet"))) == 6


def test_a_head_is_trained_and_measured(labelled):
    run("train", labelled, "-o", "model")
    (person,) = json.loads(run("run", "--model", "model").stdout)["people"]
    assert set(person["scores"]) == set(CLASSES)
    assert b"accuracy" in run("eval", labelled, "--model", "model", "-o", "measured").stdout.lower()
    assert Path("measured/confusion.png").exists()


def test_pgmpy_has_the_groups_network():
    from emocore_plugins.group.graph import as_network
    from emocore_plugins.group.model import GroupModel

    model = GroupModel.load()
    assert as_network(model.tagger.tags, model.tables).check_model()


def test_a_model_of_0_2_0_answers_as_it_did():
    folder = shutil.copytree(ROOT / "tests/training/face_format_1", Path("stored"))
    (folder / "backbones/face").mkdir()
    shutil.copy(ModelStore().file("face-base"), folder / "backbones/face/face.safetensors")
    (person,) = Pipeline(model=folder)(SAMPLE_PHOTO).people
    assert person.scores["glad"] == pytest.approx(0.95, abs=0.02)  # the sample is a JPEG of that test's photo


@pytest.mark.parametrize(
    "words",
    [
        "run --device cuda",
        "run --device torch-cpu",
        "train labelled --network --set face.architecture=group -o none",
        "train labelled --modality face,posture --fusion adaptive -o none",
        "train labelled --recipe face -o none",
    ],
)
def test_what_needs_torch_names_the_extra_in_one_line(labelled, words):
    *_, line = run(*words.split(), status=2).stderr.decode("cp1252").splitlines()
    assert line.startswith("Error: ") and 'pip install ".[torch]"' in line


def test_a_network_without_a_graph_names_the_extra(tmp_path, monkeypatch):
    from emocore.errors import ModelError
    from emocore.plugin import NetworkInput, NetworkSpec, Resources

    (tmp_path / "outsider.py").write_text("import torch")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ModelError, match=r'^[^\n]*pip install "\.\[torch\]"[^\n]*$'):
        Resources().network(NetworkSpec("outsider:build", ("face",), (NetworkInput((2,)),))).load()


@pytest.mark.parametrize(
    "words", ["--help", "models", "plugins", "plugins face", "group tags photo.jpg", "new-plugin Плагин --name brows"]
)
def test_the_other_commands_print(words):
    shutil.copy(SAMPLE_PHOTO, "photo.jpg")
    outcome = run(*words.split())
    assert outcome.stdout or outcome.stderr
