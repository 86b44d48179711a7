import os
from typing import ClassVar

import numpy as np
import pytest

from emocore import SAMPLE_PHOTO, Failure, Pipeline
from emocore.errors import PluginError
from emocore.hooks import Announcement
from emocore.plugin import Evidence, Modality

HOOK = "from emocore.hooks import *\n@hookimpl\ndef emocore_components(): return [Announcement({})]\n"
INSTALLED = {
    "crashing": "raise RuntimeError('no licence key')",
    "future": HOOK.format("'future', 'modality', 'future:X', 2"),
    "copycat": HOOK.format("'face', 'modality', 'copycat:X', 1"),
    "hollow": HOOK.format("'hollow', 'modality', 'no_such_module:X', 1"),
    "greeter": HOOK.format("'face', 'command', 'greeter:hello', 1, 'Says hello'")
    + "import click\nhello = click.command()(click.argument('name')(lambda name: print('hello', name)))",
    "usurper": HOOK.format("'models', 'command', 'no_such_module:X', 1"),
    "dud": HOOK.format("'dud', 'command', 'no_such_module:X', 1"),
    "plain": HOOK.format("'plain', 'command', 'os:getcwd', 1"),
}


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    for name, code in INSTALLED.items():
        (site / f"{name}.py").write_text(code)
        (info := site / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[emocore]\n{name} = {name}\n")
    return {**os.environ, "PYTHONPATH": str(site), "COLUMNS": "200"}


def test_broken_plugins_are_listed_with_their_errors(emocore, broken):
    listing = emocore("plugins", env=broken).stdout
    for error in ("no licence key", "targets plugin API 2", "name is taken by emocore-framework", "no_such_module"):
        assert error in listing


def test_broken_plugins_harm_no_other_run(emocore, broken):
    outcome = emocore("run", SAMPLE_PHOTO, "--modalities", "face", env=broken)
    assert outcome.records()[0]["people"][0]["emotion"] == "happy"


@pytest.mark.parametrize(("name", "error"), [("crashing", "licence key"), ("future", "API 2"), ("hollow", "no_such")])
def test_a_run_that_asks_for_one_is_told_why_not(emocore, broken, name, error):
    outcome = emocore("run", SAMPLE_PHOTO, "--modalities", f"face,{name}", env=broken)
    assert outcome.returncode == 2
    assert error in outcome.stderr
    assert "Traceback" not in outcome.stderr


def test_a_plugin_adds_a_command_and_displaces_nothing(emocore, broken):
    assert emocore("face", "Ann", env=broken).stdout == "hello Ann\n"
    assert "Says hello" in emocore("plugins", env=broken).stdout
    assert "Model folder" in emocore("models", env=broken).stdout
    assert "face.threshold" in emocore("plugins", "face", env=broken).stdout


@pytest.mark.parametrize(
    ("name", "error"), [("dud", "no_such"), ("plain", "click command"), ("gait", "No such command")]
)
def test_a_command_that_cannot_run_says_why(emocore, broken, name, error):
    outcome = emocore(name, env=broken)
    assert (outcome.returncode, error in outcome.stderr, "Traceback" in outcome.stderr) == (2, True, False)


class Careless(Modality):
    answers: ClassVar = {
        101: lambda: [],
        102: lambda: [Evidence(np.full(3, 1 / 3))],
        103: lambda: [Evidence(np.full(7, np.nan))],
        104: lambda: [Evidence(np.full(7, 0.5))],
        105: lambda: [Evidence(dimensions={"valence": float("nan")})],
        106: lambda: [Evidence(features=np.array([np.nan]))],
        107: lambda: [np.full(7, 1 / 7)],
        108: lambda: 1 / 0,
    }

    def predict(self, batch):
        if answer := next(filter(None, (self.answers.get(frame.width) for frame in batch.frames)), None):
            return answer()
        return [Evidence(np.full(7, 1 / 7)) for _ in batch.rows]


@pytest.fixture(scope="module")
def careless():
    plugin = Announcement("careless", "modality", f"{__name__}:Careless", 1)
    with Pipeline(["careless"], plugins=[plugin], face_crops=True) as pipeline:
        yield pipeline


@pytest.mark.parametrize("width", Careless.answers)
def test_a_wrong_answer_names_the_plugin(careless, astronaut, width):
    with pytest.raises(PluginError, match="Plugin 'careless'"):
        careless(astronaut[:100, :width])


def test_a_plugin_that_fails_on_one_photo_fails_that_photo_alone(careless, tmp_path):
    from PIL import Image

    for width in (100, 108, 120):
        Image.new("RGB", (width, 100)).save(tmp_path / f"{width}.png")
    assert [isinstance(record, Failure) for record in careless.run(tmp_path)] == [False, True, False]
