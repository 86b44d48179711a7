import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_built_wheel_runs_the_main_job_outside_the_checkout(tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--target", tmp_path / "site", ROOT], check=True, capture_output=True)
    assert {path.name for path in (tmp_path / "site").iterdir() if "." not in path.name} == {
        "bin",
        "emocore",
        "emocore_plugins",
    }
    code = (
        "import emocore, emocore_plugins\n"
        "print(emocore.__file__, emocore_plugins.__file__, sep='\\n')\n"
        "print(emocore.Pipeline(['face', 'posture'])(emocore.SAMPLE_PHOTO).people[0].emotion)"
    )
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    *homes, emotion = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=env, text=True
    ).splitlines()
    assert all(Path(home).is_relative_to(tmp_path) for home in homes)
    assert emotion == "happy"
