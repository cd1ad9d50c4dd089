"""`cgplib reproduce` with real kernels, signals and nbval."""

import signal
import subprocess
import sys
import time

import nbformat
import psutil
import pytest

import cgplib as cgp
from cgplib.papers import Study
from cgplib.papers.notebooks import NotebookError
from cgplib.papers.reproduce import reproduce

PARITY = 'study.repeat(("parity", 3, "CGP"), cgp.problems.even_parity(3), cgp.CGP(nodes=nodes))\n'


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_executed_notebook_is_fit_to_commit_and_passes_nbval(home, notebook):
    path = notebook(
        "walker_miller/06_parity",
        PARITY + "study.effort_table(3)",
        "import ipywidgets\nipywidgets.IntSlider()",
        "study.runs['parity', 3, 'CGP'].evaluations.tolist()",
    )
    sources = [cell.source for cell in nbformat.read(path, 4).cells]
    reproduce()
    executed = nbformat.read(path, 4)
    assert [cell.source for cell in executed.cells] == sources
    assert [cell.execution_count for cell in executed.cells] == [1, 2, 3, 4, 5]
    assert "1 computed, 0 read" in executed.cells[1].outputs[0].data["text/plain"]
    for noise in ("papermill", "iopub", "model_id", str(home), sys.prefix):
        assert noise not in path.read_text("utf-8")

    executed.cells[-1].outputs[0].data["text/plain"] += "0"  # nbval must catch this, and only this.
    nbformat.write(executed, path)
    nbval = [sys.executable, "-m", "pytest", "-q", "--nbval", "--nbval-current-env", path.name]
    result = subprocess.run(nbval, cwd=path.parent, capture_output=True, text=True)
    assert "1 failed, 4 passed" in result.stdout and "::Cell 4" in result.stdout


def test_timings_and_a_pictures_bytes_never_change_a_stored_notebook(home, notebook):
    noise = "import random, matplotlib.pyplot as plt\nplt.title(random.random())\nplt.show()"
    path = notebook("beyond/timed", noise, "import time\ntime.time()")
    book = nbformat.read(path, 4)
    book.cells[-1].metadata.tags = ["timing", "nbval-ignore-output"]
    nbformat.write(book, path)
    reproduce(["timed"])
    stored = path.read_bytes()
    assert [len(cell.outputs) for cell in nbformat.read(path, 4).cells] == [0, 1, 1, 0]
    reproduce(["timed"])
    assert path.read_bytes() == stored


def test_an_error_inside_a_widget_fails_the_notebook(notebook, capsys):
    notebook("beyond/broken", "import ipywidgets\nipywidgets.interact(lambda x: 1 / 0, x=1)")
    with pytest.raises(NotebookError):
        reproduce(["broken"])
    assert "FAILED: ZeroDivisionError" in capsys.readouterr().out


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
@pytest.mark.slow
def test_an_ended_command_leaves_no_kernel_and_keeps_its_finished_runs(home, notebook, ending):
    ending = signal.Signals[ending]
    endless = "study.repeat('xor', cgp.problems.even_parity(2, functions=['and']), cgp.CGP())"
    notebook("beyond/endless", PARITY, endless)
    command = psutil.Popen([sys.executable, "-m", "cgplib.cli", "reproduce", "endless"])
    try:
        deadline = time.monotonic() + 120
        while not list(home.glob(".run_cache/staging/*/beyond/runs/*.csv")):
            assert command.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        kernels = command.children(recursive=True)
        command.send_signal(ending)
        assert command.wait(30) == (130 if ending == signal.SIGINT else -ending)
    finally:
        if command.poll() is None:
            command.kill()
    assert kernels
    while any(map(alive, kernels)):  # After SIGKILL a kernel notices that it is an orphan.
        assert ending == signal.SIGKILL and time.monotonic() < deadline
        time.sleep(0.05)
    assert not [path for path in (home / "figures").rglob("*") if path.is_file()]

    (saved,) = home.glob(".run_cache/*/*.runs")
    before = saved.read_bytes()
    exec(PARITY, {"study": Study("beyond/endless", runs=4), "cgp": cgp, "nodes": 30})
    assert saved.read_bytes() == before and before.count(b"\n") == 4
