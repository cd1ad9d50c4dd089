"""How time and memory grow with size, what a second core adds, and how soon a first result comes.

python benchmarks/scaling.py [--start-up]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
from collections.abc import Callable

import numpy as np
from workloads import friedman, markdown, offspring_per_second

import cgplib as cgp
from cgplib import problems

PARITY, SEXTIC = problems.even_parity(8), problems.polynomial(6, tolerance=0)
NODES, ROWS = (10, 100, 1000, 10_000), (20, 1000, 10_000, 100_000, 1_000_000)


def offspring(problem, representation, generations: int = 2000, **settings) -> float:
    return 1 / offspring_per_second(problem, representation, generations, 0.3, **settings)


def seconds(call: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    """The best of three, since the first may compile."""
    return min(timeit.repeat(call, timer=clock, repeat=3, number=1))


def peak_memory(timer: Callable[[int], float], size: int) -> str:
    """All that Python and NumPy ask for, the problem's own table included."""
    tracemalloc.start()
    timer(size)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{two_digits(peak / 1e6)} MB"


def calling(rows: int) -> float:
    problem = friedman(rows)
    program = cgp.evolve(friedman(100), cgp.CGP(100), seed=1, max_generations=2000).program
    return seconds(lambda: program(problem.X))


def drawing(nodes: int) -> float:
    return seconds(cgp.CGP(nodes).random(PARITY, seed=1)._repr_mimebundle_)


def repeating(problem, runs: int, jobs: int) -> float:
    settings = {"runs": runs, "seed": 1, "jobs": jobs, "progress": False}
    return seconds(lambda: cgp.repeat(problem, cgp.CGP(50), **settings), time.perf_counter)


SWEEPS = {
    "CGP offspring on parity, by nodes": (NODES, lambda n: offspring(PARITY, cgp.CGP(n))),
    "CGP offspring on the sextic, by nodes": (NODES, lambda n: offspring(SEXTIC, cgp.CGP(n))),
    "ECGP offspring on parity, by nodes": (NODES, lambda n: offspring(PARITY, cgp.ECGP(n), 500)),
    "LGP offspring on the sextic, by bits": (
        (24, 240, 2400, 24_000),
        lambda n: offspring(SEXTIC, cgp.LGP(n)),
    ),
    "DCG offspring on the sextic, by nodes": (NODES, lambda n: offspring(SEXTIC, cgp.DCG(n), 100)),
    "Offspring on parity, by input bits": (
        (2, 8, 10, 14, 17, 20),
        lambda n: offspring(problems.even_parity(n, ["and"]), cgp.CGP(100), 500),
    ),
    "Offspring on W5, by rows": (ROWS, lambda n: offspring(friedman(n), cgp.CGP(100), 200)),
    "Offspring on parity, by λ": (
        (1, 4, 10, 100),
        lambda n: offspring(PARITY, cgp.CGP(100), 100_000 // n, search=cgp.OnePlusLambda(n)),
    ),
    "Offspring on a lawn, by squares": (
        (32, 256, 2560, 25_600),
        lambda n: offspring(problems.lawnmower(n), cgp.CGP(50), 200),
    ),
    "Offspring on H-IFF, by bits": (
        (8, 64, 512, 4096),
        lambda n: offspring(problems.hiff(n), cgp.CGP(50), 200),
    ),
    "`program(rows)`, by rows": (ROWS, calling),
    "Drawing a genotype, by nodes": (NODES, drawing),
    "`repeat` on even-2 parity, by runs": (
        (100, 1000, 10_000),
        lambda n: repeating(problems.even_parity(2), n, 2),
    ),
    "20 runs of even-6 parity, by cores": (
        (1, 2),
        lambda n: repeating(problems.even_parity(6), 20, n),
    ),
}

FIRST_RUNS = (
    "even_parity(4), cgp.CGP()",
    "even_parity(4), cgp.ECGP()",
    "multiplier(3)",
    "polynomial(6), cgp.ECGP()",
    "lawnmower(64), cgp.ECGP()",
    "heart(0), cgp.LGP(), search=cgp.Tournament()",
    "mexican_hat(), cgp.DCG(), search=cgp.Tournament()",
)


def two_digits(value: float) -> str:
    return np.format_float_positional(value, 2, fractional=False, trim="-")


def duration(value: float) -> str:
    scale, unit = next(
        x for x in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")) if value >= x[0]
    )
    return f"{two_digits(value / scale)} {unit}"


def start_up(arguments: str) -> list[str]:
    """A new process's time to a result: with nothing compiled, and then again."""
    run = f"cgp.evolve(cgp.problems.{arguments}, max_generations=100)"
    code = f"import cgplib as cgp; print({run}.program)"
    times = []
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {
            "NUMBA_CACHE_DIR": cache,
            "PYTHONPYCACHEPREFIX": cache,  # Python's own compiled files start afresh too
            "PYTHONDONTWRITEBYTECODE": "",
        }
        for _ in range(2):
            began = time.perf_counter()
            subprocess.run(
                [sys.executable, "-c", code], env=environment, check=True, capture_output=True
            )
            times.append(duration(time.perf_counter() - began))
    return [f"`{arguments}`", *times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--start-up", action="store_true", help="time first results instead")
    if parser.parse_args().start_up:
        print(
            markdown(
                ["First result", "Nothing compiled", "Afterwards"], list(map(start_up, FIRST_RUNS))
            )
        )
        return
    rows = [
        [
            name,
            "; ".join(f"{size:,}: {duration(timer(size))}" for size in sizes),
            "; ".join(peak_memory(timer, size) for size in sizes),
        ]
        for name, (sizes, timer) in SWEEPS.items()
    ]
    print(markdown(["Time of", "Size: time", "Peak memory"], rows))


if __name__ == "__main__":
    main()
