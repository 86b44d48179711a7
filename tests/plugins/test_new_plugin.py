import os
import subprocess
import sys

import pytest

from emocore import SAMPLE_PHOTO


def test_a_new_plugin_installs_votes_and_passes_its_own_tests(emocore, tmp_path):
    assert emocore("new-plugin", tmp_path / "kit", "--name", "mouth_lift").returncode == 0
    install = ["pip", "install", "--no-deps", "--no-build-isolation", "--no-index", "--target", "site", "./kit"]
    subprocess.run([sys.executable, "-m", *install], cwd=tmp_path, check=True, capture_output=True)
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *sys.path])}

    (person,) = emocore("run", SAMPLE_PHOTO, "--modalities", "face,mouth_lift", env=env).records()[0]["people"]
    assert person["modalities"]["mouth_lift"]["weight"] > 0
    assert person["scores"] != person["modalities"]["face"]["scores"]
    own = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path / "kit", env=env, capture_output=True, text=True
    )
    assert "8 passed" in own.stdout


@pytest.mark.parametrize(("name", "error"), [("my plugin", "cannot name"), ("face", "taken"), ("fine", "exists")])
def test_a_wrong_request_writes_nothing(emocore, tmp_path, name, error):
    (tmp_path / "README.md").write_text("mine")
    outcome = emocore("new-plugin", tmp_path, "--name", name)
    assert (outcome.returncode, error in outcome.stderr) == (2, True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("README.md", "mine")]
