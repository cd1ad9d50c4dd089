"""The exercises in which students measure things: chances, summaries of runs, comparisons."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cgplib.classroom import examples
from cgplib.classroom.feedback import exercise, expect, require
from cgplib.experiments import statistics as stats
from cgplib.problems import Problem
from cgplib.problems.circuits import even_parity
from cgplib.representations import CGP

SAMPLES = ([5, 1, 3], [4, 1, 2, 9], [10, 30, 20, 20, 9000], [7], [3, 3, 8, 1, 1, 20])
MAX_CHALLENGE_NODES = 2000  # keeps the race to a few seconds


# Lesson 3: neutrality


@exercise(
    "3.1",
    "chance_silent",
    hint="One mutation misses with chance 1 - active / total. All of them must miss.",
)
def miss_the_active_genes(chance_silent: Callable) -> str:
    for active, total, mutations in ((50, 100, 1), (50, 100, 2), (30, 150, 4), (0, 10, 3)):
        expect(chance_silent, (active, total, mutations), (1 - active / total) ** mutations)
    return "A redraw can also repeat the old value, so the true share is a little higher."


@exercise(
    "3.3",
    "solved_within",
    hint="runs.solved & (runs.evaluations <= budget) is a column of True and False, and its "
    ".mean() is the share of True. An unsolved run has evaluations too, but must not count.",
)
def read_a_success_curve(solved_within: Callable) -> str:
    import pandas as pd

    runs = pd.DataFrame({"solved": [True] * 3 + [False], "evaluations": [105, 505, 905, 997]})
    for budget, share in ((600, 0.5), (100, 0.0), (505, 0.5), (1000, 0.75)):
        expect(solved_within, (runs, budget), share)
    return "That is the height of a success curve at one budget."


@exercise(
    "3.4",
    "challenger",
    hint="Which way does the left-hand plot point? Follow it.",
    example=lambda: (CGP(nodes=25), even_parity(4)),
)
def win_a_race(challenger: Any, champion: CGP, problem: Problem) -> str:
    from cgplib.experiments.repeat import repeat

    require(isinstance(challenger, CGP), "Give a representation, such as cgp.CGP(nodes=30).")
    require(challenger.nodes <= MAX_CHALLENGE_NODES, f"The limit is {MAX_CHALLENGE_NODES} nodes.")

    def median(representation: CGP, cap: int) -> stats.Estimate:
        runs = repeat(problem, representation, seed=0, max_evaluations=cap, progress=False)
        return stats.median(runs)

    theirs = median(champion, 1_000_000)
    yours = median(challenger, int(theirs))
    result = f"Your median is {yours:,.0f} evaluations, and the champion's is {theirs:,.0f}."
    require(3 * yours <= theirs, f"{result} You need a third of that.")
    return f"{result} You win."


# Lesson 4: modules


@exercise(
    "4.4",
    "speed_up",
    hint="Each table has a column of evaluations, and each column has a .median().",
)
def measure_a_speed_up(speed_up: Callable) -> str:
    import pandas as pd

    slow, quick = (pd.DataFrame({"evaluations": each}) for each in ([20, 60, 700], [10, 20, 30]))
    expect(speed_up, (slow, quick), 3.0)
    expect(speed_up, (quick, slow), 1 / 3)
    return "Above 1 the modules helped. Lesson 5 asks how far above 1 is more than luck."


# Lesson 5: comparing fairly


@exercise(
    "5.1",
    "mad",
    hint="Find np.median(numbers), then each number's distance from it, then their median.",
)
def measure_spread(mad: Callable) -> str:
    for numbers in SAMPLES:
        expect(mad, (numbers,), float(stats.mad(numbers)))
    return "Make the longest run ten times longer, and neither the median nor this will move."


@exercise(
    "5.2",
    "chance_quicker",
    hint="Loop over every x in a and every y in b. Score 1 if x < y and 0.5 if x == y, and divide "
    "by the number of pairs.",
)
def measure_an_effect(chance_quicker: Callable) -> str:
    for a in SAMPLES:
        for b in SAMPLES[::-1]:
            expect(chance_quicker, (a, b), stats.mann_whitney(b, a).a12)
    return "Before the division, your score is the U of the Mann-Whitney test."


@exercise(
    "5.3",
    "runs_needed",
    hint="All of R runs fail with chance (1 - success) ** R. Count R up from 1 until that is 0.01 "
    "or less.",
)
def count_restarts(runs_needed: Callable) -> str:
    for success in (0.5, 0.2, 0.02, 0.75, 0.995):
        expect(runs_needed, (success,), int(stats.runs_needed(success)))
    return "Multiply by the evaluations that each run is allowed, and you have Koza's effort."


@exercise(
    "5.4",
    "fair",
    hint="Compare the two dictionaries line by line. Only the thing on trial may differ.",
    example=lambda: (examples.BASELINE, examples.RIGGED),
)
def make_it_fair(fair: Any, baseline: dict, rigged: dict) -> str:
    require(set(fair) == set(baseline), f"Give a dictionary with the keys {list(baseline)}.")
    require(fair["mutation"] == rigged["mutation"], "Keep the mutation rate: it is on trial.")
    differing = [key for key in baseline if not np.array_equal(fair[key], baseline[key])]
    require(differing == ["mutation"], f"Unfair advantages left: {len(differing) - 1}.")
    return "Now any difference is down to the mutation rate, or to luck."
