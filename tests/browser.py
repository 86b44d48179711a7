"""Fixtures that drive the Chromium and the Firefox on PATH. Each has a made-up camera."""

import shutil

import pypdfium2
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
        camera = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
        yield playwright.chromium.launch(executable_path=program, args=quiet + camera)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    """Through Selenium, since Playwright drives only its own build. `downloads` is where files are saved."""
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("needs firefox and geckodriver on PATH")
    from selenium import webdriver

    options, downloads = webdriver.FirefoxOptions(), tmp_path_factory.mktemp("downloads")
    options.binary_location = program
    options.add_argument("-headless")
    camera = {"media.navigator.streams.fake": True, "media.navigator.permission.disabled": True}
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    for name, value in (camera | saving).items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as opened:
        opened.set_window_size(1280, 900)
        opened.downloads = downloads
        yield opened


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


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path()


def printed(pdf):
    """The text of a PDF, and its pages as pictures."""
    pages = list(pypdfium2.PdfDocument(pdf))
    return " ".join(one.get_textpage().get_text_range() for one in pages), (one.render().to_pil() for one in pages)


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    return page.evaluate("document.documentElement.scrollWidth") <= 360
