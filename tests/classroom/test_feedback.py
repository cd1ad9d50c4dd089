"""What a student or a marker gets back. test_judges has the exercises one by one."""

import numpy as np
import pytest

from cgplib.classroom import check, exercises, judge, passed, progress, reveal
from cgplib.experiments.statistics import Estimate


def test_a_mistake_comes_with_a_hint():
    feedback = check("4.1", lambda n: 3 * n)
    assert not feedback and not passed("4.1")
    assert "Show a hint" in feedback._repr_html_()


def test_an_answer_with_dots_left_in_it_is_not_tried():
    assert check("1.3", (9, ...)).status == "not tried"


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
    assert judge("1.3", {"change": (9, 0), "attempt": None}).passed
    assert judge("1.3", {}).status == "not tried"
    assert not capsys.readouterr().out
