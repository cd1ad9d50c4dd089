"""Whatever reaches a kernel has been checked, and `solved` means what it says."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cgplib as cgp
from cgplib import problems

X = np.arange(1.0, 5)
CURVE, TABLE, LAWN = problems.regression(X, X), problems.adder(1), problems.lawnmower(64)


def formula(problem, *nodes):
    genes = [*np.ravel(nodes), problem.interface.terminals + len(nodes) - 1]
    return cgp.CGP(nodes=len(nodes)).genotype(problem, genes).program


def solved(problem, program):
    by_engine = cgp.Evolution(problem, start=program.genotype).solved
    assert by_engine == problem.verify(program)[1]
    return by_engine


@pytest.mark.parametrize("x", [np.arange(60.0), np.arange(200.0), np.linspace(1, 90, 7)], ids=len)
def test_large_targets_do_not_excuse_misses_on_small_ones(x):
    problem = problems.regression(x, np.exp(x) + x, "add exp")
    assert not solved(problem, formula(problem, [1, 0, 0]))
    assert solved(problem, formula(problem, [1, 0, 0], [0, 1, 0]))


def test_targets_that_are_zero_but_for_rounding_can_still_be_met():
    x = np.append(np.linspace(-1, 1, 21), 0.1 * 3)
    problem = problems.regression(x, x * x - 0.09, "add sub mul", constants=[0.3])
    assert solved(problem, formula(problem, [0, 0, 1], [1, 0, 1], [2, 2, 3]))


def test_a_program_is_scored_with_its_own_constants_and_fallback():
    ours = problems.regression(X, X + 5, "add div sub", constants=[5])
    theirs = problems.regression(X, X, "add div sub", constants=[2], fallback=9.0)
    for program, error in (
        (formula(theirs, [0, 0, 1]), 12),
        (formula(theirs, [2, 0, 0], [1, 0, 2]), 6),
    ):
        assert ours.error(program) == ours.verify(program)[0] == error


def test_a_program_of_another_shape_is_not_verified():
    with pytest.raises(ValueError, match="2 outputs, but the program 3 boolean inputs and 1"):
        TABLE.verify(cgp.CGP().random(problems.even_parity(3), 0).program)


DATES = np.array(["2020-01-01", "NaT", "2020-01-03"], "datetime64[D]")
MASKED = np.ma.masked_equal([1.0, -999, 0], -999)


@pytest.mark.parametrize(
    "column",
    [
        DATES,
        DATES - DATES[0],
        list(DATES),
        pd.Series(DATES),
        pd.Series(DATES).dt.tz_localize("UTC"),
        pd.DataFrame({"day": DATES, "x": [1.0, 2, 3]}),
        MASKED,
        list(MASKED[:, None]),
        pd.Series([1, None, 0], dtype="Int64"),
    ],
)
def test_missing_values_are_refused_wherever_they_hide(column):
    fine = [0, 1, 1]
    for make in (problems.regression, problems.classification, problems.truth_table):
        for tables in ((column, fine), (fine, column)):
            with pytest.raises(ValueError, match=r"missing|NaN|numbers|label"):
                make(*tables)


def test_complex_numbers_are_not_cut_to_their_real_part():
    with pytest.raises(ValueError, match="complex"):
        problems.regression(X * 1j, X)


@pytest.mark.parametrize(
    ("problem", "change"),
    [
        (CURVE, {"X": np.ones((4, 3))}),
        (CURVE, {"X": np.ones((4, 1), np.int8)}),
        (CURVE, {"y": np.ones((400, 1))}),
        (CURVE, {"y": np.full((4, 1), np.nan)}),
        (CURVE, {"interface": TABLE.interface}),
        (TABLE, {"care": np.ones((8, 1), bool)}),
        (problems.heart(), {"y": problems.heart().y + 1}),
        (LAWN, {"constant": (3, 10**9)}),
        (LAWN, {"shape": (80, 8)}),
        (problems.hiff(8), {"shape": (1, 12)}),
    ],
)
def test_an_edited_problem_is_checked_again(problem, change):
    with pytest.raises(ValueError, match=r"must|needs|holds|is a power"):
        replace(problem, **change)


def test_tables_cannot_change_behind_the_engines_back():
    with pytest.raises(ValueError, match="read-only"):
        CURVE.y[0] = 7
    assert X.flags.writeable


def test_a_genotype_from_other_settings_cannot_slip_into_a_population():
    run = cgp.evolve(TABLE, cgp.CGP(nodes=5), search=cgp.Tournament(), max_generations=1, seed=1)
    with pytest.raises(ValueError, match="needs 17 genes"):
        cgp.evolve(TABLE, start=replace(run, population=(cgp.CGP(nodes=50).random(TABLE, 0),)))
    with pytest.raises(ValueError, match="gene 0"):
        cgp.Genotype(run.representation, TABLE.interface, run.genotype.genes + 10**6)
