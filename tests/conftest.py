"""Fixtures for all tests. Pictures are the public-domain ones that scikit-image ships."""

import json
import subprocess
import sys

import av
import numpy as np
import pytest
import skimage.data

from emocore import Pipeline
from emocore.testing.walkers import Walker


@pytest.fixture(scope="session")
def astronaut():
    """512x512: one smiling person, seen from the waist up, with her face at about (178, 68, 273, 177)."""
    image = skimage.data.astronaut()
    image.flags.writeable = False
    return image


@pytest.fixture(scope="session")
def no_people():
    return skimage.data.coffee()


@pytest.fixture(scope="session")
def face_pipeline():
    with Pipeline(["face"], device="cpu") as pipeline:
        yield pipeline


@pytest.fixture(scope="session")
def write_video():
    def write(path, frames, rate=25, codec="libx264", **container_options):
        with av.open(str(path), "w", options=container_options) as container:
            stream = container.add_stream(codec, rate=rate, options={"crf": "18", "preset": "ultrafast"})
            stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
            for image in frames:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")))
            container.mux(stream.encode())
        return path

    return write


@pytest.fixture(scope="session")
def emocore():
    """Run the real command. The outcome's `records()` are the JSON lines of its stdout."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "emocore", *map(str, arguments)]
        outcome = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        outcome.records = lambda: [json.loads(line) for line in outcome.stdout.splitlines()]
        return outcome

    return run


@pytest.fixture(scope="session")
def default_pipeline():
    with Pipeline(device="cpu") as pipeline:
        yield pipeline


@pytest.fixture(scope="session")
def walker():
    """Makes a stick figure, as a function from time to pose."""
    return Walker
