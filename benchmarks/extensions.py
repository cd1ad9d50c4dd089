"""A user's primitive, operator and fitness against the built-in ones that they copy.

python benchmarks/extensions.py
"""

import numba
import numpy as np
from workloads import WORKLOADS, markdown, offspring_per_second

import cgplib as cgp
from cgplib import problems

PARITY, SEXTIC = WORKLOADS["W1"][0], WORKLOADS["W4"][0]
X, TARGET = SEXTIC.X, SEXTIC.y[:, 0].copy()


def times(a, b):
    return a * b


def not_both(a, b):
    return ~(a & b)


def nine_genes(genes, tools):
    for _ in range(9):
        tools.redraw(genes, tools.below(len(genes)))


@numba.njit
def distance(outputs):
    return np.abs(outputs[:, 0] - TARGET).sum()


def main() -> None:
    plain, curve = cgp.CGP(100), problems.regression(X, TARGET)
    pairs = {
        "A real primitive, on W4": (
            (problems.regression(X, TARGET, ["add", "sub", times, "div"]), plain),
            (curve, plain),
        ),
        "A gate, on W1": (
            (problems.even_parity(6, ["and", not_both, "or", "nor"]), plain),
            (PARITY, plain),
        ),
        "A mutation operator, on W1": (
            (PARITY, cgp.CGP(100, mutation=nine_genes)),
            (PARITY, plain),
        ),
        "A jitted fitness, on W4": (
            (problems.fitness(distance, X, goal=1e-9), plain),
            (curve, plain),
        ),
    }
    rows = []
    for name, pair in pairs.items():
        own, built_in = (offspring_per_second(*settings, 10_000, 1.5) for settings in pair)
        rows.append([name, f"{own / built_in:.2f}"])
    print(markdown(["A user's own", "Speed ÷ built-in"], rows))


if __name__ == "__main__":
    main()
