"""Makes a solved circuit smaller, by rewiring it in ways that keep it correct."""

import threading
import time
from dataclasses import replace

import numpy as np

from cgplib import checks
from cgplib.engine import State, kernel
from cgplib.engine.random import below, seeded
from cgplib.engine.spans import LINE
from cgplib.program.code import copy
from cgplib.representations import CGP
from cgplib.search.clock import Clock
from cgplib.search.rewire import can_rewire
from cgplib.search.rewiring import bench, gates_in, load, rewire
from cgplib.search.run import Run

POOL = 50
SLACK = 4  # gates above the smallest circuit so far: a way round is often longer at first


def shrink(
    run: Run,
    *,
    patience: int = 200_000,
    max_seconds: float | None = None,
    stop: threading.Event | None = None,
) -> Run:
    """The run with as few gates as were found, after `patience` steps in a row saved none.

    A run that is not solved, or not of two-input gates on a truth table, comes back as it is.
    Ctrl-C, or setting `stop`, keeps the smallest circuit so far.
    """
    if not isinstance(run, Run):
        raise TypeError(f"shrink takes the run that evolve returns, not a {type(run).__name__}")
    checks.whole_number("patience", patience, 1, 2**60)
    clock = Clock(max_seconds, stop)
    problem, program = run.problem, run.program.pruned()
    if not run.solved or not can_rewire(problem):
        return run
    if len(program.instructions) != program.size or not program.size:
        return run  # a wire, or a circuit that reads the zero of LGP or DCG, which CGP lacks
    work = State(
        bench=bench(problem, program.size + SLACK, POOL, seeded(run.seed)),
        smallest=np.pad(program.code(), (0, LINE)),
        patience=patience,
        stalled=np.zeros(1, np.int64),
    )
    _shrink(work, 0)  # compiles, off the clock
    began = time.thread_time()
    clock.start()
    clock.in_slices(lambda steps: _shrink(work, steps), lambda: work.stalled[0] >= patience)
    genes, outputs = np.split(work.smallest[1 : work.smallest[0]], [-len(program.outputs)])
    genes = genes if len(genes) else np.zeros(3, np.uint32)  # CGP needs a node, if an inactive one
    genotype = CGP(nodes=len(genes) // 3).genotype(problem, np.append(genes, outputs))
    seconds = run.seconds + time.thread_time() - began
    return replace(run, genotype=genotype, population=(), seconds=seconds)


@kernel
def _shrink(work: State, steps: int) -> None:
    bench, smallest = work.bench, work.smallest
    if bench.circuit[0] == 0:
        load(bench, smallest, len(smallest))
    for _ in range(steps):
        if work.stalled[0] >= work.patience:
            return
        fewest = (smallest[0] - bench.listing.outputs - 1) // 3
        rewire(bench, below(bench.rng, 2) == 0, 0, fewest + SLACK)
        work.stalled[0] += 1
        if gates_in(bench) < fewest:
            copy(bench.circuit, smallest)
            work.stalled[0] = 0
