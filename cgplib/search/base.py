"""What the searches share: a population, the best individual so far, and a count of evaluations."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numba import types

from cgplib.engine import Kernel, State, inline, kernel, record
from cgplib.engine.calls import call_python
from cgplib.engine.spans import LINE, aligned
from cgplib.problems import Problem
from cgplib.program.code import SCORE_ALL, SCORES, copy
from cgplib.representations import Representation
from cgplib.representations.base import Kernels
from cgplib.search.clock import Clock

ADVANCE = types.none(types.int64)  # advance(generations)
HISTORY = 256  # improvements that a kernel notes before it hands them over
MAX_GENES = 500_000_000  # of all the individuals that exist at once


class Search(ABC):
    only_the_best_counts = True  # of a generation's offspring, if they have an error to beat

    @property
    def initial(self) -> int:
        """The number of random individuals that a run starts from."""
        return 1

    @property
    def per_generation(self) -> int:
        """The offspring in each later generation."""
        return 1

    @property
    def kept(self) -> int:
        """How many individuals live on between generations, besides the best."""
        return 0

    @abstractmethod
    def kernel(self, run: State, problem: Problem, representation: Representation) -> Kernel:
        """An ADVANCE kernel over `run`, which comes from `run_state`."""


def run_state(
    search: Search,
    kernels: Kernels,
    score: Kernel,
    score_all: Kernel,
    rng: np.ndarray,
    clock: Clock,
) -> State:
    count, length = search.per_generation + search.kept, kernels.length + -kernels.length % LINE
    if count * length > MAX_GENES:
        raise ValueError(f"a population of {count:,} such genotypes would not fit in memory")
    individuals = aligned(1 + count, length, np.uint32)
    return State(
        create=kernels.create,
        mutate=kernels.mutate,
        score=score,
        score_all=score_all,
        rng=rng,
        stop_if_due=clock.stop_if_due,  # for a search whose own steps may be long
        best=individuals[0],
        offspring=individuals[1 : 1 + search.per_generation],
        offspring_scores=np.full(search.per_generation, np.array((np.inf, False), SCORES)),
        population=individuals[1 + search.per_generation :],
        scores=np.zeros(search.kept, SCORES),
        ranking=np.arange(search.kept, dtype=np.uint32),  # the order in which a result lists them
        tally=record(
            error=np.inf,  # of the best
            solved=False,
            evaluations=0,
            generations=0,
            random_state=np.uint64(0),  # after the last whole generation
            noted=0,  # rows of `history`
            improved=0,  # the evaluations made when the error last fell
            improved_to=np.inf,
        ),
        history=np.zeros((HISTORY, 2)),
    )


def in_turn(score: Kernel, clock: Clock, only_best: bool) -> Kernel:
    """A SCORE_ALL kernel that scores one genotype after another."""
    state = State(
        score=score, only_best=only_best, countdown=clock.countdown, check_in=clock.check_in
    )
    return Kernel(_score_in_turn, state, SCORE_ALL)


@kernel
def _score_in_turn(state: State, genotypes: np.ndarray, scores: np.ndarray, to_beat: float) -> None:
    for k in range(len(genotypes)):
        state.countdown.evaluations -= 1
        if state.countdown.evaluations <= 0:
            call_python(state.check_in)
        scores[k].error, scores[k].solved = state.score(genotypes[k], to_beat)
        if state.only_best and to_beat < np.inf:
            to_beat = min(to_beat, scores[k].error)


@inline
def make_best(run: State, genotype: np.ndarray, score: Any) -> None:
    run.tally.error, run.tally.solved = score.error, score.solved
    copy(genotype, run.best)


@inline
def keep_if_best(run: State, genotype: np.ndarray, score: Any) -> None:
    """In a tie the newer one is kept."""
    if score.error <= run.tally.error:
        make_best(run, genotype, score)


@inline
def end_generation(run: State, evaluations: int) -> bool:
    """Count it, note any improvement, and say whether the kernel must return."""
    tally = run.tally
    tally.generations += 1
    tally.evaluations += evaluations
    tally.random_state = run.rng[0]
    if tally.error < tally.improved_to:
        tally.improved, tally.improved_to = tally.evaluations, tally.error
        run.history[tally.noted, 0], run.history[tally.noted, 1] = tally.evaluations, tally.error
        tally.noted += 1
    return tally.solved or tally.noted == HISTORY


close_generation = kernel(end_generation.py_func)  # for Python to call


@kernel
def populate(run: State, first: int, stop: int, at_random: int) -> None:
    """The first generation. If not at random, of the genotype that is in `run.offspring[0]`."""
    newcomer, score = run.offspring[0], run.offspring_scores[0]
    for place in range(first, stop):
        if at_random:
            run.create(newcomer)
            run.score_all(run.offspring[:1], run.offspring_scores, np.inf)
        else:  # whoever gives it looks at the clock
            score.error, score.solved = run.score(newcomer, np.inf)
        run.tally.evaluations += 1
        keep_if_best(run, newcomer, score)
        if place < len(run.population):
            copy(newcomer, run.population[place])
            run.scores[place].error = score.error
