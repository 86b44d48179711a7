import pytest

from emocore.files import replacing


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    (path := tmp_path / "notes.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert {one.name: one.read_text() for one in tmp_path.iterdir()} == {"notes.txt": "old"}
    with replacing(path) as file:
        file.write(b"new")
    assert {one.name: one.read_text() for one in tmp_path.iterdir()} == {"notes.txt": "new"}
