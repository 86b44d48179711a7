import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from emocore.cli.run import run as run_command

FACE = ["--modalities", "face", "--device", "cpu", "--threads", "1"]


@pytest.fixture(scope="session")
def room(astronaut):
    """A grey picture with a face in each of the named seats, which run from 0 to 2."""
    face = cv2.resize(astronaut[30:220, 130:320], (64, 64), interpolation=cv2.INTER_AREA)

    def picture(*seats):
        image = np.full((128, 288, 3), 140, np.uint8)
        for seat in seats:
            image[32:96, 16 + 96 * seat : 80 + 96 * seat] = face
        return image

    return picture


@pytest.fixture(scope="session")
def media(tmp_path_factory, room, write_video):
    """A folder with a video of two people, a broken file, a photo and a video in which the second frame is empty."""
    folder = tmp_path_factory.mktemp("media")
    write_video(folder / "a.mp4", [room(0, 2)] * 12, rate=10)
    (folder / "b.jpg").write_text("no photo")
    cv2.imwrite(str(folder / "c.png"), room(1)[..., ::-1])
    write_video(folder / "d.mp4", [room(1), room(), room(1), room(1)], rate=10)
    return folder


@pytest.fixture(scope="session")
def long_clip(tmp_path_factory, room, write_video):
    """Long enough to be interrupted."""
    return write_video(tmp_path_factory.mktemp("long") / "long.mp4", [room(1)] * 200, rate=10)


@pytest.fixture(scope="session")
def run():
    """`emocore run --modalities face` in this process. What would exit with status 2 is raised."""
    return lambda *words: CliRunner().invoke(run_command, [*FACE, *map(str, words)], catch_exceptions=False)


@pytest.fixture(scope="session")
def long_clip_lines(run, long_clip):
    return run(long_clip).stdout_bytes


@pytest.fixture
def start():
    """The real command, in the background."""
    with ExitStack() as started:

        def launch(*words, **options):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
            command = [sys.executable, "-m", "emocore", "run", *FACE, *map(str, words)]
            process = started.enter_context(subprocess.Popen(command, **pipes | options))
            started.callback(process.send_signal, signal.SIGKILL)
            return process

        yield launch


@pytest.fixture(scope="session")
def wait_for_lines():
    def wait(process, path, lines):
        while not (path.exists() and path.read_bytes().count(b"\n") >= lines):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.01)

    return wait
