"""The (1+λ) evolution strategy (Walker & Miller, section V-A)."""

from dataclasses import dataclass

import numpy as np
from numba import types

from cgplib import checks
from cgplib.engine import Kernel, State, kernel
from cgplib.engine.broods import BROOD
from cgplib.engine.code import clone
from cgplib.engine.instructions import pick
from cgplib.engine.machine import aligned
from cgplib.problems import Problem
from cgplib.representations import Representation
from cgplib.search.base import ADVANCE, Search, end_generation, evaluate

# select(size, bound) -> whether one of the first `size` of the brood became the best
SELECT = types.boolean(types.int64, types.float64)
SHORT = 512  # genes. A brood of longer genotypes would not fit the CPU's fastest cache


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
        size = BROOD if len(run.best) <= SHORT else 1
        at_once = run.shortcuts and not run.decodes and min(size, self.offspring) > BROOD // 2
        score = problem.brood_scorer(run.capacity) if at_once else None
        brood = aligned(size, len(run.best), np.uint32)
        if score:
            together = State(run=run, brood=brood, score=score, errors=np.zeros(BROOD, np.int64))
            select = Kernel(_select_at_once, together, SELECT)
        else:
            select = Kernel(_select_in_turn, State(run=run, brood=brood), SELECT)
        settings = {"offspring": self.offspring, "drift": bool(self.drift)}
        search = State(run=run, brood=brood, select=select, **settings)
        return Kernel(_advance, search, ADVANCE)


@kernel
def _advance(search: State, generations: int) -> None:
    """Step 1, the fittest of 1 + λ random genotypes, is in `run.best` already."""
    run, best, brood, replaced = search.run, search.run.tally[0], search.brood, True
    for _ in range(generations):
        if replaced:
            run.promote(run.best)  # an offspring is only sketched until it has won
            clone(run.best, run.parent)
        parent_error, replaced = best.error, False
        to_beat = parent_error if search.drift else np.nextafter(parent_error, -np.inf)
        to_make = search.offspring
        while to_make:
            # Steps 2 and 3: mutate the parent to make each offspring, a brood at a time.
            size = min(len(brood), to_make)
            for k in range(size):
                clone(run.parent, brood[k])
                run.sketch(brood[k])
            # Step 4: the best wins, and in a tie an offspring beats the parent. The offspring
            # are drawn alike, so the last of several equals is a random one.
            replaced |= search.select(size, min(to_beat, best.error))
            to_make -= size
        # Step 5: go on, unless a solution is found.
        if end_generation(run, parent_error):
            return


@kernel
def _select_in_turn(each: State, size: int, bound: float) -> bool:
    replaced = False
    for k in range(size):
        error = evaluate(each.run, each.brood[k], bound)
        replaced, bound = replaced or error <= bound, min(bound, each.run.tally[0].error)
    return replaced


@kernel
def _select_at_once(together: State, size: int, bound: float) -> bool:
    errors, tally, winner = together.errors, together.run.tally[0], -1
    together.score(together.brood, errors)
    tally.evaluations += size
    for k in range(size):
        winner, bound = pick(errors[k] <= bound, k, winner), min(bound, errors[k])
    if winner >= 0:
        tally.error, tally.solved = bound, bound == 0
        clone(together.brood[winner], together.run.best)
    return winner >= 0
