import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib import cbook
from PIL import Image, ImageEnhance

from emocore import SAMPLE_PHOTO
from tests.docs.run_page import BLOCK

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITH_EXAMPLES = [page for page in PAGES if {"sh", "python"} & {block[0] for block in BLOCK.findall(page.read_text())}]


@pytest.fixture(scope="module")
def media(tmp_path_factory, astronaut, write_video):
    """The files that the examples name."""
    folder = tmp_path_factory.mktemp("media")
    shutil.copy(SAMPLE_PHOTO, folder / "photo.jpg")
    write_video(folder / "clip.mp4", [np.roll(astronaut[::2, ::2], at, axis=1) for at in range(8)])
    (folder / "photos").mkdir()
    for label, path in {"smiling": SAMPLE_PHOTO, "serious": cbook.get_sample_data("grace_hopper.jpg", False)}.items():
        photo = Image.open(path).reduce(2)
        photo.save(folder / "photos" / f"{label}.jpg")
        (folder / "labelled" / label).mkdir(parents=True)
        for at in range(12):
            varied = ImageEnhance.Brightness(photo.rotate(4 * at - 22, translate=(3 * at, at))).enhance(0.7 + at / 25)
            varied.save(folder / "labelled" / label / f"{at}.jpg")
    return folder


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, media, tmp_path):
    shutil.copytree(media, tmp_path / "work")
    (tmp_path / "site").mkdir()
    # What a page installs goes to a folder of its own.
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(tmp_path / "site"),
        "PIP_TARGET": str(tmp_path / "site"),
        "EMOCORE_CACHE": str(tmp_path / "features"),
        "PIP_NO_DEPS": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # to pip, this turns the isolation off
    }
    command = [sys.executable, Path(__file__).with_name("run_page.py"), page]
    outcome = subprocess.run(command, cwd=tmp_path / "work", env=env, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stdout[-2000:] + outcome.stderr[-4000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
