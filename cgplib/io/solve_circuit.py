"""`cgplib solve` for a truth table: the circuit, and what to say of it."""

from __future__ import annotations

from typing import Any

from cgplib.budget import Budget
from cgplib.interpreter import interpret
from cgplib.problems.circuits import TruthTable
from cgplib.program import Program
from cgplib.search.evolve import evolve
from cgplib.search.shrink import shrink

CIRCUIT_SECONDS = 60.0
SHRINK_SECONDS = 10.0  # at most, unless the user sets the time


def find_circuit(
    problem: TruthTable, seconds: float | None, seed: int, functions: str | None
) -> tuple[Any, list[str]]:
    if functions is not None:
        raise ValueError("--functions is not supported for circuits")
    interface, cared = problem.interface, int(problem.care.sum())
    shape = f"{len(interface.inputs)} in, {len(interface.outputs)} out"
    print(f"Truth table: {shape}, {cared:,} output bits that matter. Seed {seed}.", flush=True)
    with Budget(seconds=seconds or CIRCUIT_SECONDS) as budget:
        run = evolve(problem, seed=seed, max_seconds=budget.seconds)
        left = budget.seconds_left if seconds else SHRINK_SECONDS
    if not run.solved:
        cause = "Interrupted" if run.stop_reason == "interrupted" else "Out of time"
        return run, [f"{cause}, NOT solved: {run.error:,.0f} of {cared:,} output bits are wrong."]
    try:
        print(
            f"Found {run.program.size} gates after {run.evaluations:,} evaluations; shrinking.",
            flush=True,
        )
        run = shrink(run, max_seconds=max(left, 0.01))
        _check_rows(problem, run.program.pruned())
    except KeyboardInterrupt:
        return run, [f"Solved with {run.program.size} gates, then interrupted."]
    return run, [f"Solved with {run.program.size} gates, and checked on every row."]


def _check_rows(problem: TruthTable, program: Program) -> None:
    """By the plain interpreter, which keeps every gate's column, and so takes a block at a time."""
    for start in range(0, len(problem.inputs), 8192):
        rows = slice(start, start + 8192)
        wrong = interpret(program, problem.inputs[rows]) != problem.outputs[rows]
        if (wrong & problem.care[rows]).any():
            raise RuntimeError("the circuit fails its check; this is a fault in cgplib")
