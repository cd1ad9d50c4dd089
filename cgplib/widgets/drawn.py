"""Some problems draw points or a constant for each run. A genotype is judged on its own run's."""

import numpy as np

from cgplib.problems import Problem
from cgplib.representations import Genotype


def as_drawn_for(genotype: Genotype, problem: Problem) -> Problem:
    """The problem as the run that ended with this genotype met it.

    A problem that has been drawn already, by `for_seed` or by a run, is what the user asked for.
    """
    as_made = problem.for_seed(0)
    if genotype.run_seed is None or as_made is problem or not _same_draw(problem, as_made):
        return problem
    return problem.for_seed(genotype.run_seed)


def _same_draw(one: Problem, other: Problem) -> bool:
    return all(np.array_equal(vars(one)[name], drawn) for name, drawn in vars(other).items())
