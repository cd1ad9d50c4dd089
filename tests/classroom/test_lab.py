import json
import os
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest

from cgplib.lab import folder_and_options, lab


def test_bad_arguments_are_refused_before_any_work(originals, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="cannot write the notebooks"):
        lab(tmp_path / "file", ["--allow-root"])
    with pytest.raises(ValueError, match="inside the original"):
        lab(originals / "mine", ["--allow-root"])
    with pytest.raises(ValueError, match="port must be"):
        lab(tmp_path / "new", port=70_000)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("words", "folder"),
    [
        ("--allow-root --ip 127.0.0.1", None),
        ("mine --allow-root --ip 127.0.0.1", Path("mine")),
        ("--allow-root mine --ip=127.0.0.1", Path("mine")),
        ("--allow-root --ip 127.0.0.1 mine", Path("mine")),
    ],
)
def test_the_folder_may_stand_anywhere_among_jupyters_options(words, folder):
    assert folder_and_options(words.split()) == (folder, ["--allow-root", "--ip=127.0.0.1"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--prepar mine", "has the option --prepar"),
        ("--ip", "needs a value"),
        ("a b", "one folder"),
    ],
)
def test_a_slip_among_the_options_is_refused(words, message):
    with pytest.raises(ValueError, match=message):
        folder_and_options(words.split())


def test_root_is_told_what_to_pass(originals, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0, raising=False)
    monkeypatch.setattr("jupyter_core.paths.jupyter_config_path", lambda: [str(tmp_path)])
    with pytest.raises(PermissionError, match="add --allow-root"):
        lab(tmp_path / "new")
    assert not (tmp_path / "new").exists()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
@pytest.mark.parametrize("ending", [subprocess.Popen.terminate, subprocess.Popen.kill])
def test_the_server_wants_its_token_and_leaves_no_process(originals, tmp_path, ending):
    jupyter = tmp_path / "jupyter"
    jupyter.mkdir()
    # The language server extension would start short-lived processes of its own.
    settings = {"allow_root": True, "jpserver_extensions": {"jupyter_lsp": False}}
    (jupyter / "jupyter_server_config.json").write_text(json.dumps({"ServerApp": settings}))
    folders = {f"JUPYTER_{kind}_DIR": str(jupyter) for kind in ("CONFIG", "DATA", "RUNTIME")}
    cold = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}  # So the compiler is still busy at the end.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["cgplib.cli", "lab", tmp_path / "mine", "--no-browser", "--port", str(port)]
    server = subprocess.Popen([sys.executable, "-m", *command], env=os.environ | folders | cold)
    try:
        wait_for(lambda: list(jupyter.glob("jpserver-*-open.html")))  # Written after the JSON.
        info = json.loads(next(jupyter.glob("jpserver-*.json")).read_text())
        assert info["hostname"] == "localhost" and info["token"]

        def get(path):
            connection = HTTPConnection("127.0.0.1", info["port"], timeout=60)
            try:
                connection.request("GET", path)
                return connection.getresponse()
            except ConnectionRefusedError:
                return None

        assert "/lab/tree/00_start_here.ipynb" in wait_for(lambda: get("/")).getheader("Location")
        assert get("/api/contents/classroom/lesson.ipynb").status == 403
        assert get(f"/api/contents/classroom/lesson.ipynb?token={info['token']}").status == 200
        children = psutil.Process(server.pid).children(recursive=True)
        assert any("cgplib.widgets.warm" in child.cmdline() for child in children)
        ending(server)
        server.wait(60)
        wait_for(lambda: all(map(ended, children)))
        assert not list((tmp_path / "cache").rglob("tournament*"))  # It did not run to its end.
    finally:
        server.kill()
        server.wait()
