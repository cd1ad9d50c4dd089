"""The default search for circuits against its targets: python benchmarks/search.py --help"""

import argparse
import statistics
import time

import cgplib as cgp
from cgplib.problems import Problem, adder, even_parity, multiplier
from cgplib.problems.circuits import ALL_GATES

PAPER = cgp.CGP(nodes=50)
RACES = [(adder(3), 5), (even_parity(8), 2), (multiplier(3), 2)]  # how many times faster
RACE_SECONDS = 60  # a run that reaches it counts as that long, which can only flatter the loser
LARGE = [(multiplier(4, ALL_GATES), 60), (adder(6, ALL_GATES), 30)]  # the seconds allowed
SHARE_SOLVED = 0.8


def verified(run: cgp.Run) -> cgp.Run:
    if run.problem.verify(run.program) != (run.error, run.solved):
        raise RuntimeError(f"the plain interpreter does not confirm {run}")
    return run


def timed(
    problem: Problem, representation: cgp.CGP | None, seeds: int, limit: float
) -> tuple[list[cgp.Run], list[float]]:
    """A run for each seed, and its CPU seconds, with setting up counted and compiling not."""
    cgp.evolve(problem, representation, seed=0, max_generations=1, progress=False)
    runs, seconds = [], []
    for seed in range(1, seeds + 1):
        began = time.process_time()
        run = cgp.evolve(problem, representation, seed=seed, max_seconds=limit, progress=False)
        seconds.append(time.process_time() - began)
        runs.append(verified(run))
    return runs, seconds


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def spread(numbers: list[float], spec: str) -> str:
    if not numbers:
        return "none"
    return f"{statistics.median(numbers):{spec}} ({min(numbers):{spec}} to {max(numbers):{spec}})"


def races(seeds: int) -> None:
    title = f"The paper's gates: median CPU seconds over {seeds} seeds."
    heading(title, "Problem", "`CGP(nodes=50)`", "Default", "Solved", "Times faster", "Target")
    for problem, target in RACES:
        sides = [timed(problem, each, seeds, RACE_SECONDS) for each in (PAPER, None)]
        paper, default = (statistics.median(seconds) for _, seconds in sides)
        solved = " and ".join(str(sum(run.solved for run in runs)) for runs, _ in sides)
        verdict = f"{target}: {'met' if paper >= target * default else 'MISSED'}"
        cells = f"{paper:.3g}", f"{default:.3g}", solved, f"{paper / default:.1f}"
        row(problem.name, *cells, verdict)


def large(cases: list[tuple[Problem, float]], seeds: int, share: float | None) -> None:
    gates = "AND, OR, XOR, NAND, NOR and XNOR"
    title = f"{gates}, from scratch: median (least to most) over {seeds} seeds."
    columns = "Solved", "CPU seconds", "Gates", "After `shrink`", "Its seconds", "Wrong bits left"
    heading(title, "Problem", *columns, "Target")
    for problem, limit in cases:
        runs, seconds = timed(problem, None, seeds, limit)
        solved = [run for run in runs if run.solved]
        shrunk = [verified(cgp.shrink(run, max_seconds=limit)) for run in solved]
        verdict = "none"
        if share is not None:
            met = len(solved) >= share * seeds
            verdict = f"{share:.0%} within {limit:g} s: {'met' if met else 'MISSED'}"
        row(
            problem.name,
            len(solved),
            spread(seconds, ".2f"),
            spread([run.program.size for run in solved], "g"),
            spread([run.program.size for run in shrunk], "g"),
            spread([b.seconds - a.seconds for a, b in zip(solved, shrunk, strict=True)], ".1f"),
            ", ".join(f"{run.error:g}" for run in runs if not run.solved) or "none",
            verdict,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, help="in place of 20, 10 and 2 (for the 5×5)")
    parser.add_argument(
        "--five", type=float, metavar="MINUTES", help="only try the 5×5 multiplier, so long a seed"
    )
    options = parser.parse_args()
    if any(number is not None and not number > 0 for number in vars(options).values()):
        parser.error("seeds and minutes must be above 0")
    if options.five:
        large([(multiplier(5, ALL_GATES), 60 * options.five)], options.seeds or 2, None)
    else:
        races(options.seeds or 20)
        large(LARGE, options.seeds or 10, SHARE_SOLVED)
