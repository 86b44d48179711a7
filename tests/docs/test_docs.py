import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import cbook
from PIL import Image, ImageEnhance
from pympi import Eaf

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
    (folder / "recordings").mkdir()
    smiling, serious = (
        np.asarray(Image.open(folder / "photos" / f"{one}.jpg"))[:256] for one in ("smiling", "serious")
    )
    for name, pair in {"pair01": (smiling, serious), "pair02": (serious, smiling)}.items():
        frames = [np.hstack([_swaying(one, at) for one in pair]) for at in range(45)]
        for frame in frames[18:33] if name == "pair02" else ():
            frame[:, :256] = frame[:, :256].mean((0, 1))
        write_video(folder / "recordings" / f"{name}.mp4", frames, rate=15)
    return folder


def _swaying(photo, at):
    """A face that never changed would be taken for a picture on the wall."""
    picture = Image.fromarray(photo).rotate(6 * np.sin(at / 3), Image.Resampling.BILINEAR)
    return np.asarray(picture)


def check_study(folder):
    """The smiling person is the first pair's parent, on the left, and the second's, on the right."""
    rows = pd.read_csv(folder / "summary.csv").set_index(["name", "question"]).sort_index()
    assert len(rows) == 12 and (rows.xs("rest", level=1)["movements_smile_change"] == 0).all()
    smiles = rows.groupby("role")["movements_smile"]
    assert smiles.min()["parent"] > smiles.max()["child"] + 0.3
    assert rows["read_share"]["C02", "homework"] < 0.5 < rows["read_share"].drop(("C02", "homework")).min()
    assert pd.read_csv(folder / "synchrony.csv")["r_peak"].notna().tolist() == [True, True]
    document = Eaf(folder / "elan" / "pair02.eaf")
    assert document.get_annotation_data_for_tier("P02 emotion") == [(0, 3000, "happy")]
    assert document.get_annotation_data_for_tier("C02 gaps") == [(1200, 2200, "not in view")]
    assert "P02 speaking" in document.get_tier_names() and "MediaPipe Iris" in (folder / "methods.md").read_text()


def shown_output(page):
    return re.search(r"```text\n(.*?)```", page.read_text(), re.DOTALL)[1]


def words(text):
    return " ".join(re.findall(r"[A-Za-z]+", text))


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, media, tmp_path):
    shutil.copytree(media, tmp_path / "work")
    (tmp_path / "site").mkdir()
    # What a page installs goes to a folder of its own.
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": os.pathsep.join(filter(None, [str(tmp_path / "site"), os.environ.get("PYTHONPATH")])),
        "PIP_TARGET": str(tmp_path / "site"),
        "EMOCORE_CACHE": str(tmp_path / "features"),
        "PIP_NO_DEPS": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # to pip, this turns the isolation off
    }
    command = [sys.executable, Path(__file__).with_name("run_page.py"), page]
    outcome = subprocess.run(command, cwd=tmp_path / "work", env=env, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stdout[-2000:] + outcome.stderr[-4000:]
    if page.name == "study.md":
        check_study(tmp_path / "work")
        assert shown_output(page) in outcome.stdout
    if page.name == "first-run.md":
        # A last digit may differ between CPUs.
        for shown in (page, ROOT / "README.md"):
            assert words(shown_output(shown)) in words(outcome.stdout)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)$", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(ROOT.glob("*.md")), ids=lambda page: page.name)
def test_links_from_outside_the_site_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = ROOT / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
