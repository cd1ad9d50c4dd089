"""Every judge against the answers in answers.toml, and against mistakes that fit any exercise."""

import ast
import random
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest

from cgplib.classroom import exercises, judge
from cgplib.classroom.feedback import EXERCISES

ANSWERS = tomllib.loads(Path(__file__).with_name("answers.toml").read_text("utf-8"))
FUNCTIONS = [task.number for task in exercises() if task.example is tuple]
CELLS_ABOVE = """
import math, operator, random, statistics
from fractions import Fraction
from itertools import count, product
import numpy as np, pandas as pd, scipy.stats
import cgplib as cgp
from cgplib.classroom.judges.comparing import BASELINE, RIGGED
from cgplib.experiments.statistics import mann_whitney, median

INPUTS, NODES, MUTATIONS = 3, 20, 3
GATES = [operator.and_, lambda a, b: 1 - (a & b), operator.or_, lambda a, b: 1 - (a | b)]
TABLE = [(row, int(sum(row) >= 2)) for row in product((0, 1), repeat=INPUTS)]
problem = cgp.problems.truth_table(*zip(*TABLE), "and nand or nor")
library = cgp.CGP(nodes=NODES, mutation=MUTATIONS / (3 * NODES))
baseline = dict(BASELINE)
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
"""
RAW = re.compile(r"np\.|numpy|pandas|dtype|ambiguous|inhomogeneous|broadcast")


@pytest.fixture
def answered(solutions, tmp_path):
    """A notebook's variables, with this answer to one exercise and the solutions to the rest."""

    def variables(number, code):
        if " => " in code:
            old, new = code.split(" => ")
            assert old in solutions[number]
            code = solutions[number].replace(old, new)
        elif isinstance(ast.parse(code).body[0], ast.Expr):
            code = f"{EXERCISES[number].names[0]} = {code}"
        cells = tmp_path / "cells.py"  # so that a traceback has lines to show
        cells.write_text("\n".join([CELLS_ABOVE, *solutions.values(), code]), "utf-8")
        exec(compile(cells.read_text("utf-8"), cells, "exec"), names := {})
        return names

    return variables


def test_every_exercise_has_answers_of_both_kinds():
    assert [n for n in ANSWERS if ANSWERS[n]["right"] and ANSWERS[n]["wrong"]] == sorted(EXERCISES)


@pytest.mark.parametrize(
    ("number", "code"), [(n, code) for n in ANSWERS for code in ["pass", *ANSWERS[n]["right"]]]
)
def test_a_right_answer_is_accepted(answered, number, code):
    feedback = judge(number, answered(number, code))
    assert feedback.passed, feedback


@pytest.mark.parametrize(
    ("number", "code", "message"), [(n, *each) for n in ANSWERS for each in ANSWERS[n]["wrong"]]
)
def test_a_wrong_answer_is_shown_where_it_fails(answered, number, code, message):
    feedback = judge(number, answered(number, code))
    assert feedback.status == "not yet" and message in feedback.message
    assert not RAW.search(feedback.message)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("lambda *_: 1", "gave 1, but should give|gave \\[1\\]"),
        ("lambda *_: np.nan", "nan"),
        ("lambda *_: [[1, 2], [np.zeros((2, 2))]]", "but should give"),
        ("lambda *_: print(7)", "printed '7', but gave nothing"),
        ("lambda *_: 1 / 0", "raised ZeroDivisionError: division by zero at the line `"),
        ("lambda *_: __import__('sys').exit()", "raised SystemExit"),
        ("lambda: 1", "takes 0 positional arguments"),
        ("lambda *_: [print('on') for _ in count()]", "Does every loop end"),
        ("4", "no brackets"),
    ],
)
@pytest.mark.parametrize("number", FUNCTIONS)
def test_any_function_can_go_wrong_in_these_ways(answered, number, code, message, capsys):
    feedback = judge(number, answered(number, code))
    assert feedback.status == "not yet" and re.search(message, feedback.message)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "code", ["None", "'text'", "len", "[[1, 2], [np.ones((2, 2))]]", "count(0.5)"]
)
@pytest.mark.parametrize("number", sorted(set(EXERCISES) - set(FUNCTIONS)))
def test_any_value_can_be_of_the_wrong_kind(answered, number, code):
    feedback = judge(number, answered(number, code))
    assert feedback.status == "not yet" and "cannot be used" not in feedback.message
    assert not RAW.search(feedback.message)


@pytest.mark.parametrize(
    "loop",
    ["while True: pass", "while True:\n        try: n += 1\n        except Exception: pass"],
)
def test_the_barest_and_the_most_guarded_loops_are_stopped(answered, loop):
    variables = answered("4.1", f"def gates_needed(n):\n    {loop}")
    assert "Does every loop end" in judge("4.1", variables).message


def test_judging_leaves_the_lessons_random_numbers_alone(answered):
    variables = answered("6.5", "random.shuffle => np.random.rand(); random.shuffle")
    before = random.getstate(), np.random.get_state()[2]
    assert judge("6.5", variables)
    assert before == (random.getstate(), np.random.get_state()[2])


def test_a_generator_can_be_judged_twice(answered):
    variables = answered("1.2", "(k for k in (3, 5, 6))")
    assert judge("1.2", variables) and judge("1.2", variables)


@pytest.mark.parametrize(("nodes", "mutations"), [(2, 1), (5, 8), (40, 6)])
def test_lesson_2_is_judged_by_the_students_own_settings(answered, nodes, mutations):
    variables = answered(
        "2.4", f"NODES, MUTATIONS = {nodes}, {mutations}; library = cgp.CGP(NODES)"
    )
    assert all(judge(number, variables) for number in ("2.1", "2.2", "2.3", "2.4"))
