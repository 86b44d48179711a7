import io
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from PIL import Image

from emocore import Pipeline
from tests.browser import browser, firefox, page  # noqa: F401
from tests.server.stand_in import PLUGINS, Glow, serving


@contextmanager
def served(folder, *arguments):
    """The real command on a free loopback port, with `folder` for its temporary files."""
    command = [sys.executable, "-m", "emocore", "serve", "--port", "0", *arguments]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"TMPDIR": str(folder)}
    ) as process:
        try:
            url = next(found for line in process.stderr if (found := re.search(r"http://127\S+", line)))[0]
            yield SimpleNamespace(url=url, port=int(url.rpartition(":")[2]), folder=folder, process=process)
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    options = ("--modalities", "face,posture", "--explainers", "explanation", "--max-upload", "2", "--queue", "2")
    with served(tmp_path_factory.mktemp("served"), *options) as running:
        yield running


@pytest.fixture(scope="session")
def locked_server(tmp_path_factory):
    with served(tmp_path_factory.mktemp("locked"), "--modalities", "face", "--token", "sesame") as running:
        yield running


@pytest.fixture
def own_server(tmp_path):
    with served(tmp_path, "--modalities", "face") as running:
        yield running


@pytest.fixture(scope="session")
def glow_pipeline():
    with Pipeline("glow", plugins=PLUGINS, face_crops=True, explainers=[], device="cpu", threads=1) as pipeline:
        yield pipeline


@pytest.fixture
def glow_server(glow_pipeline):
    """In this process, with no model. `Glow.hold_at` stops its analysis at a frame."""
    with serving(glow_pipeline, upload_mb=2) as running:
        yield running
        Glow.release()


@pytest.fixture(scope="session")
def photo(astronaut):
    encoded = io.BytesIO()
    Image.fromarray(astronaut).save(encoded, "JPEG")
    return encoded.getvalue()


@pytest.fixture(scope="session")
def clip(tmp_path_factory, astronaut, write_video):
    frames = [astronaut[:256, 80 + at : 336 + at] for at in range(30)]
    return write_video(tmp_path_factory.mktemp("clip") / "clip.mp4", frames, rate=10, movflags="faststart")
