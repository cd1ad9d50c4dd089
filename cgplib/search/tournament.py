"""Steady-state tournaments (Wilson & Banzhaf, table 2). A round counts as a generation."""

from dataclasses import dataclass

import numpy as np

from cgplib import checks
from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.random import below
from cgplib.problems import Problem
from cgplib.program.code import copy
from cgplib.representations import Representation
from cgplib.search.base import ADVANCE, Search, end_generation, keep_if_best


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
        ranked, entered = np.zeros(self.size, np.int64), np.zeros(self.population, bool)
        return Kernel(tournament, State(run=run, ranked=ranked, entered=entered), ADVANCE)


@kernel
def tournament(search: State, rounds: int) -> None:
    """Table 2: steady state, with one tournament in each round."""
    run, ranked = search.run, search.ranked
    offspring, scores = run.offspring, run.offspring_scores
    for _ in range(rounds):
        draw_and_rank(search)
        for k in range(len(offspring)):  # each of the better half has a mutant
            copy(run.population[ranked[k]], offspring[k])
            run.mutate(offspring[k])
        run.score_all(offspring, scores, np.inf)
        for k in range(len(offspring)):  # which replaces one of the worse half
            loser = ranked[len(ranked) - 1 - k]
            copy(offspring[k], run.population[loser])
            run.scores[loser].error = scores[k].error
            keep_if_best(run, offspring[k], scores[k])
        if end_generation(run, len(offspring)):
            return


@inline
def draw_and_rank(search: State) -> None:
    """Fill `ranked` with different individuals, the best first. Ties keep their random order."""
    ranked, scores = search.ranked, search.run.scores
    for place in range(len(ranked)):
        entrant = below(search.run.rng, len(scores))
        while search.entered[entrant]:
            entrant = below(search.run.rng, len(scores))
        search.entered[entrant] = True
        while place and scores[ranked[place - 1]].error > scores[entrant].error:
            ranked[place], place = ranked[place - 1], place - 1
        ranked[place] = entrant
    for entrant in ranked:
        search.entered[entrant] = False
