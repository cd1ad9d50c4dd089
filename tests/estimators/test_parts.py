"""Terms, their bounds and the gain kernel, each tried on random programs."""

import numpy as np
import pytest

import cgplib as cgp
from cgplib.estimators.algebra import from_program, readable, with_arithmetic
from cgplib.estimators.bounds import column_bounds
from cgplib.estimators.next_term import NextTerm
from cgplib.estimators.table import Compiled, Table
from cgplib.functions import function_set
from cgplib.program import Interface
from cgplib.terms import Column, to_program

FUNCTIONS = with_arithmetic(function_set("div sin cos exp log sqrt power", "real"))
COLUMNS = [Column(0), Column(1)]
RNG = np.random.default_rng(0)
X = RNG.uniform([-2, 1], [1, 3], (700, 2))  # more than one block, and some padding
TABLE = Table(X, column_bounds(X), FUNCTIONS)


def bounded_programs(interface):
    """Each with its term and that term's interval."""
    found = []
    for seed in range(150):
        program = cgp.CGP(nodes=12).random(interface, seed).program.pruned()
        (term,) = from_program(program, FUNCTIONS, [*COLUMNS, *interface.constants])
        compiled = Compiled(TABLE, [term])
        if np.ptp(bounds := compiled.bounds(compiled.constants)[0]) < 1e6:
            found.append((program, term, bounds))
    assert len(found) > 50
    return found


def test_tidying_keeps_a_terms_values_and_they_stay_within_its_bounds():
    interface = Interface(FUNCTIONS, ("a", "b"), ("y",), (1.0, -2.5, 0.3))
    for program, term, (low, high) in bounded_programs(interface):
        values = to_program([readable(term)], FUNCTIONS, COLUMNS)(X)
        np.testing.assert_allclose(values, program(X), rtol=1e-7, atol=1e-9)
        assert low - 1e-9 <= values.min() and values.max() <= high + 1e-9


def test_a_column_may_stray_but_not_across_zero():
    bounds = column_bounds(np.array([[-1.0, 1, -11, 0], [9, 11, -1, 10]]))
    assert bounds.tolist() == [[-3, 11], [0.5, 13], [-13, -0.5], [0, 12]]


def test_the_kernel_agrees_with_least_squares():
    interface = Interface(FUNCTIONS, ("a", "b"), ("y",))
    weights, y = RNG.uniform(0.5, 1, len(X)), np.sin(X.prod(axis=1))
    basis = np.linalg.qr(np.column_stack([weights, weights * X[:, 0], weights * y])).Q
    problem = NextTerm(interface, X, TABLE.bounds, np.array([0, 0.5]), weights, basis, 700.0, 1.0)
    programs = [program for program, _, bounds in bounded_programs(interface) if np.ptp(bounds)]
    scored = [(problem.error(program), program) for program in programs]
    assert sum(error < 0 for error, _ in scored) > 10
    for error, program in scored:
        assert error == np.inf or error == pytest.approx(problem.verify(program)[0], abs=1e-4)
    pole = cgp.CGP(nodes=1).genotype(interface, [3, 1, 0, 2]).program
    assert problem.error(pole) == np.inf
