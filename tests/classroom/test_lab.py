import json
import os
import signal
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection

import nbformat
import psutil
import pytest

from cgplib.classroom.lab import lab, notebooks_in
from cgplib.papers import folders


def files(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_only_missing_notebooks_are_copied(originals, tmp_path, capsys):
    folder = notebooks_in(tmp_path / "my course")
    copies = ["00_start_here.ipynb", "classroom/lesson.ipynb", "walker_miller/parity.ipynb"]
    assert files(folder) == copies
    (folder / copies[0]).unlink()
    (folder / copies[1]).write_text("my answers")
    notebooks_in(folder)
    assert files(folder) == copies
    assert (folder / copies[1]).read_text() == "my answers"
    assert "Kept 1 that differ" in capsys.readouterr().out


def test_lessons_alone_are_handed_out_without_their_outputs(originals, tmp_path):
    names = "classroom/lesson.ipynb", "00_start_here.ipynb"
    for name in names:
        notebook = nbformat.read(originals / name, 4)
        notebook.cells[0].outputs = [nbformat.v4.new_output("stream", text="the answer")]
        nbformat.write(notebook, originals / name)
    folder = notebooks_in(tmp_path / "mine")
    assert ["the answer" in (folder / name).read_text() for name in names] == [False, True]


def test_a_checkout_opens_in_place_and_an_installation_on_a_copy(originals, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert notebooks_in(None) == originals
    monkeypatch.setattr(folders, "in_checkout", lambda: False)
    assert notebooks_in(None) == tmp_path.resolve() / "cgplib-notebooks"


def test_bad_arguments_are_refused_before_any_work(originals, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="cannot write the notebooks"):
        lab(tmp_path / "file")
    with pytest.raises(ValueError, match="inside the original"):
        lab(originals / "mine")
    with pytest.raises(ValueError, match="port must be"):
        lab(tmp_path / "new", port=70_000)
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


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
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
        assert any("cgplib.classroom.warm" in child.cmdline() for child in children)
        server.send_signal(ending)
        server.wait(60)
        wait_for(lambda: all(map(ended, children)))
        assert not list((tmp_path / "cache").rglob("tournament*"))  # It did not run to its end.
    finally:
        server.kill()
        server.wait()
