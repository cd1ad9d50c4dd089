"""`cgplib solve` for a truth table: the circuit, and what to say of it."""

from __future__ import annotations

from cgplib.problems.circuits import TruthTable
from cgplib.search.run import Run
from cgplib.synthesis.race import SCRATCH, SECONDS, synthesize


def find_circuit(
    problem: TruthTable, seconds: float | None, seed: int, functions: str | None
) -> tuple[Run, list[str]]:
    interface, cared = problem.interface, int(problem.care.sum())
    shape = f"{len(interface.inputs)} in, {len(interface.outputs)} out"
    print(f"Truth table: {shape}, {cared:,} output bits that matter. Seed {seed}.", flush=True)
    found = synthesize(problem, functions, max_seconds=seconds or SECONDS, seed=seed)
    (first, last), ending = found.gates[found.winner], " Interrupted." * found.interrupted
    notes = [
        f"Solved with {last:,} gates, and checked on every row.{ending}",
        f"The {found.winner} won; it had {first:,} gates before shrinking.",
    ]
    if SCRATCH not in found.gates:
        notes.append(f"The {SCRATCH} gave no circuit in the time.")
    elif found.winner != SCRATCH:
        notes.append(f"The {SCRATCH} ended at {found.gates[SCRATCH][1]:,}.")
    return found.run, notes
