"""A run in progress, and its result."""

from __future__ import annotations

import secrets
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from cgplib import accelerators, checks
from cgplib.engine.random import seeded
from cgplib.problems import Problem
from cgplib.program import Program
from cgplib.representations import Genotype, Representation
from cgplib.search.base import Search, close_generation, in_turn, populate, run_state
from cgplib.search.clock import Clock, CutShort
from cgplib.search.defaults import default_settings

MAX_HISTORY = 4096  # beyond it, every other improvement is forgotten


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

    def __post_init__(self) -> None:
        self.genotype.found_by(self.seed)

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
        shortcuts: bool | Iterable[str] = True,
        clock: Clock | None = None,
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

        timed, clock = clock is not None, clock or Clock()
        self._compile(self.representation.usable(accelerators.chosen(shortcuts)), clock)
        self._history: list[list[float]] = []
        self._lock, self._busy, self.seconds = threading.RLock(), False, 0.0

        clock.start()
        began = time.thread_time()
        try:
            self._first_generation(start, clock)
        except (CutShort, KeyboardInterrupt) as cut:
            if start is not None or not (timed and self.evaluations):
                raise
            clock.cut_short = str(cut) or "interrupted"
            made = np.arange(self.search.kept) % self.evaluations  # copies stand in for the rest
            for table in (self._state.population, self._state.scores):
                table[:] = table[made]
        if earlier:
            self._go_on_from(earlier)
        self.seconds += time.thread_time() - began
        if not self._history or self._history[-1][1] != self.error:
            self._history.append([self.evaluations, self.error])
        self._tally["improved"], self._tally["improved_to"] = self._history[-1]
        self._tally["random_state"] = self._state.rng[0]

    def _compile(self, shortcuts: accelerators.Shortcuts, clock: Clock) -> None:
        problem, representation, rng = self.problem, self.representation, seeded(self.seed)
        kernels = representation.kernels(problem.interface, rng, shortcuts)
        capacity = representation.capacity(problem.interface)
        score_code = problem.scorer(capacity, shortcuts)
        score = representation.scorer(problem.interface, score_code, shortcuts)
        count = self.search.per_generation
        together = problem.batch_scorer(capacity, count, shortcuts) if score is score_code else None
        score_all = together or in_turn(score, clock, self.search.only_the_best_counts)
        self._state = run_state(self.search, kernels, score, score_all, rng, clock)
        self._advance = self.search.kernel(self._state, problem, representation)
        self._tally = self._state.tally
        populate(self._state, 0, 0, True)  # compiles it, off the clock

    def _first_generation(self, start: Run | Genotype | None, clock: Clock) -> None:
        if start is None:
            return populate(self._state, 0, self.search.initial, True)
        best, others = (start.genotype, start.population) if isinstance(start, Run) else (start, ())
        self.problem.check_fits(best.interface)
        members = [*islice(cycle(others or [best]), self.search.kept), best]
        for place, genotype in enumerate(members):
            packed = self.representation.own(genotype, self.problem.interface).packed
            clock.cut_short = clock.cut_short or clock.stop_reason()
            if clock.cut_short and place < self.search.kept:  # nothing will need its score
                self._state.population[place, : len(packed)] = packed
            else:
                self._state.offspring[0, : len(packed)] = packed
                populate(self._state, place, place + 1, False)
        self._tally["evaluations"] = 1

    def _go_on_from(self, run: Run) -> None:
        self._tally["evaluations"], self._tally["generations"] = run.evaluations, run.generations
        self._history, self.seconds = run.history.tolist(), run.seconds
        if self.seed == run.seed:
            self._state.rng[0] = run.random_state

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
        with self._alone():
            last = self.generations + int(generations)
            while self.generations < last and not self.solved:
                began = time.thread_time()
                try:
                    self._advance(last - self.generations)
                except BaseException:
                    self._give_up_generation()
                    raise
                finally:
                    self._history += self._state.history[: self._tally["noted"]].tolist()
                    self._tally["noted"] = 0
                    self.seconds += time.thread_time() - began
                if len(self._history) > MAX_HISTORY:
                    del self._history[1:-1:2]

    def _give_up_generation(self) -> None:
        """After an error, Ctrl-C or the time limit. It is undone, unless it found a better one."""
        state, tally = self._state, self._tally
        k = state.offspring_scores["error"].argmin()  # any score left from earlier is no better
        if state.offspring_scores["error"][k] < self.error:
            state.best[:] = state.offspring[k]
            tally["error"], tally["solved"] = state.offspring_scores[k]
            close_generation(state, k + 1)
        state.rng[0] = tally["random_state"]

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """The kernels share their arrays, so threads take turns."""
        with self._lock:
            if self._busy:
                raise RuntimeError("an Evolution cannot be advanced by the function that scores it")
            self._busy = True
            try:
                yield
            finally:
                self._busy = False

    def result(self, stop_reason: str = "interrupted") -> Run:
        with self._lock:
            best, *population = (
                Genotype.from_kernel(self.representation, self.problem.interface, packed)
                for packed in (self._state.best, *self._state.population[self._state.ranking])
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
