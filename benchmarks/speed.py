"""Offspring per CPU second on W1 to W5, beside other programs timed in the same run.

    python benchmarks/speed.py [--baseline PROGRAM] [--peer PROGRAM ...] [--seconds 2] [--rounds 3]

A program is called as `PROGRAM W1 SECONDS`. It prints its rate last, or fails if it has none.
"""

import argparse
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
from workloads import WORKLOADS, markdown, offspring_per_second

import cgplib as cgp


def ours(representation, workload: str, seconds: float) -> float:
    problem, generations = WORKLOADS[workload]
    return offspring_per_second(problem, representation, generations, seconds)


def theirs(program: Path, workload: str, seconds: float) -> float:
    done = subprocess.run([program.resolve(), workload, str(seconds)], capture_output=True)
    return np.nan if done.returncode else float(done.stdout.split()[-1])


def rate(value: float) -> str:
    scale, unit = (1e6, " M") if value >= 1e6 else (1e3, " k") if value >= 1e3 else (1, "")
    return "" if np.isnan(value) else f"{value / scale:.3g}{unit}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("--peer", type=Path, action="append", default=[])
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    timers = {"CGP": partial(ours, cgp.CGP(100)), "ECGP": partial(ours, cgp.ECGP(100))}
    timers |= {"baseline": partial(theirs, options.baseline)} if options.baseline else {}
    timers |= {peer.name: partial(theirs, peer) for peer in options.peer}
    # The programs take turns, so that a change in the machine's speed falls on all of them.
    rounds = [
        [[timer(workload, options.seconds) for timer in timers.values()] for workload in WORKLOADS]
        for _ in range(options.rounds)
    ]
    rates = dict(zip(timers, np.median(rounds, axis=0).T, strict=True))

    rows = [[name, *map(rate, values)] for name, values in rates.items()]
    ratios = {}
    if options.baseline:
        ratios = {f"{name} ÷ baseline": rates[name] / rates["baseline"] for name in ("CGP", "ECGP")}
    if options.peer:
        fastest = np.fmax.reduce([rates[peer.name] for peer in options.peer])
        ratios["CGP ÷ fastest peer"] = rates["CGP"] / fastest
    rows += [[name, *(f"{x:.2f}" for x in values)] for name, values in ratios.items()]
    print(markdown(["Offspring per second", *WORKLOADS], rows))


if __name__ == "__main__":
    main()
