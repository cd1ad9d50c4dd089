"""CPU time. It varies with the machine, so it is measured when asked for and never recorded."""

from __future__ import annotations

from itertools import count
from typing import Any

from cgplib.search.evolve import evolve

SECONDS = 0.1


def microseconds(problem: Any, representation: Any, search: Any = None) -> float:
    """What an evaluation costs here, over a tenth of a second of runs. Compiling is left out."""
    settings = {"search": search, "max_seconds": SECONDS, "progress": False}
    evolve(problem, representation, seed=0, max_generations=1, **settings)
    seconds = evaluations = 0.0
    for seed in count():
        run = evolve(problem, representation, seed=seed, **settings)
        seconds, evaluations = seconds + run.seconds, evaluations + run.evaluations
        if seconds > SECONDS / 2 or seed == 200:  # Some problems are solved at once.
            break
    return 1e6 * seconds / evaluations
