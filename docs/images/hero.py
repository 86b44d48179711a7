"""Makes hero.jpg, the report's card for NASA's public-domain portrait of Eileen Collins: `python docs/images/hero.py`.

It needs the `dev` extra, and Chromium on PATH.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import skimage.data
from PIL import Image
from playwright.sync_api import sync_playwright

COMMANDS = (
    "run astronaut.png --explainers scene,anomaly,explanation,pictures -o results.jsonl",
    "report results.jsonl -o report.html",
)

with TemporaryDirectory() as folder, sync_playwright() as playwright:
    Image.fromarray(skimage.data.astronaut()).save(Path(folder, "astronaut.png"))
    for command in COMMANDS:
        subprocess.run([sys.executable, "-m", "emocore", *command.split()], cwd=folder, check=True)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1180, "height": 900}, device_scale_factor=1.5)
    page.goto(Path(folder, "report.html").as_uri())
    page.locator("article").screenshot(path=Path(__file__).with_name("hero.jpg"), quality=85)
