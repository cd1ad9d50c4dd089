"""Builds correct circuits in several ways, and gives the most time to those that shrink best."""

import math
import secrets
import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, repeat

import numpy as np

from cgplib import checks
from cgplib.budget import Budget
from cgplib.experiments.repeat import cores
from cgplib.functions import function_set
from cgplib.problems.circuits import MAX_INPUTS, TruthTable
from cgplib.program import Program
from cgplib.representations import Genotype
from cgplib.representations.base import MAX_NODES
from cgplib.search.defaults import default_settings
from cgplib.search.evolve import evolve
from cgplib.search.run import Run
from cgplib.synthesis.annealing import Annealer
from cgplib.synthesis.columns import by_influence, columns_of, within_reach
from cgplib.synthesis.constructions import METHODS, Builder, TooLarge, construct
from cgplib.synthesis.netlist import IMPOSSIBLE, Netlist, from_program, to_genotype, with_fixed_row

SECONDS = 10.0
MAX_GATES = 200_000
MAX_WORK = 2**36  # gates times rows, which is what checking a circuit costs
SCRATCH, SCRATCH_ROWS = "search from scratch", 2**16
BUILDING, SEARCHING = 0.25, 0.1  # the most that each takes of the time
ROUNDS = ((9, 0.2), (3, 0.2), (2, 0.25), (1, 1.0))  # circuits, and their share of the time left
AMPLE = 2e-5  # of the time, for each pair of gates: a small circuit needs no more to cool


@dataclass(frozen=True, repr=False)
class Synthesis:
    """A circuit that is right on every row, and how it came about."""

    run: Run  # a solved one, with a CGP genotype
    winner: str
    gates: dict[str, tuple[int, int]]  # of each entrant, at first and at last; the winner leads
    interrupted: bool

    @property
    def program(self) -> Program:
        return self.run.program

    def __repr__(self) -> str:
        return f"<{self.run.problem.name}: {self.program.size} gates, from the {self.winner}>"


def synthesize(
    problem: TruthTable,
    functions: Iterable | None = None,
    *,
    max_seconds: float = SECONDS,
    seed: int | None = None,
    workers: int | None = None,
) -> Synthesis:
    """A correct circuit, as small as the time allows, of the problem's gates or of `functions`.

    Ctrl-C keeps the smallest so far. The clock steers the search, so no seed fixes the result.
    """
    if not isinstance(problem, TruthTable):
        raise TypeError(f"synthesize takes a truth table, not {problem!r}")
    checks.whole_number("a truth table's inputs", len(problem.interface.inputs), 1, MAX_INPUTS)
    if max_seconds in (None, math.inf):
        raise ValueError(f"max_seconds must be a finite number, not {max_seconds}")
    seed = secrets.randbits(48) if seed is None else seed
    workers = min(cores(), 4) if workers is None else workers
    checks.whole_number("seed", seed, 0)
    checks.whole_number("workers", workers, 1, 256)
    if functions is not None:
        gates = function_set(functions, "boolean")
        problem = replace(problem, interface=replace(problem.interface, functions=gates))
    race, interrupted = Race(problem, Budget(max_seconds), seed), False
    try:
        with race.budget:
            race.build()
            race.search_from_scratch()
            if not race.first:
                raise ValueError(f"found no circuit {race.obstacle}")
            race.shrink(workers)
    except KeyboardInterrupt:
        if not race.first:
            raise
        interrupted = True
    return race.result(interrupted)


