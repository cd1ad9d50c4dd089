"""What each accelerator buys: the time of the same runs without it ÷ their time with all.

python benchmarks/shortcuts.py
"""

import time

from workloads import WORKLOADS, markdown

import cgplib as cgp
from cgplib.accelerators import ALL

CASES = {
    "CGP on W1": (WORKLOADS["W1"][0], cgp.CGP(), 50_000),
    "CGP on W4": (WORKLOADS["W4"][0], cgp.CGP(), 10_000),
    "CGP on W5": (WORKLOADS["W5"][0], cgp.CGP(), 200),
    "ECGP on W1": (WORKLOADS["W1"][0], cgp.ECGP(), 10_000),
}


def seconds(case: tuple, shortcuts: frozenset[str]) -> float:
    problem, representation, generations = case
    total = 0.0
    for seed in range(8):
        evolution = cgp.Evolution(problem, representation, seed=seed, shortcuts=shortcuts)
        began = time.process_time()
        evolution.advance(generations)
        total += time.process_time() - began
    return total


def main() -> None:
    choices = {f"`{name}`": ALL - {name} for name in sorted(ALL)} | {"All of them": frozenset()}
    with_all = [min(seconds(case, ALL) for _ in range(3)) for case in CASES.values()]
    rows = []
    for name, shortcuts in choices.items():
        without = (min(seconds(case, shortcuts) for _ in range(2)) for case in CASES.values())
        rows.append([name, *(f"{a / b:.2f}" for a, b in zip(without, with_all, strict=True))])
    print(markdown(["Without", *CASES], rows))


if __name__ == "__main__":
    main()
