import math

import numba
import numpy as np
import pytest

import cgplib as cgp
from cgplib import problems
from cgplib.functions import FUNCTIONS, function_set
from cgplib.interpreter import interpret
from cgplib.program import Interface, Program

TRUTH = {
    "and": "0001",
    "or": "0111",
    "xor": "0110",
    "nand": "1110",
    "nor": "1000",
    "xnor": "1001",
    "and_not": "0010",
    "not": "10",
    "mux": "01010011",
}


def alone(function, fallback=1.0):
    interface = Interface((function,), tuple("abc"[: function.arity]), ("y",), (), fallback)
    operands = np.arange(interface.arity) % function.arity
    return Program(interface, np.array([[0, *operands]]), np.array([function.arity]))


@pytest.mark.parametrize("name", TRUTH)
def test_gates(name):
    gate, wanted = FUNCTIONS[name], list(map(int, TRUTH[name]))
    rows = problems.even_parity(gate.arity).inputs
    assert gate.truth_table() == wanted == alone(gate)(rows).ravel().tolist()


@pytest.mark.parametrize("name", [name for name, f in FUNCTIONS.items() if f.kind != "action"])
def test_a_function_prints_what_it_means(name):
    function = FUNCTIONS[name]
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(function.arity, 50))
    columns = columns > 0 if function.kind == "boolean" else columns
    printed = function.template.format(*(f"columns[{k}]" for k in range(function.arity)))
    numpys = eval(printed, {**vars(np), "columns": columns})
    np.testing.assert_array_max_ulp(numpys + 0.0, function.meaning(*columns) + 0.0, maxulp=4)


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("div", [3, 0]),
        ("div", [0, 0]),
        ("log", [0]),
        ("exp", [1000]),
        ("power", [0, -1]),
        ("mul", [1e200, -1e200]),
        ("add", [1e308, 1e308]),
    ],
)
def test_a_result_that_is_not_finite_becomes_the_fallback(name, row):
    for fallback in (1.0, 1e6):
        program = alone(FUNCTIONS[name], fallback)
        assert program([row]) == fallback == interpret(program, [row])


def test_names_may_come_in_any_case_or_as_one_string():
    assert function_set("AND, Nor xor", "boolean") == function_set(["and", "nor", "xor"], "boolean")


def test_a_set_of_names_has_one_order_in_every_process():
    assert [f.name for f in function_set(set(TRUTH), "boolean")] == sorted(TRUTH)


@pytest.mark.parametrize(
    ("functions", "message"),
    [(["nnad"], "did you mean 'nand'"), ([], "empty"), ([FUNCTIONS["add"]], "is a real function")],
)
def test_bad_function_sets_are_named(functions, message):
    with pytest.raises(ValueError, match=message):
        function_set(functions, "boolean")


def test_your_own_function_is_protected_and_evolves():
    @numba.njit
    def add(a, b, c):  # a built-in name, with a meaning of its own
        return math.sqrt(a) * b / c

    X = np.random.default_rng(0).uniform(1, 2, (20, 3))
    problem = problems.regression(X, np.sqrt(X[:, 0]) * X[:, 1] / X[:, 2], [add, "sub"])
    run = cgp.evolve(problem, cgp.CGP(nodes=5), seed=0, max_generations=200)
    assert problem.verify(run.program) == (pytest.approx(run.error), run.solved)
    program, rows = alone(problem.interface.functions[0]), [[4, 3, 2], [-4, 3, 2], [4, 3, 0]]
    assert program(rows).tolist() == interpret(program, rows).tolist() == [[3], [1], [1]]


@pytest.mark.parametrize("bits", [3, 9])
def test_your_own_gate_scores_as_the_interpreter_says(bits):
    problem = problems.even_parity(bits, [implies, "nor"])
    run = cgp.evolve(problem, cgp.CGP(nodes=50), seed=0, max_generations=500)
    assert problem.verify(run.program) == (run.error, run.solved)


def implies(a, b):
    return ~a | b


@pytest.mark.parametrize(
    ("meaning", "kind", "message"),
    [
        (lambda a, b: a and b, "boolean", "64 bits"),
        (lambda a, b, c: b if a else c, "boolean", "64 bits"),
        (lambda a: not a, "boolean", "64 bits"),
        (lambda a: a ^ 1, "boolean", "64 bits"),
        (lambda a: None, "real", "one number"),
        (lambda a: float(repr(object)[0] == a), "real", "suit numba"),
        (lambda: 1.0, "real", "arguments"),
        (lambda a: a, "action", "kind of function"),
    ],
)
def test_an_unfit_function_is_refused_in_one_line(meaning, kind, message):
    with pytest.raises(ValueError, match=message) as error:
        cgp.primitive(meaning, kind)
    assert "\n" not in str(error.value)
