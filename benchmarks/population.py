"""Offspring per CPU second of `Population`, ÷ that of (1+4) with the same shortcuts.

python benchmarks/population.py [SECONDS]
"""

import sys

from workloads import WORKLOADS, markdown, offspring_per_second

import cgplib as cgp

GENERATIONAL = {"parents": 50, "offspring": 48, "keep_parents": 2, "selection": "tournament"}
SEARCHES = {
    "(4+16)": cgp.Population(4, 16),
    "(4,16)": cgp.Population(4, 16, keep_parents=False),
    "(20+100), tournament": cgp.Population(20, 100, selection="tournament"),
    "50, generational": cgp.Population(**GENERATIONAL),
    "(4+16), one-point": cgp.Population(4, 16, crossover="one_point"),
    "(4+16), uniform": cgp.Population(4, 16, crossover="uniform"),
    "(4+16), subgraph": cgp.Population(4, 16, crossover="subgraph"),
    "50, generational, one-point": cgp.Population(**GENERATIONAL, crossover="one_point"),
    "50, generational, uniform": cgp.Population(**GENERATIONAL, crossover="uniform"),
    "50, generational, subgraph": cgp.Population(**GENERATIONAL, crossover="subgraph"),
    "50, generational, lexicase": cgp.Population(**GENERATIONAL | {"selection": "lexicase"}),
}


def rate(workload: str, search, seconds: float) -> float:
    """Each run may make as many offspring as the workload allows (1+4)."""
    problem, generations = WORKLOADS[workload]
    generations = 4 * generations // search.per_generation
    return offspring_per_second(problem, cgp.CGP(100), generations, seconds, search=search)


def main(seconds: float = 1.0) -> None:
    usual = {name: rate(name, cgp.OnePlusLambda(4), 2 * seconds) for name in WORKLOADS}
    rows = [
        [label, *(f"{rate(name, search, seconds) / usual[name]:.2f}" for name in WORKLOADS)]
        for label, search in SEARCHES.items()
    ]
    print(markdown(["Search", *WORKLOADS], rows))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
