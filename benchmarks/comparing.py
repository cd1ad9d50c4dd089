"""What `compare` costs beyond its runs, and what its statistics cost. All in CPU seconds.

python benchmarks/comparing.py
"""

import time

import cgplib as cgp
from cgplib import problems
from cgplib.comparison import plan

PROBLEMS = [
    *map(problems.even_parity, (6, 5, 4)),
    *map(problems.multiplexer, (6, 11)),
    *map(problems.majority, (5, 7)),
    *(problems.alu(2), problems.demultiplexer(8), problems.encoder(8), problems.pagie()),
    *map(problems.nguyen, (1, 3, 5, 7, 9)),
    *map(problems.keijzer, (1, 6, 8, 11)),
]
METHODS = {
    f"(1+{offspring}), {nodes} nodes": (cgp.CGP(nodes), cgp.OnePlusLambda(offspring))
    for nodes in (100, 50)
    for offspring in (4, 1, 8, 16)
}
SIZES = [(2, 2, 10, 1000), (2, 2, 10, 1_000_000), (20, 8, 10, 20_000)]


def timed(work, *arguments, **options):
    began = time.process_time()
    result = work(*arguments, **options)
    return time.process_time() - began, result


def bare(*given, **options):
    for seeds, settings in plan(*given, **options).values():
        for seed in seeds:
            cgp.evolve(**settings, seed=seed, progress=False)


if __name__ == "__main__":
    repr(cgp.compare(PROBLEMS, METHODS, runs=1, max_evaluations=99))  # Compiles and imports.
    print("| Problems × methods × runs | Evaluations | `evolve` | `compare` | Table | Ranks |")
    print("|---|---|---|---|---|---|")
    for count, methods, runs, budget in SIZES:
        given = PROBLEMS[:count], dict([*METHODS.items()][:methods])
        options = {"runs": runs, "seed": 1, "max_evaluations": budget}
        alone, _ = timed(bare, *given, **options)
        together, result = timed(cgp.compare, *given, **options, jobs=1)
        seconds = alone, together, timed(result.table)[0], timed(result.ranks)[0]
        cells = " | ".join(f"{each:.2f}" for each in seconds)
        print(f"| {count} × {methods} × {runs} | {budget:,} | {cells} |")
