import random
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import cgplib as cgp
from cgplib.experiments import repeat as module
from cgplib.experiments.repeat import repeat, run_seeds

PARITY, SMALL = cgp.problems.even_parity(3), cgp.CGP(nodes=30)
IMPOSSIBLE = cgp.problems.even_parity(2, functions=["and"])


def records(**options):
    return repeat(PARITY, SMALL, **{"runs": 8, "seed": 1, **options}).drop(columns="seconds")


def test_records_depend_on_the_seed_alone():
    states = random.getstate(), np.random.get_state()[1].tolist()
    alone = records(jobs=1)
    assert alone.solved.all() and alone.evaluations.nunique() > 1
    assert alone.equals(records(jobs=2)) and alone.equals(records(jobs=4))
    assert alone.head(3).equals(records(runs=3))
    assert not set(alone.seed) & set(records(seed=2).seed)
    assert states == (random.getstate(), np.random.get_state()[1].tolist())


def test_a_row_can_be_repeated_alone():
    runs = repeat(PARITY, SMALL, runs=8, seed=1)
    assert " ".join(runs) == "seed solved error evaluations stop_reason seconds program"
    row = runs.iloc[5]
    run = cgp.evolve(PARITY, SMALL, seed=row.seed)
    assert (run.evaluations, run.program) == (row.evaluations, row.program)


def test_batches_change_nothing(monkeypatch):
    single = records()
    monkeypatch.setattr(module, "MAX_TASKS", 3)
    assert single.equals(records())


def test_seeds_survive_a_float():
    assert max(run_seeds(0, 1000)) < 2**48


def test_any_executor_will_do_and_stays_open(processes):
    with ThreadPoolExecutor(1) as threads:
        for executor in (threads, processes):
            assert records().equals(records(executor=executor))
            assert executor.submit(abs, -1).result() == 1


def test_budgets_hold_for_each_run():
    runs = repeat(IMPOSSIBLE, SMALL, runs=3, seed=1, max_evaluations=101)
    assert runs.evaluations.tolist() == [101] * 3
    assert set(runs.stop_reason) == {"max_evaluations"}


def test_ctrl_c_ends_every_thread():
    records()  # Compiled.
    before = set(threading.enumerate())
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        repeat(IMPOSSIBLE, SMALL, runs=50, seed=1, max_seconds=60, progress=False)
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()


def test_stop_returns_the_runs_begun():
    records()
    stop = threading.Event()
    threading.Timer(0.2, stop.set).start()
    runs = repeat(IMPOSSIBLE, SMALL, runs=50, seed=1, jobs=2, max_seconds=60, stop=stop)
    assert runs.stop_reason.tolist() == ["interrupted"] * 2


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield pool


def test_stop_reaches_other_processes(processes, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    repeat(IMPOSSIBLE, SMALL, runs=1, max_evaluations=9, executor=processes)  # Started, compiled.
    stop = threading.Event()
    threading.Timer(1, stop.set).start()
    runs = repeat(IMPOSSIBLE, SMALL, runs=9, max_seconds=60, executor=processes, stop=stop)
    assert runs.stop_reason.tolist() == ["interrupted"]
    processes.submit(abs, 1).result()  # The earlier tasks' callbacks are over.
    assert not list(tmp_path.glob("cgplib-stop*"))


def test_a_function_from_a_notebook_cell_runs_in_other_processes(processes):
    cell = {"__name__": "__main__"}
    exec("def larger(a, b): return max(a, b)", cell)
    x = np.linspace(-1, 1, 9)
    problem = cgp.problems.regression(x, abs(x), ["sub", cell["larger"]])
    there, here = (
        repeat(problem, runs=2, seed=1, max_evaluations=2000, executor=each).drop(columns="seconds")
        for each in (processes, None)
    )
    assert there.equals(here) and problem.error(there.program[0]) == there.error[0]


def test_no_progress_bar_goes_into_redirected_output(capsys):
    repeat(IMPOSSIBLE, SMALL, runs=2, jobs=1, max_seconds=0.6)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "bad",
    [
        {"runs": 0},
        {"runs": 2.5},
        {"jobs": 0},
        {"seed": -1},
        {"executor": 4},
        {"max_evaluations": 1},
    ],
)
def test_bad_settings_are_named(bad):
    with pytest.raises((ValueError, TypeError), match=next(iter(bad))):
        records(**bad)
