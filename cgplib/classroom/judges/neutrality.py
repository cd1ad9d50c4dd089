"""Lesson 3: why useless genes help."""

from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import Any

from cgplib.classroom.answers import pairs, shown
from cgplib.classroom.calling import expect
from cgplib.classroom.feedback import exercise, require
from cgplib.classroom.judges.circuits import changed, require_solves, stairs
from cgplib.classroom.judges.runs import table
from cgplib.experiments.statistics import Estimate, median
from cgplib.problems.circuits import TruthTable, even_parity
from cgplib.representations import CGP, Genotype

STUCK = [2, 0, 1, 3, 0, 1, 0, 2, 2, 4]
MAX_CHALLENGE_NODES = 2000  # keeps the race to a few seconds


@exercise(
    "3.1",
    "chance_silent",
    hint="One mutation misses with chance 1 - active / total. All of them must miss.",
)
def miss_the_active_genes(chance_silent: Callable) -> str:
    genotypes = (50, 100), (30, 150), (37, 151), (0, 10), (10, 10)
    for (active, total), mutations in product(genotypes, (1, 2, 4, 7)):
        expect(chance_silent, (active, total, mutations), (1 - active / total) ** mutations)
    return "A redraw can also repeat the old value, so the true share is a little higher."


@exercise(
    "3.2",
    "changes",
    hint="Node 3 is inactive, so it can change for free. What would it have to compute for "
    "(node 2 AND node 3) to be right? Prepare it first, then connect it.",
    example=lambda: (CGP(nodes=3).genotype(stairs(), STUCK), stairs()),
)
def two_steps(answer: Any, genotype: Genotype, problem: TruthTable) -> str:
    changes = pairs(answer, "two changes: [(position, value), (position, value)]")
    require(len(changes) == 2, f"You gave {shown(answer)}, but should give two changes.")
    between = changed(genotype, *changes[0])
    before, after = problem.error(genotype.program), problem.error(between.program)
    require(
        after <= before,
        f"The change {tuple(changes[0])} raises the error from {before:g} to {after:g}, "
        "so it is rejected.",
    )
    require_solves(problem, changed(between, *changes[1]))
    return "The first change earned nothing, and the second was impossible without it."


@exercise(
    "3.3",
    "solved_within",
    hint="runs.solved & (runs.evaluations <= budget) is a column of True and False, and its "
    ".mean() is the share of True. An unsolved run has evaluations too, but must not count.",
)
def read_a_success_curve(solved_within: Callable) -> str:
    for solved, unsolved in ([505, 105, 905], [997]), ([97, 505, 9, 505, 1001], [1001, 1001]):
        for budget in (600, 505, 504, 5, 997, 5000):
            share = sum(cost <= budget for cost in solved) / len(solved + unsolved)
            expect(solved_within, (table(solved, unsolved), budget), share)
    return "That is the height of a success curve at one budget."


@exercise(
    "3.4",
    "challenger",
    hint="Which way does the left-hand plot point? Follow it.",
    example=lambda: (CGP(nodes=25), even_parity(4)),
)
def win_a_race(challenger: Any, champion: CGP, problem: TruthTable) -> str:
    require(
        isinstance(challenger, CGP),
        f"You gave {shown(challenger)}, but should give a CGP, such as cgp.CGP(nodes=30).",
    )
    require(
        challenger.nodes <= MAX_CHALLENGE_NODES,
        f"You gave {challenger.nodes:,} nodes, but the limit is {MAX_CHALLENGE_NODES:,}.",
    )
    theirs = _median_run(problem, champion, 1_000_000)
    yours = _median_run(problem, challenger, int(theirs))
    result = f"Your median is {yours:,.0f} evaluations, and the champion's is {theirs:,.0f}."
    require(3 * yours <= theirs, f"{result} You need a third of that, {theirs // 3:,.0f}.")
    return f"{result} You win."


@lru_cache
def _median_run(problem: TruthTable, representation: CGP, cap: int) -> Estimate:
    from cgplib.experiments.repeat import repeat

    return median(repeat(problem, representation, seed=0, max_evaluations=cap, progress=False))
