"""Several parents at once: (μ+λ), (μ,λ), and a generational algorithm with elites."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from cgplib import checks
from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.instructions import move
from cgplib.engine.random import chance, odds
from cgplib.engine.sorting import argsort, merge
from cgplib.problems import Problem
from cgplib.program.code import copy
from cgplib.representations import Representation
from cgplib.representations.crossover import checked_crossover, crossover_kernel
from cgplib.search.base import ADVANCE, Search, end_generation, keep_if_best
from cgplib.search.selection import checked_selection, selection_kernel


@dataclass(frozen=True)
class Population(Search):
    """Each generation, `selection` picks the parents of each offspring, and the best survive.

    Those that may survive are the offspring and, by `keep_parents`, every parent (True), none
    (False) or that number of the best. In a tie the younger one wins: neutral drift.

    An offspring is a cross of two parents, with the probability `crossover_rate`, or else a copy of
    one. Then it is mutated. docs/search.md describes the selections and crossovers.
    """

    parents: int = 4
    offspring: int = 16
    keep_parents: bool | int = True
    selection: str | Callable = "truncation"
    crossover: str | Callable | None = None
    crossover_rate: float = 1.0
    tournament_size: int = 4
    epsilon: float | None = None
    elites: int = field(init=False, repr=False)  # how many of the parents may survive

    only_the_best_counts = False

    def __post_init__(self) -> None:
        checks.plain_integers(self)
        checks.whole_number("the number of parents", self.parents, 1, 100_000)
        checks.whole_number("the number of offspring", self.offspring, 1, 1_000_000)
        if not isinstance(self.keep_parents, bool):
            checks.whole_number("keep_parents", self.keep_parents, 0, self.parents)
        elites = self.parents if self.keep_parents is True else int(self.keep_parents)
        object.__setattr__(self, "elites", elites)
        checks.probability("crossover_rate", self.crossover_rate)
        checks.whole_number("tournament_size", self.tournament_size, 2, 100_000)
        if self.epsilon is not None:
            checks.number("epsilon", self.epsilon, 0)
        object.__setattr__(self, "selection", checked_selection(self.selection))
        object.__setattr__(self, "crossover", checked_crossover(self.crossover))
        for senseless, reason in self._contradictions():
            if senseless:
                raise ValueError(reason)

    def _contradictions(self) -> list[tuple[bool, str]]:
        candidates, alone = self.offspring + self.elites, self.parents == 1
        few = f"{self.offspring} offspring and {self.elites} kept parents"
        return [
            (candidates < self.parents, f"{few} cannot make up {self.parents} parents"),
            (
                candidates == self.parents and self.selection == "truncation",
                f"truncation would select nothing, since all {few} become parents: "
                'make more offspring, or use selection="tournament"',
            ),
            (alone and self.crossover is not None, "crossover needs at least 2 parents"),
            (alone and self.selection != "truncation", "selection needs at least 2 parents"),
            (
                self.crossover is None and self.crossover_rate != Population.crossover_rate,
                "crossover_rate needs a crossover",
            ),
            (
                self.selection != "tournament"
                and self.tournament_size != Population.tournament_size,
                'tournament_size needs selection="tournament"',
            ),
            (
                self.selection != "lexicase" and self.epsilon is not None,
                'epsilon needs selection="lexicase"',
            ),
        ]

    @property
    def initial(self) -> int:
        return self.parents

    @property
    def per_generation(self) -> int:
        return self.offspring

    @property
    def kept(self) -> int:
        return self.parents

    def kernel(self, run: State, problem: Problem, representation: Representation) -> Kernel:
        parents = State(
            rng=run.rng,
            tally=run.tally,
            stop_if_due=run.stop_if_due,
            genotypes=run.population,
            errors=np.zeros(self.parents),
            ranking=run.ranking,  # their places, the best first
            tenants=np.zeros(self.parents, np.int64),  # how many each place has had
        )
        order, spare = np.zeros((2, max(self.parents, self.offspring)), np.uint32)
        search = State(
            run=run,
            parents=parents,
            elites=self.elites,
            select=selection_kernel(self, parents, problem, representation),
            cross=crossover_kernel(self.crossover, parents, representation, problem.interface),
            crossover_odds=0 if self.crossover is None else odds(self.crossover_rate),
            offspring_errors=np.zeros(self.offspring),
            order=order,
            spare=spare,
        )
        return Kernel(population, search, ADVANCE)


@kernel
def population(search: State, generations: int) -> None:
    run, parents = search.run, search.parents
    if parents.tenants[0] == 0:
        rank_first_generation(search)
    for _ in range(generations):
        for child in run.offspring:
            first = search.select()
            if search.crossover_odds and chance(run.rng, search.crossover_odds):
                search.cross(child, first, search.select())
            else:
                copy(parents.genotypes[first], child)
            run.mutate(child)
        # If every parent may stay, an offspring that is worse than them all cannot.
        worst = parents.errors[parents.ranking[len(parents.ranking) - 1]]
        to_beat = worst if search.elites == len(parents.ranking) else np.inf
        run.score_all(run.offspring, run.offspring_scores, to_beat)
        replace_worst(search, ranked_offspring(search))
        if end_generation(run, len(run.offspring)):
            return


@inline
def rank_first_generation(search: State) -> None:
    parents = search.parents
    for place, score in enumerate(search.run.scores):
        parents.errors[place], parents.tenants[place] = score.error, 1
    argsort(parents.errors, parents.ranking, search.spare)


@inline
def ranked_offspring(search: State) -> np.ndarray:
    for k, score in enumerate(search.run.offspring_scores):
        search.offspring_errors[k] = score.error
    argsort(search.offspring_errors, search.order, search.spare)
    return search.order[: len(search.offspring_errors)]


@inline
def replace_worst(search: State, ranked: np.ndarray) -> None:
    """The best offspring takes the worst parent's place, and so on, until an elite is better."""
    run, parents, ranking = search.run, search.parents, search.parents.ranking
    staying = len(ranking)
    for newcomer, k in enumerate(ranked[: min(len(ranked), staying)]):
        place, score = ranking[staying - 1], run.offspring_scores[k]
        if staying <= search.elites and parents.errors[place] < score.error:
            break
        if newcomer == 0:
            keep_if_best(run, run.offspring[k], score)
        copy(run.offspring[k], parents.genotypes[place])
        parents.errors[place], parents.tenants[place] = score.error, parents.tenants[place] + 1
        ranked[newcomer], staying = place, staying - 1
    if staying < len(ranking):
        merge(parents.errors, ranked[: len(ranking) - staying], ranking[:staying], search.spare)
        move(search.spare, ranking, len(ranking))
