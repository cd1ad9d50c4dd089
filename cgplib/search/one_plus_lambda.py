"""The (1+λ) evolution strategy (Walker & Miller, section V-A)."""

from dataclasses import dataclass

import numpy as np

from cgplib import checks
from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.instructions import pick
from cgplib.problems import Problem
from cgplib.program.code import copy
from cgplib.representations import Representation
from cgplib.search.base import ADVANCE, Search, end_generation, make_best


@dataclass(frozen=True)
class OnePlusLambda(Search):
    """An offspring as good as its parent replaces it. That neutral drift can be switched off."""

    offspring: int = 4
    drift: bool = True

    def __post_init__(self) -> None:
        checks.plain_integers(self)
        checks.whole_number("the number of offspring", self.offspring, 1, 1_000_000)

    @property
    def initial(self) -> int:
        return 1 + self.offspring

    @property
    def per_generation(self) -> int:
        return self.offspring

    def kernel(self, run: State, problem: Problem, representation: Representation) -> Kernel:
        return Kernel(one_plus_lambda, State(run=run, drift=bool(self.drift)), ADVANCE)


@kernel
def one_plus_lambda(search: State, generations: int) -> None:
    """Section V-A. Step 1 has made the fittest of 1 + λ random genotypes the parent."""
    run = search.run
    parent, offspring, scores = run.best, run.offspring, run.offspring_scores
    for _ in range(generations):
        # Steps 2 and 3: mutate the parent to make each offspring.
        for child in offspring:
            copy(parent, child)
            run.mutate(child)
        # Step 4: the fittest wins, and in a tie an offspring beats the parent.
        run.score_all(offspring, scores, run.tally.error)
        winner = last_lowest(scores)
        improves = scores[winner].error < run.tally.error
        drifts = scores[winner].error == run.tally.error and search.drift
        if improves or drifts:
            make_best(run, offspring[winner], scores[winner])
        # Step 5: go on, unless a solution is found.
        if end_generation(run, len(offspring)):
            return


@inline
def last_lowest(scores: np.ndarray) -> int:
    """The offspring are drawn alike, so the last of several equals is a random one (step 4b)."""
    winner, lowest = 0, np.inf
    for k in range(len(scores)):
        winner, lowest = pick(scores[k].error <= lowest, k, winner), min(lowest, scores[k].error)
    return winner
