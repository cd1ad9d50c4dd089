"""Lesson 5: comparing algorithms fairly."""

from collections.abc import Callable
from itertools import product
from typing import Any

from cgplib import checks
from cgplib.classroom.answers import shown
from cgplib.classroom.calling import expect, expect_of_samples
from cgplib.classroom.feedback import exercise, require
from cgplib.classroom.judges.circuits import GATES
from cgplib.experiments import statistics as stats
from cgplib.problems.circuits import even_parity
from cgplib.representations import CGP

SAMPLES = [5, 1, 3], [4, 1, 2, 9], [10, 30, 20, 20, 9000], [7], [3, 3, 8, 1, 1, 20], [2.5, 8, 1, 3]
BASELINE = {"mutation": 0.03, "nodes": 50, "inputs": 4, "gates": GATES}
RIGGED = {"mutation": 0.1, "nodes": 80, "inputs": 4, "gates": ["and", "xor", "or", "nor"]}


@exercise(
    "5.1",
    "mad",
    hint="Find np.median(numbers), then each number's distance from it, then their median.",
)
def measure_spread(mad: Callable) -> str:
    for numbers in SAMPLES:
        expect_of_samples(mad, (numbers,), float(stats.mad(numbers)), may_sort=True)
    return "Make the longest run ten times longer, and neither the median nor this will move."


@exercise(
    "5.2",
    "chance_quicker",
    hint="Loop over every x in a and every y in b. Score 1 if x < y and 0.5 if x == y, and "
    "divide by the number of pairs.",
)
def measure_an_effect(chance_quicker: Callable) -> str:
    for a, b in product(SAMPLES, repeat=2):
        expect_of_samples(chance_quicker, (a, b), stats.mann_whitney(b, a).a12, may_sort=True)
    return "Before the division, your score is the U of the Mann-Whitney test."


@exercise(
    "5.3",
    "runs_needed",
    hint="All of R runs fail with chance (1 - success) ** R. Count R up from 1 until that is "
    "0.01 or less.",
)
def count_restarts(runs_needed: Callable) -> str:
    # Not 0.9 or 0.99: they reach 99% exactly, so rounding would decide between right answers.
    for success in (0.5, 0.2, 0.75, 0.995, 0.93, 0.37, 0.02):
        expect(runs_needed, (success,), int(stats.runs_needed(success)))
    return "Multiply by the evaluations that each run is allowed, and you have Koza's effort."


@exercise(
    "5.4",
    *("fair", "baseline"),
    hint="Compare the two dictionaries line by line. Only the thing on trial may differ.",
    example=lambda: (RIGGED,),
)
def make_it_fair(fair: Any, baseline: dict, rigged: dict) -> str:
    require(
        hasattr(fair, "keys") and set(fair.keys()) == set(rigged),
        f"You gave {shown(fair)}, but should give a dictionary with the keys {list(rigged)}.",
    )
    yours, old, claimed = _meaning(fair), _meaning(baseline), _meaning(rigged)
    require(
        old["mutation"] != claimed["mutation"],
        "baseline now has the new mutation rate too. Run its cell again, and change a copy of it.",
    )
    require(
        yours["mutation"] == claimed["mutation"],
        f"Your mutation rate is {shown(fair['mutation'])}, but {rigged['mutation']} is on trial.",
    )
    for key in ("nodes", "inputs", "gates"):
        require(
            yours[key] == old[key],
            f"Your {key} are {shown(fair[key])}, but the baseline's are {shown(baseline[key])}.",
        )
    return "Now any difference is down to the mutation rate, or to luck."


def _meaning(settings: Any) -> dict:
    """What the contest makes of them. The order of the gates favours nobody."""
    checks.whole_number("inputs", settings["inputs"], 1)
    method = CGP(settings["nodes"], mutation=settings["mutation"])
    functions = even_parity(2, settings["gates"]).interface.functions
    return {
        "mutation": round(getattr(method.mutation, "rate", 0), 6),
        "nodes": method.nodes,
        "inputs": settings["inputs"],
        "gates": sorted(function.name for function in functions),
    }
