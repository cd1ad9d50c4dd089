"""Independent runs of one experiment, spread over threads or any other executor."""

from __future__ import annotations

import math
import os
import pickle
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import lru_cache
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any

import numpy as np

from cgplib import checks
from cgplib.engine import SOURCE_KEY
from cgplib.experiments.saved import improvements_text
from cgplib.experiments.stopping import Halt
from cgplib.search.defaults import default_settings
from cgplib.search.evolve import evolve

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ["seed", "solved", "error", "evaluations", "stop_reason", "seconds", "program"]
MAX_RUNS = 10_000_000
MAX_TASKS = 1024  # More runs than this travel in batches, so that a task's overhead is shared.
Row = dict[str, Any]  # The COLUMNS, and the run's "improvements" as text.
Experiments = Mapping[Any, tuple[Sequence[int], dict[str, Any]]]  # Seeds and settings, by name.


def repeat(
    problem: Any,
    representation: Any = None,
    *,
    runs: int = 50,
    seed: int | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    search: Any = None,
    max_evaluations: int | None = None,
    max_generations: int | None = None,
    max_seconds: float | None = None,
    start: Any = None,
    progress: bool | None = None,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """Evolve `runs` times and return a row per run.

    The rows depend on `seed` alone, not on how the work is divided, and more runs only add rows.
    `evolve(problem, representation, seed=row.seed)` repeats one of them.

    Runs go to `jobs` threads (every core by default) or to an `executor` of yours. The other
    settings are `evolve`'s and hold for each run. Setting `stop` returns the runs begun so far.
    """
    import pandas as pd

    seeds = run_seeds(seed, runs)
    settings = {
        "problem": problem,
        "representation": representation,
        "search": search,
        "max_evaluations": max_evaluations,
        "max_generations": max_generations,
        "max_seconds": max_seconds,
        "start": start,
    }
    rows: dict[int, Row] = {}
    run_each(
        seeds,
        settings,
        lambda row: rows.update({row["seed"]: row}),
        jobs=jobs,
        executor=executor,
        progress=progress,
        stop=stop,
    )
    return pd.DataFrame([rows[each] for each in seeds if each in rows], columns=COLUMNS)


def run_seeds(seed: int | None, runs: int) -> list[int]:
    """A seed for each run, below 2**48 so that it survives a float or a spreadsheet."""
    checks.whole_number("runs", runs, 1, MAX_RUNS)
    if seed is not None:
        checks.whole_number("seed", seed, 0)
    return (np.random.SeedSequence(seed).generate_state(runs, np.uint64) >> np.uint64(16)).tolist()


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_each(
    seeds: Sequence[int],
    settings: dict[str, Any],
    finished: Callable[[Row], object],
    **options: Any,
) -> None:
    """Call `evolve(**settings)` once for each seed, and `finished(row)` here as each run ends."""
    run_all({"": (seeds, settings)}, lambda _, row: finished(row), **options)


def run_all(
    experiments: Experiments,
    finished: Callable[[Any, Row], object],
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
    stop: threading.Event | None = None,
) -> None:
    """`run_each` for several experiments at once, calling `finished(name, row)`."""
    from tqdm.auto import tqdm

    if jobs is not None:
        checks.whole_number("jobs", jobs, 1)
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor, not a {type(executor).__name__}; "
            "for Dask pass client.get_executor(pure=False)"
        )
    pool = executor or ThreadPoolExecutor(jobs or cores())
    elsewhere = not isinstance(pool, ThreadPoolExecutor)
    halt = Halt(elsewhere)
    work: Callable[..., list[Row]] = _run_parcel if elsewhere else run_batch
    settings = {name: each for name, (_, each) in experiments.items()}
    sent = {name: _parcel(each) for name, each in settings.items()} if elsewhere else settings
    total = sum(len(seeds) for seeds, _ in experiments.values())
    names: dict[Future[list[Row]], Any] = {}
    pending: set[Future[list[Row]]] = set()
    done: SimpleQueue[Future[list[Row]]] = SimpleQueue()
    hidden = None if progress is None else not progress  # None: hidden if output is redirected
    bar = tqdm(total=total, unit="run", leave=False, delay=1, disable=hidden)

    def call_off() -> None:
        pending.difference_update([task for task in pending if task.cancel()])
        halt.stop(pending)

    try:
        for name, seeds in _batches(experiments, max(1, math.ceil(total / MAX_TASKS))):
            task = pool.submit(work, seeds, sent[name], halt)
            names[task] = name
            pending.add(task)
            task.add_done_callback(done.put)
        while pending:
            try:
                task = done.get(timeout=0.05)
                pending.discard(task)
                name = names.pop(task)
                rows = [] if halt.is_set() and task.cancelled() else task.result()
            except Empty:
                rows = []
            except Exception as error:
                if name:
                    error.add_note(f"This happened in a run of {name}.")
                raise
            for row in rows:
                if row["stop_reason"] == "interrupted" and not halt.is_set():
                    raise KeyboardInterrupt  # Ctrl-C reached a worker process first.
                finished(name, _with_program(row, settings[name]) if elsewhere else row)
            bar.update(len(rows))
            if stop is not None and stop.is_set():
                call_off()
    finally:
        call_off()
        bar.close()
        if executor is None:
            pool.shutdown(wait=False)  # A thread that is still compiling must not delay Ctrl-C.


