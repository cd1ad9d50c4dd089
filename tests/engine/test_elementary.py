"""Our exp, log, power, sin and cos: near the true values, and the same bits everywhere."""

import hashlib
import math
from fractions import Fraction

import numpy as np
import pytest
import sympy

import cgplib as cgp
from cgplib import problems
from cgplib.interpreter import interpret

rng = np.random.default_rng(0)
NUMBERS = np.concatenate(
    [
        rng.uniform(-10, 10, 10_000),
        rng.uniform(-750, 750, 5_000),
        np.ldexp(rng.uniform(-1, 1, 10_000), rng.integers(-20, 60, 10_000)),
        np.ldexp(rng.uniform(-1, 1, 5_000), rng.integers(-1074, 1024, 5_000)),
        1 + np.ldexp(rng.uniform(-1, 1, 2_000), rng.integers(-52, 0, 2_000)),
        np.arange(-5_000, 5_000) * (np.pi / 2),  # where most digits cancel
        rng.integers(2**39, size=5_000) * (np.pi / 2),
        [0, -0.0, 1, 5e-324, 2.0**21, np.nextafter(2.0**21, 0), np.finfo(float).max],
    ]
)
ROWS = np.column_stack([NUMBERS, rng.permutation(NUMBERS)])
PYTHONS = {
    "sin": lambda a, b: math.sin(a),
    "cos": lambda a, b: math.cos(a),
    "exp": lambda a, b: math.exp(a),
    "log": lambda a, b: math.log(abs(a)),
    "power": lambda a, b: math.pow(abs(a), b),
}


def one_node(name):
    problem = problems.regression([[0, 0]], [0], [name], fallback=-7.0)
    return cgp.CGP(nodes=1).genotype(problem, [0, 0, 1, 2]).program


def protected(name, rows):
    def one(a, b):
        try:
            return PYTHONS[name](a, b)
        except (ValueError, OverflowError):
            return -7.0

    return np.array([one(a, b) for a, b in rows.tolist()])


@pytest.mark.parametrize("name", PYTHONS)
def test_each_is_within_three_units_in_the_last_place(name):
    np.testing.assert_array_max_ulp(one_node(name)(ROWS)[:, 0], protected(name, ROWS), maxulp=3)


@pytest.mark.parametrize("hardest", [6381956970095103 * 2.0**797, 1698673.2849629424])
def test_the_floats_nearest_to_multiples_of_half_pi_keep_their_digits(hardest):
    true = float(sympy.cos(sympy.Rational(hardest)).evalf(30, maxn=1000))
    np.testing.assert_array_max_ulp(one_node("cos")([hardest, 0]).item(), true, maxulp=3)


def test_power_stays_accurate_up_to_the_largest_results():
    bases = NUMBERS[(NUMBERS != 0) & (abs(NUMBERS) != 1)]
    sizes = np.random.default_rng(1).uniform(-740, 709, len(bases))
    rows = np.column_stack([bases, sizes / np.log(abs(bases))])
    np.testing.assert_array_max_ulp(one_node("power")(rows)[:, 0], protected("power", rows), 1)


def test_a_power_that_a_float_can_hold_is_exact():
    rows = [(a / 4, b) for a in range(1, 400) for b in range(-30, 54)]
    rows = [(a, b) for a, b in rows if float(Fraction(a) ** b) == Fraction(a) ** b]
    assert one_node("power")(rows)[:, 0].tolist() == [Fraction(a) ** b for a, b in rows]
    assert one_node("power")([[0, 0], [0, 2], [9, 0.5], [1, 1e308]]).ravel().tolist() == [
        1,
        0,
        3,
        1,
    ]


@pytest.mark.parametrize("name", PYTHONS)
def test_engine_and_interpreter_give_the_same_bits(name):
    assert one_node(name)(ROWS).tobytes() == interpret(one_node(name), ROWS).tobytes()


def test_the_bits_are_those_behind_the_committed_records():
    steps = np.arange(1.0, 4001)
    rows = np.column_stack([np.ldexp(steps / 7, np.arange(4000) % 90 - 20), steps / 977 - 2])
    bits = b"".join(one_node(name)(rows).tobytes() for name in PYTHONS)
    assert hashlib.sha256(bits).hexdigest()[:16] == "04765c906db422ca"
