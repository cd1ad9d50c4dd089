"""The (1+λ) evolution strategy (Walker & Miller, section V-A)."""

from dataclasses import dataclass

import numpy as np

from cgplib import checks
from cgplib.engine import Kernel, State, kernel
from cgplib.engine.code import copy
from cgplib.problems import Problem
from cgplib.representations import Representation
from cgplib.search.base import ADVANCE, Search, end_generation, evaluate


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
        search = State(run=run, offspring=self.offspring, drift=bool(self.drift))
        return Kernel(_advance, search, ADVANCE)


@kernel
def _advance(search: State, generations: int) -> None:
    """Step 1, the fittest of 1 + λ random genotypes, is in `run.best` already."""
    run, best = search.run, search.run.tally[0]
    for _ in range(generations):
        copy(run.best, run.parent)
        parent_error = best.error
        to_beat = parent_error if search.drift else np.nextafter(parent_error, -np.inf)
        for _ in range(search.offspring):
            # Steps 2 and 3: mutate the parent to make each offspring.
            copy(run.parent, run.child)
            run.mutate(run.child)
            # Step 4: the best wins, and in a tie an offspring beats the parent. The offspring
            # are drawn alike, so the last of several equals is a random one.
            evaluate(run, run.child, min(to_beat, best.error))
        # Step 5: go on, unless a solution is found.
        if end_generation(run, parent_error):
            return
