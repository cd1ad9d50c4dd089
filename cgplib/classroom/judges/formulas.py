"""Lesson 6: formulas, and how far to trust them."""

import operator
import random
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from cgplib.classroom.answers import flat, is_whole, plain, shown, whole_numbers
from cgplib.classroom.calling import call, expect, expect_of_samples, written
from cgplib.classroom.chance import SURPRISE, seeded, surprise
from cgplib.classroom.feedback import Wrong, exercise, require
from cgplib.problems.symbolic_regression import Regression, regression
from cgplib.representations import DCG

Line = tuple[str, str, str, str]  # ("r0", "r1", "+", "x") is r0 = r1 + x
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
REGISTERS = ["r0", "r1", "r2", "r3"]
MYSTERY = [
    ("r1", "x", "*", "x"),
    ("r0", "r1", "+", "x"),
    ("r2", "r1", "*", "x"),
    ("r3", "r0", "-", "r2"),
    ("r0", "r2", "-", "x"),
    ("r0", "r0", "*", "r1"),
    ("r1", "r0", "+", "r3"),
]


def _run(lines: Sequence[Line], x: float) -> float:
    values = dict.fromkeys(REGISTERS, 0) | {"x": x}
    for target, a, sign, b in lines:
        values[target] = OPERATIONS[sign](values[a], values[b])
    return values["r0"]


@exercise(
    "6.1",
    "effective",
    hint="Work upwards from the last line that writes r0. For each register that it reads, find "
    "the nearest line above that writes it, and go on from there.",
    example=lambda: (MYSTERY,),
)
def strike_out_lines(answer: Any, lines: Sequence[Line]) -> str:
    kept, numbers = set(whole_numbers(answer, "a set of line numbers")), range(len(lines))
    said = f"You gave {shown(kept)}"
    require(kept <= set(numbers), f"{said}, but the lines run from 0 to {numbers[-1]}.")
    got, wanted = _run([lines[k] for k in sorted(kept)], 3), _run(lines, 3)
    require(got == wanted, f"{said}. For x = 3 those lines give {got}, but should give {wanted}.")
    needed = {"r0"}
    for k in reversed(numbers):
        target, a, _, b = lines[k]
        if target in needed:
            needed = needed - {target} | {a, b}
        elif k in kept:
            raise Wrong(f"{said}, but the {target} of line {k} never reaches the answer.")
    return "That was decoding, as in lesson 1: backwards from the output."


@exercise(
    "6.2",
    "run_lgp",
    hint='Start a dictionary with "x" and the four registers. For each target, a, sign, b in '
    "lines, store OPERATIONS[sign](values[a], values[b]) under target.",
)
def run_registers(run_lgp: Callable) -> str:
    choose, sources = random.Random(0).choice, ["x", "x", *REGISTERS]
    lengths = sorted([1, 2, 3, 5, 8] * 30)
    for length in lengths:
        lines = [
            (choose(["r0", *REGISTERS]), choose(sources), choose("+-*"), choose(sources))
            for _ in range(length)
        ]
        x = choose([3, -2, 0.5])
        expect(run_lgp, (lines, x), _run(lines, x))
    return f"It is right on {len(lengths)} random programs. Compare it with run, from lesson 2."


@exercise(
    "6.3",
    "cycle",
    hint="A node that reads itself can keep a running total. What must it add in each of three "
    "passes? Let the other node make that.",
    example=lambda: (regression([2, -1, 0.3, 7], [12, -6, 1.8, 42]),),
)
def use_a_cycle(answer: Any, problem: Regression) -> str:
    genes = whole_numbers(answer, "seven genes: three for each of two nodes, then the output", 7)
    program = DCG(nodes=2, passes=3, outputs="evolved").genotype(problem, genes).program
    for x, got, wanted in np.hstack([problem.X, program(problem.X), problem.y]):
        said = f"For x = {x:g} it gave {got:g} after three passes"
        require(np.isclose(got, wanted), f"{said}, but should give {wanted:g}.")
    return "The same nodes did new work in each pass, as the body of a loop does."


@exercise(
    "6.4",
    "mean_miss",
    hint="Take abs(p - m) for each pair in zip(predicted, measured), and then the mean. Without "
    "abs, a miss above would cancel a miss below.",
)
def measure_a_miss(mean_miss: Callable) -> str:
    for predicted, measured in (
        ([1, 5, 2], [2, 1, 2]),
        ([-1.5], [2]),
        ([3, 0.5, -2, 8, 1], [1, 1, -4, -1, 1.25]),
        ([4, 7], [4, 7]),
    ):
        wanted = np.abs(np.subtract(predicted, measured)).mean()
        expect_of_samples(mean_miss, (predicted, measured), wanted)
    return "A mean, unlike a sum, lets you compare 10 measurements with 200."


@exercise(
    "6.5",
    "split",
    hint="Make list(range(n)), and mix it with random.shuffle. Then cut it in two with slices.",
)
def hold_out(split: Callable) -> str:
    with seeded():
        for n, held in ((5, 2), (10, 3), (4, 3), (7, 1), (100, 29)):
            _held_out(split, n, held)
        draws = [_held_out(split, 5, 2) for _ in range(1000)]
    counts, choices = Counter(draws), list(combinations(range(5), 2))
    due = len(draws) / len(choices)
    oddest = max(choices, key=lambda rows: float(surprise(counts[rows], due, due)))
    require(
        surprise(counts[oddest], due, due) < SURPRISE,
        f"In {len(draws):,} calls, {written(split, 5, 2)} held out the rows {list(oddest)} "
        f"{counts[oddest]:,} times, but should hold out each pair about {due:.0f} times.",
    )
    return "Every row is in one part, and any rows may be held out."


def _held_out(split: Callable, n: int, held: int) -> tuple[int, ...]:
    parts = plain(got := call(split, n, held))
    said = f"{written(split, n, held)} gave {shown(got)}, but should give"
    two_lists = isinstance(parts, list) and len(parts) == 2 and all(map(is_whole, flat(parts)))
    require(two_lists, f"{said} two lists of row numbers.")
    training, held_out = map(flat, parts)
    sizes = len(training), len(held_out)
    require(sizes == (n - held, held), f"{said} {n - held} rows to train on, then {held} held out.")
    require(sorted(training + held_out) == list(range(n)), f"{said} each of 0 to {n - 1} once.")
    return tuple(sorted(held_out))
