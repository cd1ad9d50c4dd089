"""Some problems draw points or a constant for each run. A genotype is judged on its own run's."""

import gc

import numpy as np

from cgplib.problems import Problem
from cgplib.representations import Genotype
from cgplib.search.run import Run


def as_drawn_for(genotype: Genotype, problem: Problem) -> Problem:
    """The problem as the run that ended with this genotype met it, if that run still exists.

    A problem that has been drawn already, by `for_seed` or by a run, is what the user asked for.
    """
    as_made = problem.for_seed(0)
    if as_made is problem or not _same_draw(problem, as_made):
        return problem
    # A genotype knows nothing of problems or runs, so the run has to be looked for.
    runs = (thing for thing in gc.get_objects() if type(thing) is Run)
    return next((problem.for_seed(run.seed) for run in runs if run.genotype is genotype), problem)


def _same_draw(one: Problem, other: Problem) -> bool:
    return all(np.array_equal(vars(one)[name], drawn) for name, drawn in vars(other).items())
