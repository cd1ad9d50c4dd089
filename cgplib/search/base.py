"""What the searches share: a population, the best individual so far, and a count of evaluations."""

from abc import ABC, abstractmethod

import numpy as np
from numba import types

from cgplib.engine import Kernel, State, helper, inline, kernel
from cgplib.engine.code import CHANGE, copy
from cgplib.engine.machine import aligned
from cgplib.engine.vectors import LINE
from cgplib.problems import Problem
from cgplib.representations import Representation
from cgplib.representations.base import Kernels, as_it_is

ADVANCE = types.none(types.int64)  # advance(generations)
HISTORY = 256  # improvements that a kernel notes before it hands them over
_TALLY = np.dtype(
    [
        ("error", "f8"),
        ("solved", "?"),
        ("evaluations", "i8"),
        ("generations", "i8"),
        ("improved", "i8"),  # the evaluations made when the error last fell
        ("noted", "i8"),
    ],
    align=True,
)


class Search(ABC):
    @property
    def initial(self) -> int:
        """The number of random individuals that a run starts from."""
        return 1

    @property
    def per_generation(self) -> int:
        """The evaluations that each later generation costs."""
        return 1

    @property
    def kept(self) -> int:
        """How many individuals live on between generations, besides the best."""
        return 0

    @abstractmethod
    def kernel(self, run: State, problem: Problem, representation: Representation) -> Kernel:
        """An ADVANCE kernel over `run`, which comes from `run_state`."""


@kernel
def _complete_already(_: State, genotype: np.ndarray) -> None:
    """Promotes an offspring that `mutate` has finished."""


def run_state(
    kernels: Kernels, score: Kernel, rng: np.ndarray, kept: int, shortcuts: bool
) -> State:
    best, parent, child = aligned(3, kernels.length + -kernels.length % LINE, np.uint32)
    return State(
        create=kernels.create,
        mutate=kernels.mutate,
        sketch=kernels.sketch or kernels.mutate,
        promote=kernels.promote or Kernel(_complete_already, State(), CHANGE),
        decode=kernels.decode,
        decodes=kernels.decode.function is not as_it_is,
        capacity=kernels.capacity,
        score=score,
        shortcuts=shortcuts,
        rng=rng,
        best=best,
        parent=parent,
        child=child,
        population=np.zeros((kept, kernels.length), np.uint32),
        errors=np.zeros(kept),
        tally=np.array([(np.inf, False, 0, 0, 0, 0)], _TALLY),
        history=np.zeros((HISTORY, 2)),
    )


@inline
def evaluate(run: State, genotype: np.ndarray, bound: float) -> float:
    """Score a genotype. If that is within the bound, and no worse than the best, it is the best."""
    tally = run.tally[0]
    tally.evaluations += 1
    error, solved = run.score(run.decode(genotype) if run.decodes else genotype, bound)
    if error <= min(bound, tally.error) and solved >= tally.solved:
        tally.error, tally.solved = error, solved
        copy(genotype, run.best)
    return error


@inline
def note(run: State) -> None:
    tally = run.tally[0]
    run.history[tally.noted, 0], run.history[tally.noted, 1] = tally.evaluations, tally.error
    tally.improved = tally.evaluations
    tally.noted += 1


@inline
def end_generation(run: State, error_before: float) -> bool:
    """Note any improvement, and say whether the kernel must return."""
    tally = run.tally[0]
    tally.generations += 1
    if tally.error < error_before:
        note(run)
    return tally.solved or tally.noted == HISTORY


@helper
def _admit(run: State, place: int, genotype: np.ndarray) -> None:
    error = evaluate(run, genotype, np.inf)
    if place < len(run.population):
        copy(genotype, run.population[place])
        run.errors[place] = error


@kernel
def populate(run: State, count: int) -> None:
    """The first generation: random individuals."""
    for place in range(count):
        run.create(run.child)
        _admit(run, place, run.child)


@kernel
def adopt(run: State, place: int) -> None:
    """Take `run.child`, which was made elsewhere, into the run."""
    _admit(run, place, run.child)
