import numpy as np
import pytest

import cgplib as cgp
from cgplib import problems

x = np.linspace(-1, 1, 600)


def wire(problem, slot=0):
    return cgp.CGP(nodes=1).genotype(problem, [0, 0, 0, slot])


@pytest.mark.parametrize(
    ("degree", "terms"), [(6, [1, 0, -2, 0, 1, 0, 0]), (5, [1, 0, -2, 0, 1, 0])]
)
def test_each_run_draws_50_points_of_the_polynomial(degree, terms):
    problem = problems.polynomial(degree)
    first, again, other = (cgp.Evolution(problem, cgp.CGP(), seed=s).problem for s in (1, 1, 2))
    assert first.X.shape == (50, 1) and abs(first.X).max() <= 1
    assert first.y == pytest.approx(np.polyval(terms, first.X))
    assert (first.X == again.X).all() and (first.X != other.X).all()
    assert first.tolerance == 0.01 and not first.interface.constants


@pytest.mark.parametrize("row", [0, 299, 599])
@pytest.mark.parametrize(("miss", "solved"), [(0.009, True), (0.011, False)])
def test_solved_means_within_the_tolerance_at_every_point(row, miss, solved):
    y = x + 0.005
    y[row] = x[row] - miss
    problem = problems.regression(x, y, tolerance=0.01)
    evolution = cgp.Evolution(problem, start=wire(problem))
    assert evolution.solved == solved == problem.verify(wire(problem).program)[1]
    assert evolution.error == pytest.approx(599 * 0.005 + miss)


def test_an_exact_formula_solves_a_regression_in_spite_of_rounding():
    problem = problems.regression(x, x * (x * x + 1))
    formula = cgp.CGP(nodes=3).genotype(problem, [2, 0, 0, 2, 0, 1, 0, 2, 0, 3])
    evolution = cgp.Evolution(problem, start=formula)
    assert evolution.solved and 0 < evolution.error < 1e-12


@pytest.mark.parametrize("y", [[1e308, -1e308], [1e-20, 2e-20], [1e9, 1e9 + 1e-3]])
def test_no_scale_of_target_gives_a_false_solution(y):
    problem = problems.regression([0, 0], y, constants=[y[0]])
    assert not cgp.evolve(problem, cgp.CGP(nodes=5), seed=0, max_generations=200).solved


def test_the_mexican_hat():
    hat = problems.mexican_hat()
    a, b = hat.X.T
    assert len(set(a)) == len(set(b)) == 20 and len(hat.X) == 400 and (a.min(), b.max()) == (-4, 4)
    surface = (1 - a**2 / 4 - b**2 / 4) * np.exp(-(a**2) / 8 - b**2 / 8)
    assert hat.y[:, 0] == pytest.approx(surface, abs=1e-9)
    zero = cgp.CGP(nodes=1).genotype(hat, [1, 0, 0, 2])
    assert hat.error(zero.program) == pytest.approx((surface**2).sum())
    drawn = problems.mexican_hat(random_points=True)
    assert hat.for_seed(1) is hat and (drawn.for_seed(1).X != drawn.for_seed(2).X).all()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: problems.regression([1, np.nan], [1, 2]), "X holds NaN at row 1"),
        (lambda: problems.regression([1, 2], [np.inf, 2]), "y holds infinity at row 0"),
        (lambda: problems.regression([1, 2], [1]), "2 rows but y has 1"),
        (lambda: problems.regression([], []), "empty"),
        (lambda: problems.regression(["a"], [1]), "table of numbers"),
        (lambda: problems.regression(x, x, loss="square"), "did you mean 'squared'"),
        (lambda: problems.regression(x, x, tolerance=-1), "tolerance"),
        (lambda: problems.regression(x, x, constants=[np.nan]), "constants"),
        (lambda: problems.polynomial(4), "degree"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
