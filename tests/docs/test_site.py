import subprocess
import sys
from html.parser import HTMLParser

import pytest

import emocore
import emocore.plugin
from tests.docs.test_docs import ROOT


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Built strictly: a broken link or anchor, a page outside the navigation or a malformed docstring fails."""
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "sphinx", "-q", "-W", ROOT / "docs", folder]
    outcome = subprocess.run(command, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stderr[-4000:]
    return folder


class Loads(HTMLParser):
    """The addresses that a browser fetches without a click."""

    def __init__(self):
        super().__init__()
        self.addresses = []

    def handle_starttag(self, tag, attrs):
        self.addresses += [value for key, value in attrs if key == "src" or (tag, key) == ("link", "href")]


def test_the_site_loads_only_its_own_files(site):
    loads = Loads()
    for page in site.glob("*.html"):
        loads.feed(page.read_text(encoding="utf-8"))
    files = {address.split("?")[0] for address in loads.addresses} - {"#"}
    assert files and [name for name in files if not (site / name).is_file()] == []
    for sheet in site.rglob("*.css"):
        style = sheet.read_text(encoding="utf-8").replace('"', "").replace("'", "")
        assert not any(start in style for start in ("url(http", "url(//", "@import http")), sheet.name


@pytest.mark.parametrize("module", [emocore, emocore.plugin], ids=lambda module: module.__name__)
def test_the_reference_has_every_public_class_and_function(site, module):
    page = (site / "api.html").read_text(encoding="utf-8")
    names = [name for name in module.__all__ if getattr(getattr(module, name), "__name__", None) == name]
    shown = [name for name in names if f'id="{module.__name__}.{name}"' in page or f'id="emocore.{name}"' in page]
    assert names and shown == names
