import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from cgplib.writing import write_together, write_whole

posix = pytest.mark.skipif(os.name != "posix", reason="needs permissions and links")


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_file_keeps_its_permissions_and_its_links(tmp_path, mode):
    path, link = tmp_path / "run.json", tmp_path / "link"
    path.touch()
    path.chmod(mode)
    link.symlink_to(path)
    write_whole(link, "new")
    assert link.is_symlink() and path.read_text() == "new" and path.stat().st_mode & 0o777 == mode


def test_two_writers_never_mix(tmp_path):
    texts = [letter * 100_000 for letter in "abcd"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_whole, [tmp_path / "file"] * 40, texts * 10))
    assert list(contents(tmp_path).values()) in [[text] for text in texts]


def test_files_change_together_or_not_at_all(tmp_path, monkeypatch):
    write_together({tmp_path / name: "old" for name in ("changed", "deleted", "open")})
    before, replace = contents(tmp_path), os.replace
    changes = {"changed": "new", "deleted": None, "added": "new", "open": "new"}
    files = {tmp_path / name: content for name, content in changes.items()}

    def as_on_windows(source, target):
        if target.name == "open":
            raise PermissionError
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(PermissionError, match="cannot replace"):
        patch.setattr(os, "replace", as_on_windows)
        write_together(files)
    assert contents(tmp_path) == before
    write_together(files)
    assert contents(tmp_path) == dict.fromkeys(["changed", "added", "open"], "new")
