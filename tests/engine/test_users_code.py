"""A user's function behaves in the engine as it does in Python, and can crash nothing."""

import math
import pickle
import sys
import types

import numba
import numpy as np
import pytest

import cgplib as cgp
from cgplib import problems
from cgplib.interpreter import interpret

SCALE, TABLE = 2.0, np.arange(4.0)
settings = types.ModuleType("settings")
settings.shift = 0.0
THIS = sys.modules[__name__]
PARITY = problems.even_parity(3)


def alone(function, arity=2):
    problem = problems.regression(np.zeros((1, arity)), [0], [function], fallback=-7.0)
    return cgp.CGP(nodes=1).genotype(problem, [0, 0, arity - 1, arity]).program


def in_python(function, rows):
    def one(row):
        try:
            value = float(function(*row))
        except (ArithmeticError, ValueError, IndexError):
            return -7.0
        return value if math.isfinite(value) else -7.0

    with np.errstate(all="ignore"):
        return [one(row) for row in np.array(rows, float)]


@numba.njit
def jitted_lookup(a):
    return TABLE[int(a)]


def in_place_modulo(a, b):
    n = int(a)
    n %= int(b)
    return n


def guarded(a, b):
    if b == 0:
        raise ValueError("no")
    return a


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: float(int(a) % int(b)),
        lambda a, b: min(int(a) // int(b), 5),
        lambda a, b: min(int(a) / int(b), 5),
        in_place_modulo,
        guarded,
        lambda a, b: min(a / b, 5.0),  # NumPy's floats give infinity, which is then cut off
        lambda a, b: max(0.0, math.sqrt(a)),
        lambda a, b: 1.0 if math.log(b) > 0 else 2.0,
        lambda a, b: min(math.exp(a), 0.0),
        lambda a, b: math.floor(a / b) % 2,
        lambda a, b: min(math.pow(a, 400), 9.0),
        lambda a, b: TABLE[int(a)],
    ],
)
def test_a_primitive_that_raises_in_python_gives_the_fallback(function):
    rows, program = [[7, 0], [7, 3], [-2, 0.5], [3e9, 4], [1, 1]], alone(function)
    expected = in_python(function, rows)
    assert program(rows)[:, 0].tolist() == interpret(program, rows)[:, 0].tolist() == expected


def test_a_jitted_helper_is_bounds_checked_too():
    assert alone(lambda a, b: jitted_lookup(a))([[3, 0], [3e9, 0]]).tolist() == [[3], [-7]]


@numba.njit
def factorial(n):
    return 1.0 if n < 1 else n * factorial(n - 1)


def test_a_primitive_may_call_itself():
    for function in (factorial, lambda a: factorial(a)):
        assert alone(function, 1)([0, 5]).tolist() == [[1], [120]]


@numba.njit
def jitted_scale(a):
    return SCALE * a


def test_globals_count_with_the_values_that_they_have_now(monkeypatch):
    monkeypatch.setattr(THIS, "TABLE", TABLE.copy())
    program = alone(lambda a: jitted_scale(a) + TABLE[1] + settings.shift, 1)

    def value():
        (engine,), (interpreter,) = program([10])[0], interpret(program, [[10]])[0]
        assert engine == interpreter
        return engine

    assert value() == 21
    monkeypatch.setattr(THIS, "SCALE", 3.0)
    assert value() == 31
    TABLE[1] = 5
    assert value() == 35
    monkeypatch.setattr(settings, "shift", 100.0)
    assert value() == 135


def test_a_fitness_and_an_operator_see_new_globals_too(monkeypatch):
    miss = numba.njit(lambda outputs: abs(outputs[0, 0] - SCALE))

    def set_output(genes, tools):
        genes[-1] = int(SCALE)

    for scale in (2.0, 1.0):
        monkeypatch.setattr(THIS, "SCALE", scale)
        problem = problems.fitness(miss, [[5.0]], "add")
        program = cgp.CGP(nodes=1).genotype(problem, [0, 0, 0, 0]).program
        assert problem.error(program) == problem.verify(program)[0] == 5 - scale
        assert cgp.CGP(5, mutation=set_output).random(PARITY, 0).mutated(0).genes[-1] == scale


def test_a_fitness_that_reads_out_of_bounds_raises():
    lookup = numba.njit(lambda outputs: TABLE[int(outputs[0, 0])])
    with pytest.raises(IndexError):
        cgp.evolve(problems.fitness(lookup, [[3.0]], "mul"), seed=1)


def failing(genes, tools):
    raise KeyError("my own words")


def failing_with_a_value(genes, tools):
    raise ValueError("genes:", len(genes))


@pytest.mark.parametrize(
    ("operator", "error", "message"),
    [
        (failing, KeyError, "my own words"),
        (failing_with_a_value, ValueError, "genes:.*16"),
        (lambda genes, tools: 1 // (len(genes) - 16), ZeroDivisionError, "zero"),
        (lambda genes, tools: genes[10**9], IndexError, "out of bounds"),
        (lambda genes, tools: tools.redraw(np.zeros(10**6), 999_999), IndexError, "not exist"),
        (lambda genes, tools: tools.change(genes[:2], 2), IndexError, "not exist"),
        (lambda genes, tools: tools.below(0), ValueError, "from 1"),
    ],
)
def test_an_error_in_an_operator_arrives_with_its_cause(operator, error, message):
    evolution = cgp.Evolution(PARITY, cgp.CGP(nodes=5, mutation=operator), seed=1)
    before = evolution.result()
    with pytest.raises(error, match=message):
        evolution.advance(10)
    after = evolution.result()
    assert (after.genotype, after.evaluations) == (before.genotype, before.evaluations)


@pytest.mark.parametrize(
    ("operator", "cause"),
    [
        (lambda genes, tools: tools.bellow(3), "bellow"),
        (lambda genes, tools: tools.choices[10**9], "choices"),
        (lambda genes, tools: misspelt(genes), "misspelt"),  # noqa: F821
        (lambda genes, tools: genes.shuffle(), "shuffle"),
        (lambda genes: None, "argument"),
    ],
)
def test_an_operator_that_cannot_be_compiled_is_told_why(operator, cause):
    with pytest.raises(ValueError, match=cause) as error:
        cgp.Operator(operator)
    assert "\n" not in str(error.value)


def test_an_unpickled_genotype_and_program_are_still_read_only():
    genotype = pickle.loads(pickle.dumps(cgp.CGP(nodes=5).random(PARITY, 0)))
    program = pickle.loads(pickle.dumps(genotype.program))
    for array in (genotype.packed, genotype.program.instructions, program.outputs):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 10**9
