"""The store, against a package index on loopback."""

import hashlib
import http.server
import os
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest.mock import Mock

import pytest

from emocore.errors import ModelError
from emocore.files import sha256
from emocore.models.registry import ModelEntry, Registry, registry
from emocore.models.store import ModelStore

WEIGHTS = b"weights" * 1000
WHEEL = "toy-1.0-py3-none-any.whl"


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    (tmp_path / "index" / "toy").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "index" / "toy" / WHEEL, "w") as wheel:
        wheel.writestr("toy/net.bin", WEIGHTS)
        wheel.writestr("toy-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1.0\n")
        wheel.writestr("toy-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    served = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            if self.path.endswith(".whl"):
                served.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "index")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")
        monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
        yield served
        server.shutdown()


def store_at(root, content=WEIGHTS, wheel="toy==1.0"):
    entry = ModelEntry(
        source={"wheel": wheel, "folder": "toy"},
        files={"net.bin": hashlib.sha256(content).hexdigest()},
        commercial_use=True,
        **dict.fromkeys(["summary", "licence", "training_data", "preprocessing"], "none"),
    )
    return ModelStore(root, known=Registry(models={"toy": entry}, presets={}))


def test_stores_that_start_at_once_fetch_once(tmp_path, downloads):
    with ThreadPoolExecutor(3) as pool:
        files = list(pool.map(lambda _: store_at(tmp_path / "models").file("toy").read_bytes(), range(3)))
    assert files == [WEIGHTS] * 3
    assert len(downloads) == 1


@pytest.mark.parametrize("in_a_file", [False, True])
def test_pips_rules_for_installing_do_not_block_the_fetch(tmp_path, downloads, monkeypatch, in_a_file):
    (tmp_path / "pins.txt").write_text("toy==0.5")
    rules = {"constraint": str(tmp_path / "pins.txt"), "require-hashes": "1"}
    (tmp_path / "pip.conf").write_text("[download]\n" + "".join(f"{key} = {one}\n" for key, one in rules.items()))
    for key, value in ({"config-file": str(tmp_path / "pip.conf")} if in_a_file else rules).items():
        monkeypatch.setenv(f"PIP_{key.upper().replace('-', '_')}", value)
    assert store_at(tmp_path / "models").file("toy").read_bytes() == WEIGHTS


def test_what_a_read_only_folder_lacks_is_made_in_the_users_cache(tmp_path, monkeypatch):
    (root := tmp_path / "models").mkdir()
    monkeypatch.setattr("emocore.models.store.user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(os, "access", lambda path, _: path != root)  # permissions would not stop an administrator
    make = Mock(side_effect=lambda path: path.write_text("whole"))
    assert {store_at(root).derived("net.onnx", make) for _ in range(2)} == {tmp_path / "cache/derived/net.onnx"}
    assert (make.call_count, list(root.iterdir())) == (1, [])


def test_a_wrong_checksum_leaves_nothing(tmp_path, downloads):
    store = store_at(tmp_path / "models", b"other")
    with pytest.raises(ModelError, match="checksum"):
        store.file("toy")
    assert not store.has("toy")


def test_a_failed_fetch_says_how_to_work_offline(tmp_path, downloads):
    with pytest.raises(ModelError, match="emocore models --fetch"):
        store_at(tmp_path / "models", wheel="toy==2.0").file("toy")


def damage(path):
    """As quietly as can be: the size and the date stay."""
    before = path.stat()
    path.write_bytes(b"X" + path.read_bytes()[1:])
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # the file system's clock is coarse
        path.touch()
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def hashed(monkeypatch, tmp_path):
    """The files that are read to be checked, with every file counting as large."""
    paths = []
    monkeypatch.setattr("emocore.models.checksums._ALWAYS_READ_BYTES", 0)
    monkeypatch.setattr("emocore.models.checksums.sha256", lambda path: paths.append(path) or sha256(path))
    monkeypatch.setattr("emocore.models.checksums.user_cache_path", lambda _: tmp_path / "cache")
    return paths


def test_a_damaged_file_is_named_and_fetched_again(tmp_path, downloads, hashed, caplog):
    path = store_at(tmp_path / "models").file("toy")
    for _ in range(3):
        store_at(tmp_path / "models").file("toy")
    assert (hashed, len(downloads)) == ([path], 1)
    damage(path)
    assert store_at(tmp_path / "models").file("toy").read_bytes() == WEIGHTS
    assert caplog.messages == [f"{path} is damaged, so it is fetched again."]


def test_a_damaged_file_that_cannot_be_fetched_is_not_used(tmp_path, monkeypatch):
    store = store_at(tmp_path)
    (path := tmp_path / f"toy-{store.digest('toy')[:8]}" / "net.bin").parent.mkdir()
    path.write_bytes(WEIGHTS[:-1])
    monkeypatch.setattr("emocore.models.store.download", Mock(side_effect=OSError("no network")))
    with pytest.raises(ModelError, match=r"net\.bin is damaged, and cannot be fetched again.*no network"):
        store.file("toy")


@pytest.mark.parametrize("is_from_0_2", [False, True])
def test_a_converted_file_is_made_again_only_if_damaged(tmp_path, hashed, caplog, is_from_0_2):
    make = Mock(side_effect=lambda path: path.write_text("whole"))
    if is_from_0_2:
        (tmp_path / "derived").mkdir()
        make(tmp_path / "derived" / "net.onnx")
    for _ in range(3):
        path = store_at(tmp_path).derived("net.onnx", make)
    assert (make.call_count, hashed) == (1, [path])
    damage(path)
    assert store_at(tmp_path).derived("net.onnx", make).read_text() == "whole"
    assert caplog.messages == [f"{path} is damaged, so it is made again."]


def test_a_folder_that_takes_no_notes_is_not_read_at_each_start(tmp_path, hashed):
    (root := tmp_path / "models").mkdir()
    (root / "checked").touch()  # permissions would not stop an administrator
    for _ in range(4):
        path = store_at(root).derived("net.onnx", lambda path: path.write_text("whole"))
    assert hashed == [path]


def test_an_interrupted_conversion_is_made_again(tmp_path):
    def interrupted(path):
        path.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store_at(tmp_path).derived("net.onnx", interrupted)
    assert store_at(tmp_path).derived("net.onnx", lambda path: path.write_text("whole")).read_text() == "whole"


@pytest.mark.parametrize("name", [name for name, entry in registry().models.items() if entry.source.bundled])
def test_bundled_weights_are_those_in_the_registry(name):
    entry, folder = registry().model(name), ModelStore().file(name).parent
    assert {file: sha256(folder / file) for file in entry.files} == entry.files
    assert entry.recipe


def test_the_listing_gives_every_licence(emocore):
    listing = " ".join(emocore("models").stdout.split())
    for name, entry in registry().models.items():
        assert f"{name}: " in listing
        assert " ".join(entry.licence.split()[:3]) in listing
