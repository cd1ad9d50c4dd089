"""Builds correct circuits in several ways, and gives the most time to those that shrink best."""

import secrets
import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle, islice, product

import numpy as np

from cgplib import checks
from cgplib.budget import Budget
from cgplib.experiments.repeat import cores
from cgplib.functions import function_set
from cgplib.problems.circuits import MAX_INPUTS, TruthTable
from cgplib.program import Program
from cgplib.representations import Genotype
from cgplib.search.defaults import default_settings
from cgplib.search.evolve import evolve
from cgplib.search.run import Run
from cgplib.synthesis.annealing import Annealer
from cgplib.synthesis.columns import by_influence, columns_of, within_reach
from cgplib.synthesis.constructions import METHODS, TooLarge, construct
from cgplib.synthesis.netlist import IMPOSSIBLE, Netlist, from_program, to_genotype, with_fixed_row

SECONDS = 10.0
MAX_GATES = 200_000
MAX_WORK = 2**36  # gates times rows, which is what checking a circuit costs
SCRATCH, SCRATCH_ROWS = "search from scratch", 2**16
BUILDING, SEARCHING = 0.25, 0.1  # the most that each takes of the time
ROUNDS = ((9, 0.2), (3, 0.2), (2, 0.25), (1, 1.0))  # circuits, and their share of the time left
AMPLE = 2e-4  # seconds to cool a circuit, for each pair of its gates


@dataclass(frozen=True, repr=False)
class Synthesis:
    """A circuit that is right on every row, and how it came about."""

    run: Run  # for `save`, `shrink` and whatever else takes a solved run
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

    Ctrl-C keeps the smallest so far. The clock steers the search, so a seed does not fix the result.
    """
    if not isinstance(problem, TruthTable):
        raise TypeError(f"synthesize takes a truth table, not {problem!r}")
    checks.whole_number("a truth table's inputs", len(problem.interface.inputs), 1, MAX_INPUTS)
    checks.number("max_seconds", max_seconds)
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
            race.shrink(workers)
    except KeyboardInterrupt:
        if not race.first:
            raise
        interrupted = True
    return race.result(interrupted)


class Race:
    def __init__(self, problem: TruthTable, budget: Budget, seed: int) -> None:
        self.problem, self.budget, self.seed = problem, budget, seed
        self.first: dict[str, Netlist | Genotype] = {}
        self.now: dict[str, Netlist] = {}  # those that can be shrunk
        self.refusal, self.began = "", time.process_time()

    def price(self, netlist: Netlist) -> int:
        return netlist.price(self.problem.interface.functions)

    def build(self) -> None:
        """One circuit however long it takes, and more while there is time."""
        columns = within_reach(self.problem, columns_of(self.problem))
        order = by_influence(columns, len(self.problem.interface.inputs))
        most = min(MAX_GATES, MAX_WORK // len(self.problem.inputs))
        self.refusal = f"this table needs over {most:,} gates, the limit for its size"
        for step, method in product((1, -1), METHODS):
            if self.first and self.budget.seconds_left < (1 - BUILDING) * self.budget.seconds:
                return
            if step == -1 and "diagram" not in method:
                continue  # the order makes little difference to them
            with suppress(TooLarge):
                netlist = construct(columns, order[::step], method, most)
                if self.price(netlist) >= IMPOSSIBLE:
                    netlist = min((with_fixed_row(netlist, bit) for bit in (0, 1)), key=self.price)
                if self.price(netlist) >= IMPOSSIBLE:
                    gates = ", ".join(map(str, self.problem.interface.functions))
                    self.refusal = f"found no circuit of {gates}, which cannot make every table; add nand"
                    continue
                name = method + " in reverse" * (step == -1)
                self.first[name] = self.now[name] = netlist
                most = min(most, 5 * len(netlist.gates) + 1000)  # a larger one would not catch up

    def search_from_scratch(self) -> None:
        seconds = min(SEARCHING * self.budget.seconds, self.budget.seconds_left)
        if seconds > 0 and len(self.problem.inputs) <= SCRATCH_ROWS:
            run = evolve(self.problem, seed=self.seed, max_seconds=seconds, progress=False)
            if run.stop_reason == "interrupted":
                raise KeyboardInterrupt
            if run.solved and self.problem.interface.arity > 2:
                self.first[SCRATCH] = run.genotype
            elif run.solved:
                self.first[SCRATCH] = self.now[SCRATCH] = from_program(run.program.pruned())
        if not self.first:
            raise ValueError(self.refusal)

    def shrink(self, workers: int) -> None:
        """Play the rounds, and again for as long as that saves a gate and there is time."""
        if not self.now or self.budget.seconds_left <= 0:
            return
        annealer, stop = Annealer(self.problem), threading.Event()
        annealer.compile(min(self.now.values(), key=self.price))
        rng, lock = np.random.default_rng(self.seed), threading.Lock()

        def cool(name: str, seconds: float, seed: int) -> None:
            netlist = annealer.anneal(self.now[name], seconds, seed, stop)
            with lock:
                self.now[name] = min(netlist, self.now[name], key=self.price)

        with ThreadPoolExecutor(workers) as pool:
            try:
                before = IMPOSSIBLE
                while before > (before := min(map(self.price, self.now.values()))):
                    for count, share in ROUNDS:
                        names = sorted(self.now, key=lambda name: self.price(self.now[name]))[:count]
                        turns, gates = -(-len(names) // workers), len(self.now[names[0]].gates)
                        seconds = min(share * self.budget.seconds_left / turns, AMPLE * (gates + 5) ** 2)
                        if seconds <= 0:
                            return
                        jobs = islice(cycle(names), turns * workers)
                        for job in [pool.submit(cool, name, seconds, rng.integers(2**32)) for name in jobs]:
                            job.result()
            finally:
                stop.set()

    def result(self, interrupted: bool) -> Synthesis:
        def genotype(entrant: Netlist | Genotype) -> Genotype:
            interface = self.problem.interface
            return to_genotype(entrant, interface) if isinstance(entrant, Netlist) else entrant

        last = {name: genotype(entrant) for name, entrant in (self.first | self.now).items()}
        sizes = {name: (genotype(self.first[name]).program.size, last[name].program.size) for name in last}
        winner = min(sizes, key=lambda name: sizes[name][1])
        check(self.problem, last[winner].program)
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
            genotype=last[winner],
            population=(),
            random_state=0,
        )
        return Synthesis(run, winner, dict(sorted(sizes.items(), key=lambda item: item[1][1])), interrupted)


def check(problem: TruthTable, program: Program) -> None:
    """Try every row, in plain Python that shares nothing with the search."""
    steps = list(program.steps())
    block = 2**25 // (len(steps) + 1024)  # words, to keep every gate's values in 256 MB
    for start in range(0, len(problem.words[0]), block):
        given, wanted, care = (table[start : start + block].T for table in problem.words)
        values = list(given)
        for _, function, operands in steps:
            values.append(function.meaning(*(values[slot] for slot in operands)))
        if ((np.array([values[slot] for slot in program.outputs]) ^ wanted) & care).any():
            raise RuntimeError("the circuit fails its check; this is a fault in cgplib")
