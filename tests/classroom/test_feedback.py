"""The mistakes that students make get a message that names them. test_lessons has right answers."""

import random

import numpy as np
import pytest

import cgplib as cgp
from cgplib.classroom import check, exercises, judge, passed, progress, reveal
from cgplib.experiments.statistics import Estimate

GATES = ["and", "nand", "or", "nor"]
STAIRS = cgp.problems.truth_table([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], GATES)
STUCK = cgp.CGP(nodes=3).genotype(STAIRS, [2, 0, 1, 3, 0, 1, 0, 2, 2, 4])
OWN = STAIRS, cgp.CGP(nodes=3)
OLD, RIGGED = {"mutation": 0.03, "nodes": 50}, {"mutation": 0.1, "nodes": 80}


def in_place(parent):
    parent[0] = (parent[0] + 1) % 4
    return parent


def functions_only(parent):
    return [random.Random(sum(parent)).randrange(4), *parent[1:]]


def crashes(position):
    return [][position]


@pytest.mark.parametrize(
    ("number", "answer", "subject", "message"),
    [
        ("1.1", [0, 1, 2], [STAIRS], "number of NAND"),
        ("1.1", [1, 0, 2], [STAIRS], "The gate is right"),
        ("1.1", "112", [STAIRS], "three numbers"),
        ("1.2", {0, 2, 4}, [STUCK], "not inputs"),
        ("1.2", {2, 3, 4}, [STUCK], "from {3}"),
        ("1.2", {4}, [STUCK], "1 more"),
        ("1.2", 4, [STUCK], "cannot be used"),
        ("1.3", (99, 0), [STUCK, STAIRS], "from 0 to 9"),
        ("1.3", (1, 4), [STUCK, STAIRS], "gene 1 is 4"),
        ("1.3", (0, 1.5), [STUCK, STAIRS], "whole number"),
        ("1.4", [2, 0, 1], [STAIRS], "then the output"),
        ("1.4", [2, 0, 1, 2], [STAIRS], "wrong on 1 of 4 rows, such as the inputs [1, 1]"),
        ("1.5", lambda genes, n: set(range(n, n + 6)), [], "but should give"),
        ("2.1", crashes, OWN, "raised IndexError: list index out of range at the line `return"),
        ("2.1", lambda position: None, OWN, "Is a return missing"),
        ("2.1", 4, OWN, "no brackets"),
        ("2.1", lambda p: 2 + p // 3 if p % 3 else 4, OWN, "(9) gave 4, but should give 5"),
        ("2.2", lambda genes, row: row[0], OWN, "but should give"),
        ("2.3", lambda genes: 2, OWN, "but should give"),
        ("2.4", in_place, [*OWN, 1], "changed the parent"),
        ("2.4", list, [*OWN, 1], "Up to 0 genes"),
        ("2.4", functions_only, [*OWN, 1], "never changed"),
        ("2.4", lambda parent: [9, *parent[1:]], [*OWN, 1], "gene 0 is 9"),
        ("2.5", lambda errors: errors.index(min(errors)), [], "should win ties"),
        ("2.5", lambda errors: 4, [], "not one of the best"),
        ("3.1", lambda active, total, k: 1 - active / total, [], "should give 0.25"),
        ("3.2", [(8, 3), (3, 1)], [STUCK, STAIRS], "raises the error"),
        ("3.3", lambda runs, most: (runs.evaluations <= most).mean(), [], "should give 0.75"),
        ("3.4", cgp.CGP(25), [cgp.CGP(25), cgp.problems.even_parity(3)], "a third"),
        ("3.4", cgp.CGP(5000), [cgp.CGP(25), STAIRS], "limit is 2000"),
        ("4.1", lambda n: 3 * n, [], "should give 3"),
        ("4.3", [(0, 2)], [None, STAIRS], "can read 0 to 1"),
        ("4.4", lambda a, b: a.evaluations.mean() / b.evaluations.mean(), [], "should give 3.0"),
        ("4.4", lambda a, b: a.median() / b.median(), [], "should give 3.0"),
        ("5.1", np.std, [], "should give 2.0"),
        ("5.2", lambda a, b: np.mean([x < y for x in a for y in b]), [], "but should give"),
        ("5.3", lambda success: round(1 / success), [], "should give 7"),
        ("5.4", RIGGED, [OLD, RIGGED], "advantages left: 1"),
        ("5.4", OLD, [OLD, RIGGED], "on trial"),
    ],
)
def test_a_mistake_is_named_and_a_hint_offered(number, answer, subject, message):
    feedback = check(number, answer, *subject)
    assert feedback.status == "not yet" and message in feedback.message
    assert not feedback and not passed(number)
    assert "Show a hint" in feedback._repr_html_()


def test_progress_follows_the_latest_answer(capsys):
    assert check("4.1", lambda n: np.float64(3 * n - 3)) and passed("4.1")
    progress(4)
    assert "1 of 4 exercises done:   4.1 ✓" in capsys.readouterr().out
    assert check("4.1", lambda n: ...).status == check("4.1", ...).status == "not tried"
    assert not passed("4.1")


def test_a_students_text_stays_text():
    assert "<b>" not in check("4.1", lambda n: "<b>")._repr_html_()


def test_an_unknown_exercise_is_an_error():
    with pytest.raises(ValueError, match="unknown exercise '9.9'"):
        check("9.9", 1)


def test_a_result_keeps_its_bound_beside_any_prediction(capsys):
    reveal(..., Estimate(12345.6, "≥"), "Median")
    reveal("about ten", 0.12345, "Share")
    assert capsys.readouterr().out.splitlines() == [
        "Median: ≥12,346. You made no prediction.",
        "Share: 0.123. You predicted about ten.",
    ]


def test_a_marker_judges_variables_on_the_librarys_example(capsys):
    assert exercises()[2].number == "1.3" and exercises()[2].names == ("change",)
    assert judge("1.3", {"change": (9, 0), "attempt": STUCK}).passed
    assert judge("1.3", {}).status == "not tried"
    assert judge("4.2", {"span": range(3, 6)})
    assert judge("4.3", {"wiring": [(0, 1), (2, 3), (4, 5), (6, 7), (8, 9)]})
    assert not capsys.readouterr().out
