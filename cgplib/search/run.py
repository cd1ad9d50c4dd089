"""A run in progress, and its result."""

from __future__ import annotations

import secrets
import time
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from cgplib import checks
from cgplib.engine.random import seeded
from cgplib.problems import Problem
from cgplib.program import Program
from cgplib.representations import Genotype, Representation
from cgplib.search.base import Search, adopt, populate, run_state
from cgplib.search.defaults import default_settings

MAX_HISTORY = 4096  # beyond it, every other improvement is forgotten
MAX_POPULATION_GENES = 500_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The best individual so far, and all that is needed to go on from here."""

    problem: Problem  # as drawn for this seed
    search: Search
    seed: int
    solved: bool
    error: float
    evaluations: int  # every individual made, whether or not it had to be scored
    generations: int
    stop_reason: str
    seconds: float  # of CPU time, compiling left out
    history: np.ndarray  # (evaluations, error) at the start and at each improvement
    genotype: Genotype
    population: tuple[Genotype, ...]  # empty for a search that keeps only the best
    random_state: int

    @property
    def program(self) -> Program:
        return self.genotype.program

    @property
    def representation(self) -> Representation:
        return self.genotype.representation

    def __repr__(self) -> str:
        outcome = "solved" if self.solved else f"error {self.error:.6g} ({self.stop_reason})"
        cost = f"{self.evaluations:,} evaluations"
        return f"<{self.problem.name}: {outcome} after {cost}, seed {self.seed}>"


class Evolution:
    """A run that goes on only when told to. `evolve` and the widgets both drive one."""

    def __init__(
        self,
        problem: Problem,
        representation: Representation | None = None,
        *,
        search: Search | None = None,
        seed: int | None = None,
        start: Run | Genotype | None = None,
        shortcuts: bool = True,
    ) -> None:
        for name, value, kind, example in (
            ("problem", problem, Problem, "problems.even_parity(4)"),
            ("representation", representation, Representation | None, "CGP(nodes=50)"),
            ("search", search, Search | None, "OnePlusLambda(4)"),
            ("start", start, Run | Genotype | None, "an earlier run"),
        ):
            if not isinstance(value, kind):
                raise TypeError(f"{name} must be something like {example}, not {value!r}")
        if start is not None:
            if representation not in (None, start.representation):
                raise ValueError(
                    f"the start is a {start.representation!r}, not a {representation!r}"
                )
            representation = start.representation
        earlier = start if isinstance(start, Run) else None
        if earlier:
            search, seed = search or earlier.search, earlier.seed if seed is None else seed
        self.seed = secrets.randbits(48) if seed is None else seed
        checks.whole_number("seed", self.seed, 0)
        self.problem = problem.for_seed(self.seed)
        self.representation, self.search = default_settings(self.problem, representation, search)

        rng = seeded(self.seed)
        kernels = self.representation.kernels(self.problem.interface, rng)
        if self.search.kept * kernels.length > MAX_POPULATION_GENES:
            raise ValueError(
                f"a population of {self.search.kept:,} such genotypes would not fit in memory"
            )
        score = self.problem.scorer(kernels.capacity, shortcuts)
        self._state = run_state(kernels, score, rng, self.search.kept, shortcuts)
        self._advance = self.search.kernel(self._state, self.problem, self.representation)
        self._tally = self._state.tally[0]
        self._history: list[list[float]] = []
        self.seconds = 0.0
        if start is None:
            populate(self._state, self.search.initial)
        else:
            self._start_from(start)
        if not self._history or self._history[-1][1] != self.error:
            self._history.append([self.evaluations, self.error])
        self._tally["improved"] = self._history[-1][0]

    def _start_from(self, start: Run | Genotype) -> None:
        best, others = (start.genotype, start.population) if isinstance(start, Run) else (start, ())
        self.problem.check_fits(best.interface)
        for place, genotype in enumerate(
            [*islice(cycle(others or [best]), self.search.kept), best]
        ):
            self._state.child[: len(genotype.packed)] = genotype.packed
            adopt(self._state, place)
        self._tally["evaluations"] = 1
        if isinstance(start, Run):
            self._tally["evaluations"], self._tally["generations"] = (
                start.evaluations,
                start.generations,
            )
            self._history, self.seconds = start.history.tolist(), start.seconds
            if self.seed == start.seed:
                self._state.rng[0] = start.random_state

    @property
    def error(self) -> float:
        return float(self._tally["error"])

    @property
    def solved(self) -> bool:
        return bool(self._tally["solved"])

    @property
    def evaluations(self) -> int:
        return int(self._tally["evaluations"])

    @property
    def generations(self) -> int:
        return int(self._tally["generations"])

    def advance(self, generations: int = 1) -> None:
        """Run so many generations, or until the problem is solved."""
        checks.whole_number("generations", generations, 0, 2**62)
        last = self.generations + int(generations)
        while self.generations < last and not self.solved:
            began = time.thread_time()
            try:
                self._advance(last - self.generations)
            finally:  # Ctrl-C arrives just as the kernel returns
                self._history += self._state.history[: self._tally["noted"]].tolist()
                self._tally["noted"] = 0
                self.seconds += time.thread_time() - began
            if len(self._history) > MAX_HISTORY:
                del self._history[1:-1:2]

    def result(self, stop_reason: str = "interrupted") -> Run:
        self._state.promote(self._state.best)  # the search would, before its next generation
        best, *population = (
            Genotype(self.representation, self.problem.interface, packed)
            for packed in (self._state.best, *self._state.population)
        )
        return Run(
            problem=self.problem,
            search=self.search,
            seed=int(self.seed),
            solved=self.solved,
            error=self.error,
            evaluations=self.evaluations,
            generations=self.generations,
            stop_reason="solved" if self.solved else stop_reason,
            seconds=self.seconds,
            history=np.array(self._history),
            genotype=best,
            population=tuple(population),
            random_state=int(self._state.rng[0]),
        )
