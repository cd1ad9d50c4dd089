"""Steady-state tournaments (Wilson & Banzhaf, table 2). A round counts as a generation."""

from dataclasses import dataclass

import numpy as np

from cgplib import checks
from cgplib.engine import Kernel, State, kernel
from cgplib.engine.code import copy
from cgplib.engine.random import below
from cgplib.problems import Problem
from cgplib.representations import Representation
from cgplib.search.base import ADVANCE, Search, end_generation, evaluate


@dataclass(frozen=True)
class Tournament(Search):
    """Each round `size` individuals meet, and mutants of the better half replace the worse."""

    population: int = 25
    size: int = 4

    def __post_init__(self) -> None:
        checks.plain_integers(self)
        checks.whole_number("population", self.population, 2, 100_000)
        checks.whole_number("the tournament size", self.size, 2, self.population)

    @property
    def initial(self) -> int:
        return self.population

    @property
    def per_generation(self) -> int:
        return self.size // 2

    @property
    def kept(self) -> int:
        return self.population

    def kernel(self, run: State, problem: Problem, representation: Representation) -> Kernel:
        return Kernel(_advance, State(run=run, ranked=np.zeros(self.size, np.int64)), ADVANCE)


@kernel
def _advance(search: State, rounds: int) -> None:
    run, ranked = search.run, search.ranked
    for _ in range(rounds):
        error_before, drawn = run.tally[0].error, 0
        while drawn < len(ranked):
            entrant, place = below(run.rng, len(run.errors)), drawn
            for rival in ranked[:drawn]:
                place = -1 if rival == entrant else place
            if place < 0:
                continue
            while place and run.errors[ranked[place - 1]] > run.errors[entrant]:
                ranked[place], place = ranked[place - 1], place - 1  # ties keep their random order
            ranked[place], drawn = entrant, drawn + 1
        for k in range(len(ranked) // 2):
            winner, loser = ranked[k], ranked[len(ranked) - 1 - k]
            copy(run.population[winner], run.population[loser])
            run.mutate(run.population[loser])
            run.errors[loser] = evaluate(run, run.population[loser], np.inf)
        if end_generation(run, error_before):
            return
