"""On a real Dask cluster of two processes, on loopback."""

import os
import signal
import socket
import threading
import time

import psutil
import pytest

import cgplib as cgp
from cgplib.experiments.cluster import connect
from cgplib.experiments.repeat import repeat
from cgplib.papers import Study

distributed = pytest.importorskip("distributed")
PARITY, SMALL = cgp.problems.even_parity(4), cgp.CGP(nodes=30)


@pytest.fixture(scope="module")
def client():
    repeat(PARITY, SMALL, runs=1)  # Compile once, here.
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "scheduler_port": 0}
    options |= {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        connect(cluster.scheduler_address) as connected,
    ):
        yield connected


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def busy(client):
    return sum(client.run(lambda dask_worker: len(dask_worker.active_keys)).values())


def test_a_study_gets_the_records_that_threads_get(client, tmp_path, monkeypatch):
    tables = []
    for scheduler in (None, client.scheduler.address):
        monkeypatch.setenv("CGPLIB_RUN_CACHE", str(tmp_path / str(bool(scheduler))))
        study = Study("beyond/cluster", runs=6, scheduler=scheduler)
        tables.append(study.repeat("parity", PARITY, SMALL).drop(columns="seconds"))
    study._client.close()
    assert tables[0].equals(tables[1])
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 6


def test_a_comparison_gets_the_records_that_threads_get(client):
    methods = [SMALL, (SMALL, cgp.OnePlusLambda(8))]
    here, there = (
        cgp.compare(PARITY, methods, runs=3, seed=1, executor=each).records.drop(columns="seconds")
        for each in (None, client.get_executor(pure=False))
    )
    assert here.equals(there) and here.solved.all()


def test_ctrl_c_frees_the_workers(client):
    def interrupt():
        wait_until(lambda: busy(client))
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt).start()
    impossible = cgp.problems.even_parity(2, functions=["and"])
    with pytest.raises(KeyboardInterrupt):
        repeat(impossible, SMALL, runs=4, max_seconds=90, executor=client.get_executor(pure=False))
    wait_until(lambda: not busy(client))


def test_a_worker_of_another_version_is_refused(client):
    def pretend(key):
        from cgplib import engine
        from cgplib.experiments import repeat

        engine.SOURCE_KEY = repeat.SOURCE_KEY = key

    client.run(pretend, "older")
    try:
        with pytest.raises(ValueError, match="another version of cgplib"):
            connect(client.scheduler.address)
        with pytest.raises(RuntimeError, match="another version of cgplib"):
            repeat(PARITY, SMALL, runs=2, executor=client.get_executor(pure=False))
    finally:
        client.run(pretend, cgp.engine.SOURCE_KEY)


def test_killing_a_worker_midway_changes_no_record(client):
    victim, killed = next(iter(client.run(os.getpid).values())), []
    executor = client.get_executor(pure=False)
    submit = executor.submit

    def kill_once(_):
        if not killed:
            killed.append(psutil.Process(victim).kill())

    def submit_and_kill_at_the_first_result(*arguments):
        task = submit(*arguments)
        task.add_done_callback(kill_once)
        return task

    executor.submit = submit_and_kill_at_the_first_result
    on_dask, on_threads = (
        repeat(PARITY, SMALL, runs=30, seed=3, executor=each).drop(columns="seconds")
        for each in (executor, None)
    )
    assert killed and on_dask.equals(on_threads)


def test_an_unreachable_scheduler_is_a_clear_error():
    with socket.socket() as ours:  # Bound, so the port is ours, but not listening.
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionError, match="no Dask scheduler answers"):
            connect(f"tcp://127.0.0.1:{ours.getsockname()[1]}", timeout=0.3)
