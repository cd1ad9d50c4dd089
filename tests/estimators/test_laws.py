"""The search for a law, its parts, and the front of size against error."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import curve_fit

import cgplib as cgp
from cgplib.estimators import products
from cgplib.estimators.algebra import with_arithmetic
from cgplib.estimators.bounds import column_bounds
from cgplib.estimators.constants import Fitter
from cgplib.estimators.pieces import Pieces, pursue
from cgplib.estimators.pool import Pool
from cgplib.estimators.products import COLUMN, EXP, LOG, ONE, added, applied, multiplied, scaled
from cgplib.estimators.table import Table
from cgplib.functions import function_set
from cgplib.interpreter import interpret
from cgplib.io.solve_model import find_model
from cgplib.terms import Column, to_program

RNG = np.random.default_rng(0)
X, NOISE = RNG.uniform(1, 10, (150, 2)), RNG.normal(size=150)
A, B = X.T
FAR = RNG.uniform(10, 30, (20, 2))
TABLE = Table(X, column_bounds(X), with_arithmetic(function_set("div sin exp log sqrt", "real")))
x, z = applied(COLUMN, 0), applied(COLUMN, 1)


def interpreted(formula):
    term = products.to_term(formula, TABLE.numbers)
    return interpret(to_program([term], TABLE.functions, [Column(0), Column(1)]), X)[:, 0]


def chosen(model):
    return model.front_.formula[model.front_.chosen].item()


@pytest.fixture(scope="module")
def noisy():
    y = 5 * A / (1.5 + A) * (1 + 0.01 * NOISE)
    return cgp.CGPRegressor(max_evaluations=60_000).fit(X, y), y


def test_equal_formulas_are_written_alike():
    assert multiplied(x, z, products.raised(x, -1)) == z
    assert added(x, z, scaled(-1, x)) == z
    assert multiplied(applied(EXP, x), applied(EXP, z)) == applied(EXP, added(x, z))
    assert products.tidied(applied(EXP, scaled(2, applied(LOG, x)))) == multiplied(x, x)


def test_the_kernel_the_algebra_and_the_interpreter_agree_on_what_a_search_makes():
    fitter = Fitter(TABLE, 2 + np.sin(A) / B + 0.01 * NOISE, relative=False)
    with np.errstate(all="ignore"):
        pool = Pool(fitter, Pieces(fitter, [0, 1], np.random.default_rng(0)))
        for _ in range(120):
            pool.step()
    assert len(pool.best) > 20
    for error, _, formula in pool.best.values():
        values = interpreted(formula)
        assert np.mean((values - fitter.y) ** 2) / fitter.y.var() == pytest.approx(error)
        assert fitter.values(products.tidied(formula)) == pytest.approx(values)
        for part, put in products.sites(formula):
            assert fitter.values(put(part)) == pytest.approx(values)


@pytest.mark.parametrize("relative", [False, True])
def test_constants_are_fitted_as_scipy_fits_them(relative):
    y, scale = (1 + 4 * np.exp(-0.3 * A)) * (1 + 0.02 * NOISE), np.log if relative else np.array
    best, _ = curve_fit(lambda a, p, q, r: scale(p + r * np.exp(q * a)), A, scale(y), [1, -0.3, 4])
    fitter = Fitter(TABLE, y, relative)
    fit = fitter.fit(*fitter.split(added(ONE, applied(EXP, scaled(-1, x)))))
    assert fitter.split(fit.formula)[1] == pytest.approx(best, rel=1e-3)


def test_sparse_regression_finds_the_candidates_that_were_used():
    candidates = np.random.default_rng(1).normal(size=(500, 64))
    wanted = 2 * candidates[7] - 0.1 * candidates[300] + candidates[44]
    found = pursue(candidates, np.ones(500), wanted, np.zeros((0, 64)), most=5, worth=1)
    assert found == pytest.approx({7: 2, 300: -0.1, 44: 1})


@pytest.mark.parametrize(
    ("law", "size"),
    [
        (lambda a, b: 3 * a**1.4, 2),
        (lambda a, b: -5 * a / (1.5 + a), 3),
        (lambda a, b: np.hypot(a, b), 4),
        (lambda a, b: 4.1e9 * np.exp(-62.54 / b), 3),
        (lambda a, b: 2.5 * np.exp(-0.3 * a) * np.cos(2.7 * a), 6),
    ],
)
def test_a_law_comes_out_short_and_holds_far_outside_the_data(law, size):
    model = cgp.CGPRegressor().fit(X, law(A, B))
    assert model.stop_reason_ == "solved" and model.program_.size <= size + 1
    assert model.predict(FAR) == pytest.approx(law(*FAR.T), rel=1e-6)


def test_a_law_is_found_among_other_columns_and_from_a_few_rows():
    wide = np.random.default_rng(1).uniform(1, 10, (150, 12))
    assert (
        chosen(cgp.CGPRegressor().fit(wide, 3 * wide[:, 9] ** 1.4)) == "y = 3 * power(abs(x9), 1.4)"
    )
    assert (
        chosen(cgp.CGPRegressor().fit(X[:8, :1], 3 * A[:8] ** 1.4)) == "y = 3 * power(abs(x0), 1.4)"
    )


def test_a_noisy_law_keeps_its_form(noisy):
    model, _ = noisy
    assert model.program_.size <= 4
    assert model.predict([[1000, 1], [0.1, 1]]) == pytest.approx([4.9925, 0.3125], rel=0.02)


@pytest.mark.parametrize("functions", ["add mul div exp log", "add mul div", "add mul sin"])
def test_a_law_uses_only_the_functions_given(functions):
    model = cgp.CGPRegressor(functions=functions, max_evaluations=30_000).fit(X, 3 * A**1.4)
    used = {function.name for each in model.front_.program for _, function, _ in each.steps()}
    assert used <= {"sub", *functions.split()}
    assert (model.stop_reason_ == "solved") == ("exp" in functions)


def test_a_formula_that_is_exact_on_a_pools_rows_alone_does_not_end_the_search():
    rows = np.random.default_rng(1).uniform(1, 10, (2000, 1))
    y = 3 * rows[:, 0] ** 1.4
    y[777] += 1
    assert cgp.CGPRegressor(max_evaluations=30_000).fit(rows, y).stop_reason_ == "max_evaluations"


def test_the_front_has_true_sizes_and_errors(noisy):
    model, y = noisy
    front = model.front_
    assert list(front) == ["size", "error", "chosen", "formula", "program"] and len(front) > 2
    assert front["size"].is_monotonic_increasing and front["size"].is_unique
    assert front.error[~front.chosen].is_monotonic_decreasing
    assert front.program[front.chosen].item() == model.program_
    for index, (size, error, _, formula, program) in front.iterrows():
        assert size == program.size and formula.split("; ")[0] in program.to_formula()
        assert np.sqrt(np.mean((model.predict(X, index) - y) ** 2)) == pytest.approx(error)


def test_another_row_can_be_chosen(noisy):
    model = pickle.loads(pickle.dumps(noisy[0])).choose(0)
    assert model.program_.size == 0 and model.front_.chosen.tolist()[:2] == [True, False]
    assert model.predict(FAR) == pytest.approx(noisy[1].mean(), rel=0.02)
    with pytest.raises(ValueError, match="index"):
        model.choose(len(model.front_))


def test_solve_prints_the_front(capsys):
    rows, table = np.arange(150), pd.DataFrame({"a": A})
    find_model(table, 3 * A**1.4, "load", False, rows[:100], rows[100:], None, 0, None)
    last = capsys.readouterr().out.splitlines()[-1]
    assert last.split()[:2] == ["*", "2"] and last.endswith("load = 3 * power(abs(a), 1.4)")