class Race:
    """The entrants, each under the name of the method that made it."""

    def __init__(self, problem: TruthTable, budget: Budget, seed: int) -> None:
        self.problem, self.budget, self.seed = problem, budget, seed
        self.most_gates = min(MAX_GATES, MAX_WORK // len(problem.inputs))
        self.obstacle = f"within {self.most_gates:,} gates, the limit for a table of this size"
        self.began = time.process_time()
        self.first: dict[str, int] = {}  # their gates on entering
        self.netlists: dict[str, Netlist] = {}
        self.evolved: Genotype | None = None  # from scratch, with gates that no netlist can hold

    @cached_property
    def annealer(self) -> Annealer:
        return Annealer(self.problem)

    def price(self, netlist: Netlist) -> int:
        return netlist.price(self.problem.interface.functions)

    def ranking(self) -> list[str]:
        return sorted(self.netlists, key=lambda name: self.price(self.netlists[name]))

    def enter(self, name: str, netlist: Netlist) -> None:
        if self.price(netlist) >= IMPOSSIBLE:
            netlist = min((with_fixed_row(netlist, bit) for bit in (0, 1)), key=self.price)
        if self.price(netlist) >= IMPOSSIBLE:
            gates = ", ".join(map(str, self.problem.interface.functions))
            self.obstacle = f"of {gates}, which cannot make every table; add nand"
        elif self.price(netlist) <= MAX_NODES:
            self.netlists[name], self.first[name] = netlist, self.price(netlist)

    def build(self) -> None:
        """One circuit however long it takes, and more while there is time."""
        deadline = time.perf_counter() + BUILDING * self.budget.seconds
        columns = within_reach(self.problem, columns_of(self.problem))
        order = by_influence(columns, len(self.problem.interface.inputs))
        plans = [(method, method, order) for method in METHODS]
        plans += [(f"reversed {m}", m, order[::-1]) for m in METHODS if "diagram" in m]
        for name, method, inputs in plans:
            rival = min(self.first.values(), default=MAX_GATES)
            most = min(self.most_gates, 1000 + 5 * rival)  # a larger one would not catch up
            with suppress(TooLarge):
                builder = Builder(inputs, most, deadline if self.first else math.inf)
                self.enter(name, construct(columns, method, builder))

    def search_from_scratch(self) -> None:
        seconds = min(SEARCHING * self.budget.seconds, self.budget.seconds_left)
        if seconds > 0 and len(self.problem.inputs) <= SCRATCH_ROWS:
            run = evolve(self.problem, seed=self.seed, max_seconds=seconds, progress=False)
            if run.stop_reason == "interrupted":
                raise KeyboardInterrupt
            if run.solved and self.problem.interface.arity > 2:
                self.evolved, self.first[SCRATCH] = run.genotype, run.program.size
            elif run.solved:
                self.enter(SCRATCH, from_program(run.program.pruned()))

    def shrink(self, workers: int) -> None:
        """Play the rounds, and again for as long as that saves a gate and there is time."""
        if not self.netlists or self.budget.seconds_left <= 0:
            return
        annealer, rng = self.annealer, np.random.default_rng(self.seed)
        annealer.compile(self.netlists[self.ranking()[0]])
        stop, lock, before = threading.Event(), threading.Lock(), math.inf

        def cool(name: str, seconds: float, seed: int) -> None:
            netlist = annealer.anneal(self.netlists[name], seconds, seed, stop)
            with lock:
                self.netlists[name] = min(netlist, self.netlists[name], key=self.price)

        with ThreadPoolExecutor(workers) as pool, ExitStack() as on_leaving:
            on_leaving.callback(stop.set)  # so that Ctrl-C does not wait for the round to end
            while (fewest := min(map(self.price, self.netlists.values()))) < before:
                before = fewest
                for count, share in ROUNDS:
                    names = self.ranking()[:count]
                    turns = math.ceil(len(names) / workers)
                    ample = AMPLE * (len(self.netlists[names[0]].gates) + 5) ** 2
                    left = self.budget.seconds_left
                    if left <= 0:
                        return
                    seconds = min(share * left / turns, ample * self.budget.seconds)
                    seeds = rng.integers(2**32, size=turns * workers)  # no worker stays idle
                    list(pool.map(cool, cycle(names), repeat(seconds), seeds))

    def result(self, interrupted: bool) -> Synthesis:
        last = self.first | {name: self.price(netlist) for name, netlist in self.netlists.items()}
        winner, *others = sorted(last, key=last.__getitem__)
        netlist = self.netlists.get(winner)
        genotype = to_genotype(netlist, self.problem.interface) if netlist else self.evolved
        assert genotype is not None
        self.check(genotype.program)
        last[winner] = genotype.program.size
        run = Run(
            problem=self.problem,
            search=default_settings(self.problem, None, None)[1],
            seed=int(self.seed),
            solved=True,
            error=0.0,
            evaluations=0,
            generations=0,
            stop_reason="solved",
            seconds=time.process_time() - self.began,
            history=np.zeros((1, 2)),
            genotype=genotype,
            population=(),
            random_state=0,
        )
        gates = {name: (self.first[name], last[name]) for name in (winner, *others)}
        return Synthesis(run, winner, gates, interrupted)

    def check(self, program: Program) -> None:
        """Try every row, in plain Python that shares no logic with the search."""
        steps = list(program.steps())
        for given, wanted, care in self.annealer.blocks(2**25 // (len(steps) + 1024)):  # 256 MB
            values = list(given)
            for _, function, operands in steps:
                values.append(function.meaning(*(values[slot] for slot in operands)))
            if ((np.array([values[slot] for slot in program.outputs]) ^ wanted) & care).any():
                raise RuntimeError("the circuit fails its check; this is a fault in cgplib")
