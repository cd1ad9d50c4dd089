"""A search for circuits that looks at what each wire carries, instead of mutating blindly."""

from dataclasses import dataclass
from typing import TypeGuard

import numpy as np

from cgplib import checks
from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.random import uniform
from cgplib.problems import Problem
from cgplib.problems.circuits import TruthTable
from cgplib.representations import CGP, Representation
from cgplib.representations.active_genes import is_free_row
from cgplib.search.base import ADVANCE, Search, end_generation, keep_if_best
from cgplib.search.rewiring import bench, gates_in, load, rewire, store


@dataclass(frozen=True)
class Rewire(Search):
    """Each step, counted as one evaluation, tries every gate and `pool` new ones on one input.

    Ties are broken at random on a share `explore` of the steps. On the others, gates go that mend
    less than some share of the error, up to `tolerance`. With no progress for `patience` steps,
    and for as long as all progress took, it starts afresh; the best so far is kept.
    """

    pool: int = 100
    explore: float = 0.2
    tolerance: float = 0.02
    patience: int = 20_000

    def __post_init__(self) -> None:
        checks.plain_integers(self)
        checks.whole_number("pool", self.pool, 1, 1_000_000)
        checks.probability("explore", self.explore)
        checks.probability("tolerance", self.tolerance)
        checks.whole_number("patience", self.patience, 1, 2**60)

    @property
    def kept(self) -> int:
        return 1

    def kernel(self, run: State, problem: Problem, representation: Representation) -> Kernel:
        if not can_rewire(problem):
            raise ValueError("Rewire needs a truth table and gates of at most two inputs")
        if not isinstance(representation, CGP) or not is_free_row(representation):
            raise ValueError("Rewire needs CGP with one row, no levels_back and evolved outputs")
        search = State(
            run=run,
            bench=bench(problem, representation.nodes, self.pool, run.rng),
            nodes=representation.nodes,
            explore=float(self.explore),
            tolerance=float(self.tolerance),
            patience=self.patience,
        )
        return Kernel(_advance, search, ADVANCE)


def can_rewire(problem: Problem) -> TypeGuard[TruthTable]:
    return isinstance(problem, TruthTable) and problem.interface.arity == 2


@inline
def _steps_without_progress(search: State) -> int:
    """Since the best error last fell, or since the last restart: 0 when one is due."""
    tally = search.run.tally
    stalled, restart = tally.evaluations + 1 - tally.improved, max(search.patience, tally.improved)
    while 2 * restart <= stalled:  # each attempt gets as long as all the failed ones together
        restart *= 2
    return stalled - restart if stalled >= restart else stalled


@kernel
def _advance(search: State, steps: int) -> None:
    run, bench = search.run, search.bench
    current, score = run.population[0], run.scores[0]
    load(bench, current, search.nodes)
    for _ in range(steps):
        stalled, gates = _steps_without_progress(search), gates_in(bench)
        if stalled == 0:
            run.create(current)
            load(bench, current, search.nodes)
        else:
            # On a plateau a small circuit has too little to build on, so it is made to grow.
            too_small = gates < 4 * bench.listing.terminals + stalled // 100
            explore = (
                uniform(run.rng) < search.explore or too_small
            ) and gates < 0.8 * search.nodes
            share = search.tolerance * uniform(run.rng) / (1 + stalled / 2000)
            score.error -= rewire(bench, explore, int(share * score.error), search.nodes)
        if stalled == 0 or score.error < run.tally.error:
            store(bench, current)
            score.error, score.solved = run.score(current, np.inf)
            keep_if_best(run, current, score)
        if end_generation(run, 1):
            break
    store(bench, current)