def _batches(experiments: Experiments, size: int) -> list[tuple[Any, Sequence[int]]]:
    """Each experiment's first batch leads, so that a mistake in any shows at once.

    Then those on one problem take turns, so that a change in the machine's load meets them alike.
    """
    problems: dict[int, int] = {}
    batches = []
    for name, (seeds, settings) in experiments.items():
        problem = problems.setdefault(id(settings["problem"]), len(problems))
        for first in range(0, len(seeds), size):
            batches.append(((first > 0, problem, first), name, seeds[first : first + size]))
    return [(name, seeds) for _, name, seeds in sorted(batches, key=lambda batch: batch[0])]


def run_batch(seeds: Sequence[int], settings: dict[str, Any], halt: threading.Event) -> list[Row]:
    """What a worker does."""
    rows = []
    for seed in seeds:
        if halt.is_set():
            break
        run = evolve(**settings, seed=seed, progress=False, stop=halt)
        row = {column: getattr(run, column) for column in COLUMNS}
        rows.append(row | {"improvements": improvements_text(run.history)})
        if run.stop_reason == "interrupted":
            break
    return rows


def _parcel(settings: dict[str, Any]) -> Any:
    """The settings for another process, which could not import a notebook's functions by name."""
    import cloudpickle

    return SOURCE_KEY, cloudpickle.dumps(settings)


@lru_cache(32)  # The same functions for every batch, so that they are compiled once.
def _unpacked(parcel: tuple[str, bytes]) -> dict[str, Any]:
    if parcel[0] != SOURCE_KEY:
        raise RuntimeError("a worker has another version of cgplib than this one")
    return pickle.loads(parcel[1])


def _run_parcel(seeds: Sequence[int], parcel: Any, halt: threading.Event) -> list[Row]:
    """Only genes travel back: a program would hold mere copies of the caller's functions."""
    rows = run_batch(seeds, _unpacked(parcel), halt)
    return [row | {"program": row["program"].genotype.genes} for row in rows]


def _with_program(row: Row, settings: dict[str, Any]) -> Row:
    problem, start = settings["problem"].for_seed(row["seed"]), settings.get("start")
    given = start.representation if start else settings.get("representation")
    representation, _ = default_settings(problem, given, settings.get("search"))
    genotype = representation.genotype(problem, row["program"]).found_by(row["seed"])
    return row | {"program": genotype.program}
