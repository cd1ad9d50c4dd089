"""The commands, from a read-only copy that pip has built and installed from a local git URL."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pandas as pd
import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "cgplib.cli"]
OWN_MODULE = """\
import cgplib as cgp


def redraw(genes, tools):
    for _ in range(6):
        tools.redraw(genes, tools.below(len(genes)))


OPERATOR = cgp.Operator(redraw)
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def without_privilege():
    """A prefix under which root, too, cannot write to read-only folders, where there is one."""
    prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    works = shutil.which("setpriv") and not subprocess.run([*prefix, "true"]).returncode
    return prefix if works and os.geteuid() == 0 else []


def set_writable(folder, writable):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if writable else 0o555)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The options that start a process with that copy, in an empty folder."""
    source, site, work, home = map(tmp_path_factory.mktemp, ("source", "site", "work", "home"))
    for folder in ("cgplib", "notebooks", "figures"):
        unwanted = shutil.ignore_patterns("__pycache__", ".*", "*.pdf")
        shutil.copytree(ROOT / folder, source / folder, ignore=unwanted)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    author = ["-c", "user.name=cgplib", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], [*author, "commit", "--message", "All"]):
        run("git", *step, cwd=source)
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"]
    url = f"git+{source.as_uri()}"
    run(sys.executable, "-m", "pip", "install", *offline, "--no-compile", "--target", site, url)
    set_writable(site, False)
    ours = ("CGPLIB_", "NUMBA_CACHE", "XDG_", "JUPYTER")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    options = {"cwd": work, "env": environment | {"PYTHONPATH": str(site), "HOME": str(home)}}
    where = run(sys.executable, "-c", "import cgplib; print(cgplib.__file__)", **options)
    assert Path(where.strip()).is_relative_to(site)
    yield options
    set_writable(site, True)


def test_a_quick_pass_writes_every_table_figure_and_verdict(installed):
    out = installed["cwd"] / "out"
    run(*without_privilege(), *COMMAND, "reproduce", "--quick", "--out", out, **installed)

    for paper, tables, figures in (("walker_miller", 16, 11), ("wilson_banzhaf", 2, 6)):
        expected = {f"table_{n:02}.{x}" for n in range(1, tables + 1) for x in ("csv", "md", "tex")}
        expected |= {f"figure_{n:02}.{x}" for n in range(1, figures + 1) for x in ("png", "pdf")}
        assert expected <= {path.name for path in (out / paper).iterdir()}
    assert len(pd.read_csv(out / "scorecard.csv")) == 90
    assert len(pd.read_csv(out / "claims.csv")) == 12 + 9
    assert (out / "article.pdf").read_bytes().startswith(b"%PDF")
    assert "Walker" in (out / "index.html").read_text("utf-8")


def test_a_new_study_runs_its_own_test_and_sends_its_own_module_to_dask(installed):
    from distributed import LocalCluster

    study = installed["cwd"] / "Étude (1) #λ"
    run(*without_privilege(), *COMMAND, "new", study, **installed)
    inside = installed | {"cwd": study}
    notebook = study / "notebooks/mutation/01_single_active.ipynb"
    own = "cgp.CGP(nodes=nodes, mutation=__import__('mine').OPERATOR)"
    text = notebook.read_text("utf-8").replace("cgp.CGP(nodes=nodes, mutation=rate)", own)
    notebook.write_text(text, "utf-8")
    notebook.with_name("mine.py").write_text(OWN_MODULE, "utf-8")
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        said = run(*COMMAND, "reproduce", "--scheduler", cluster.scheduler_address, **inside)
    assert "240 with none to compare" in said and (study / "figures/article.pdf").is_file()
    assert "240 records identical" in run(sys.executable, "-m", "pytest", "-s", **inside)


def test_lab_serves_a_copy_of_the_notebooks(installed):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    home, token = Path(installed["env"]["HOME"]), secrets.token_hex()
    (home / "jupyter_server_config.py").write_text("c.ServerApp.allow_root = True")
    private = {"JUPYTER_TOKEN": token, "JUPYTER_CONFIG_DIR": home, "JUPYTER_RUNTIME_DIR": home}
    command = [*without_privilege(), *COMMAND, "lab", "--no-browser", "--port", str(port)]
    server = subprocess.Popen(command, cwd=installed["cwd"], env=installed["env"] | private)
    try:
        deadline, listing = time.monotonic() + 120, None
        while listing is None:
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(0.2)
            with suppress(OSError, ValueError, StopIteration):
                url = json.loads(next(home.glob("jpserver-*.json")).read_text())["url"]
                with build_opener(ProxyHandler({})).open(
                    f"{url}api/contents?token={token}"
                ) as reply:
                    listing = json.load(reply)["content"]
    finally:
        server.terminate()
        server.wait(30)
    assert {"00_start_here.ipynb", "walker_miller"} <= {entry["name"] for entry in listing}
    assert (installed["cwd"] / "cgplib-notebooks/00_start_here.ipynb").is_file()
