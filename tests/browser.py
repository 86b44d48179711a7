"""Fixtures that drive the Chromium on PATH."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

MARKUP = "<img src=x onerror=alert(1)><!--<script>&amp;'.jpg"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a dialog or a breach of the page's policy. `requested` lists its requests."""
    opened = browser.new_page(viewport={"width": 1280, "height": 900})
    opened.set_default_timeout(60_000)
    trouble, opened.requested = [], []
    opened.on("pageerror", lambda error: trouble.append(error))
    opened.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    opened.on("console", lambda line: "Content Security Policy" in line.text and trouble.append(line.text))
    opened.on(
        "request", lambda request: request.url.startswith(("data:", "blob:")) or opened.requested.append(request.url)
    )
    yield opened
    opened.close()
    assert not trouble


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    return page.evaluate("document.documentElement.scrollWidth") <= 360
