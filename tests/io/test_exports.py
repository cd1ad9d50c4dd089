import math
import re
from itertools import zip_longest
from xml.etree import ElementTree

import numba
import numpy as np
import pandas as pd
import pytest
import sympy
from pyslang import ConstantValue, SVInt, ast, syntax

import cgplib as cgp
from cgplib.functions import FUNCTIONS
from cgplib.interpreter import interpret
from cgplib.io.exports import EXTENSIONS
from cgplib.problems.circuits import all_rows

REAL = [name for name, function in FUNCTIONS.items() if function.kind == "real"]
GATES = [name for name, function in FUNCTIONS.items() if function.kind == "boolean"]
NAMES = ("N", "exec", "flow rate", "temp_%", "a<b>", "x_{1}", "n1", "wire", "\"'\n`x */ \\", "N")
REPRESENTATIONS = [
    cgp.CGP(nodes=20, levels_back=4),
    cgp.DCG(nodes=6, passes=3),
    cgp.LGP(bits=200),
    cgp.ECGP(nodes=20),
]
STEEPNESS = 2.0


def from_python(program):
    module = {}
    exec(program.to_python(), module)
    return module["program"]


def from_sympy(program, rows):
    return np.column_stack(program.to_sympy().lambdify()(*rows.T))


def from_formula(program, rows):
    """Runs the text, by the rule that it states."""

    def protected(operation):
        @np.errstate(all="ignore")
        def apply(*operands):
            value = operation(*map(float, operands))
            return number(value if np.isfinite(value) else program.interface.fallback)

        return apply

    class number(float):
        __add__, __sub__ = protected(np.add), protected(np.subtract)
        __mul__, __truediv__ = protected(np.multiply), protected(np.divide)

    called = re.findall(r"(\w+)\(", program.to_formula())
    functions = {name: protected(getattr(np, name)) for name in called}
    text = re.sub(r"(?<![\w.])-?\d[\d.]*(e[-+]\d+)?", r"number(\g<0>)", program.to_formula())
    results = []
    for row in rows:
        scope = dict(zip(program.interface.inputs, map(number, row), strict=True))
        exec(text, {"number": number, **functions}, scope)
        results.append([scope[name] for name in program.interface.outputs])
    return np.array(results, float)


def from_verilog(program):
    """The outputs on every row, from slang, a compiler that keeps strictly to the standard."""
    compilation = ast.Compilation()
    compilation.addSyntaxTree(syntax.SyntaxTree.fromText(program.to_verilog()))
    assert not any(diagnostic.isError() for diagnostic in compilation.getAllDiagnostics())
    module = compilation.getRoot().topInstances[0].body
    ports, inputs = [port.internalSymbol for port in module.portList], len(program.interface.inputs)
    results = []
    for row in all_rows(inputs).tolist():
        wires = ast.EvalContext(module, ast.EvalFlags.IsScript)
        wires.pushEmptyFrame()
        for port, bit in zip_longest(ports, row, fillvalue=0):
            wires.createLocal(port, ConstantValue(SVInt(1, int(bit), False)))
        for statement in module:
            if statement.kind == ast.SymbolKind.ContinuousAssign:
                statement.assignment.eval(wires)
            elif statement.kind == ast.SymbolKind.Net and statement.initializer:
                wires.createLocal(statement, statement.initializer.eval(wires))
        results.append([int(wires.findLocal(port).value) for port in ports[inputs:]])
    return np.array(results)


@pytest.mark.parametrize(
    "representation",
    [*REPRESENTATIONS, cgp.DCG(nodes=6, passes=3, initial=1), cgp.LGP(bits=60, initial=1)],
    ids=lambda r: type(r).__name__,
)
def test_every_export_of_a_real_program_gives_its_numbers(representation):
    rows = np.array([[0, 0], [1e-12, -1], [1, 0], [-0.7, 2.5], [3, 3], [1e200, -1e200]])
    exact = "add sub mul div sqrt"  # IEEE 754 fixes every bit of these
    problem = cgp.problems.regression(rows, rows, exact, constants=[0, -1 / 3], fallback=7)
    for seed in range(12):
        program = representation.random(problem, seed).program
        expected = program(rows)
        assert np.array_equal(from_python(program)(rows), expected)
        assert np.allclose(from_formula(program, rows), expected, rtol=1e-12, atol=0)
        assert np.allclose(from_sympy(program, rows), expected, rtol=1e-12, atol=0)


@pytest.mark.parametrize("name", REAL)
def test_each_exported_step_is_within_four_units_in_the_last_place(by_hand, name):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(300, 2)) * 10.0 ** rng.integers(-3, 4, (300, 2))
    rows = np.vstack([rows, [[0, 0], [0, -1], [1, 1e300], [-2, 3], [1e22, 0.5], [np.pi, 2]]])
    program = by_hand(name, [[0, 0, 1]], [2], ("a", "b"), fallback=7)
    for got in from_python(program)(rows), from_formula(program, rows), from_sympy(program, rows):
        np.testing.assert_array_max_ulp(got, program(rows), 4)


def test_exported_steps_of_every_kind_nest(by_hand):
    code = [[k, 1 + k, 1] for k in range(len(REAL))]
    program = by_hand(REAL, code, [1 + len(REAL)], ("a", "b"))
    rows = np.array([[0.3, 1.5], [-0.7, 2.5], [2, -0.4]])
    for got in from_python(program)(rows), from_formula(program, rows), from_sympy(program, rows):
        assert np.allclose(got, program(rows), rtol=1e-12, atol=0)


@pytest.mark.parametrize("fallback", [1.0, 0.0])
def test_x_over_x_and_one_over_x_minus_x(by_hand, fallback):
    code = [[0, 0, 0], [1, 0, 0], [0, 1, 3]]
    program = by_hand("div sub", code, [2, 4], constants=(1.0,), fallback=fallback)
    rows = np.array([[0], [1e-12], [1]])
    expected = [[fallback, fallback], [1, fallback], [1, fallback]]
    equations = program.to_sympy()
    substituted = [
        [y.subs(equations.inputs[0], x) for y in equations.expressions()] for x in rows.flat
    ]
    assert program(rows).tolist() == from_python(program)(rows).tolist() == expected
    assert from_formula(program, rows).tolist() == from_sympy(program, rows).tolist() == expected
    assert np.allclose(np.array(substituted, float), expected, rtol=1e-15, atol=0)
    assert r"\frac{x}{x}" in program.to_latex() and f"gives {fallback:g}." in program.to_latex()


def test_unprotected_sympy_is_plain_algebra(by_hand):
    equations = by_hand("mul add", [[0, 0, 0], [1, 1, 1]], [2]).to_sympy(protected=False)
    assert equations.expressions() == [2 * equations.inputs[0] ** 2]


def test_text_keeps_the_order_of_working(by_hand):
    code = [[0, 0, 1], [0, 0, 2], [1, 3, 1], [2, 4, 0]]
    program = by_hand("sub mul sqrt", code, [5], constants=(-2e-7,))
    assert program.to_formula().startswith("y0 = sqrt(abs((x - (x - (-2e-07))) * (-2e-07)))\n")
    assert r"\right) \cdot \left(-2{\times}10^{-7}\right)\right|}" in program.to_latex()
    line = by_hand("add mul", [[1, 1, 0], [0, 0, 2], [0, 3, 1]], [4], constants=(-2.5,))
    assert line.to_formula() == "y0 = x - 2.5 * x - 2.5\n"


@pytest.mark.parametrize("rows", [0, 1, 100])
def test_outputs_wired_to_an_input_or_a_constant(by_hand, rows):
    program = by_hand("add", [], [0, 1], constants=(2.5,))
    assert from_python(program)(np.ones((rows, 1))).shape == (rows, 2)
    assert program.to_formula() == "y0 = x\ny1 = 2.5\n"


def test_every_export_of_a_circuit_gives_its_truth_table():
    def majority(a, b, c):
        return a & b | c & (a ^ b)

    def never(a):
        return a ^ a

    problem = cgp.problems.adder(1, [*GATES, majority, never])
    programs = [r.random(problem, seed).program for r in REPRESENTATIONS for seed in range(8)]
    expected = [program(problem.inputs) for program in programs]
    for program, outputs in zip(programs, expected, strict=True):
        assert np.array_equal(from_verilog(program), outputs)
        assert np.array_equal(from_python(program)(problem.inputs), outputs)
        assert np.array_equal(from_sympy(program, problem.inputs), outputs)


def test_a_solved_circuit_in_verilog_matches_its_problem():
    problem = cgp.problems.multiplier(2)
    assert np.array_equal(from_verilog(cgp.evolve(problem, seed=1).program), problem.outputs)


def test_names_stay_text_in_a_circuit(by_hand):
    code = [[k % 2, 9 + k, k] for k in range(9)]
    program = by_hand("xor nand", code, [18, 0], NAMES, ("module", "N"), "boolean")
    assert np.array_equal(from_verilog(program), program(all_rows(len(NAMES))))
    assert "\\a<b> " in program.to_verilog() and "flow_rate" in program.to_verilog()


def test_names_stay_text_in_a_formula(by_hand, tmp_path):
    code = [[k % 2, 9 + k, k] for k in range(9)]
    program = by_hand("sub mul", code, [18], NAMES, ("np",))
    rows = np.random.default_rng(0).normal(size=(5, len(NAMES)))
    assert np.array_equal(from_python(program)(rows), program(rows))
    assert np.allclose(from_sympy(program, rows), program(rows))
    assert sympy.Symbol("flow rate", real=True) in program.to_sympy().inputs
    assert "'flow rate'" in program.to_formula() and "N_2" in program.to_formula()
    for name in (r"flow\ rate", r"temp\_\%", r"a{<}b{>}", r"x\_\{1\}"):
        assert rf"\mathrm{{{name}}}" in program.to_latex()
    cgp.export(program, tmp_path / "p.svg")
    assert "a<b>" in ElementTree.parse(tmp_path / "p.svg").getroot().itertext()
    cgp.export(program, tmp_path / "p.py", notes=["one\nraise SystemExit"])
    exec((tmp_path / "p.py").read_text(), {})


def test_the_python_export_takes_columns_by_name(by_hand):
    program = from_python(by_hand("sub", [[0, 0, 1]], [2], ("a b", "c")))
    assert program(pd.DataFrame({"c": [1], "other": ["text"], "a b": [5]})).tolist() == [[4]]
    with pytest.raises(KeyError, match="a b"):
        program(pd.DataFrame({"c": [1], "A B": [5]}))
    with pytest.raises(ValueError, match="2 finite numbers"):
        program([[1, np.nan]])


@pytest.mark.parametrize(("kind", "functions"), [("real", "add"), ("boolean", "nand")])
def test_a_chain_that_reads_each_node_twice_stays_linear(by_hand, tmp_path, kind, functions):
    short, long = (
        by_hand(functions, [[0, k, k] for k in range(n)], [n], kind=kind) for n in (30, 300)
    )
    for extension in set(EXTENSIONS) - ({".v", ".blif"} if kind == "real" else set()):
        paths = tmp_path / f"short{extension}", tmp_path / f"long{extension}"
        cgp.export(short, paths[0])
        cgp.export(long, paths[1])
        assert paths[1].stat().st_size < 13 * paths[0].stat().st_size
    assert len(str(long.to_sympy())) < 13 * len(str(short.to_sympy()))
    rows = np.array([[0], [1]])
    assert np.array_equal(from_sympy(long, rows), long(rows))
    with pytest.raises(ValueError, match="over 10,000 terms"):
        by_hand("add", [[0, k, k] for k in range(300)], [300]).to_sympy().expressions()


def test_a_long_chain_needs_no_deep_recursion(by_hand):
    program = by_hand("add", [[0, k, 0] for k in range(2000)], [2000])
    assert from_formula(program, [[1]]) == from_python(program)([[1]]) == 2001


@numba.njit
def squashed(x):
    return 1 / (1 + math.exp(-STEEPNESS * x))


def test_users_own_functions_are_written_out(by_hand):
    floor = 0.25

    def gate(x: float, y: float) -> float:
        return squashed(x) if x < y else np.log(max(y, floor) - floor)

    twice = lambda x: 2 * x  # noqa: E731
    program = by_hand([gate, twice], [[0, 0, 1], [1, 2, 2]], [3], ("a", "b"))
    rows = np.array([[-1e4, 0], [0.5, 1], [2, 1], [1, 0]])
    assert np.allclose(from_python(program)(rows), program(rows), rtol=1e-15, atol=0)
    assert np.array_equal(from_sympy(program, rows), program(rows))
    assert program.to_formula().startswith("y0 = lambda(gate(a, b))")
    assert "numba" not in program.to_python()
    with pytest.raises(ValueError, match="source of the function lambda"):
        by_hand([eval("lambda x: x")], [[0, 0, 0]], [1]).to_python()


def test_an_own_function_that_raises_gives_the_fallback(by_hand):
    table = np.array([5.0, 6.0])

    def modulo(a, b):
        return float(int(a) % int(b))

    def root(a):
        if a < 0:
            raise ValueError("negative")
        return table[math.floor(math.sqrt(a))]

    program = by_hand([modulo, root], [[0, 0, 1], [1, 0, 0]], [2, 3], ("a", "b"), fallback=-9)
    rows = np.array([[3.0, 0], [-7, 4]])
    expected = [[-9, 6], [1, -9]]
    assert interpret(program, rows).tolist() == from_python(program)(rows).tolist() == expected
    assert program(rows).tolist() == from_sympy(program, rows).tolist() == expected


def test_what_cannot_be_exported_is_refused_and_writes_nothing(by_hand, tmp_path):
    mower = cgp.CGP(nodes=5).random(cgp.problems.lawnmower(16), 1)
    assert "run = " in mower.program.to_formula()
    for program, name, message in [
        (mower, "p.py", "lawn or tape"),
        (by_hand("add", [], [0]), "p.v", "real numbers"),
        (mower, "p.text", "did you mean '.txt'"),
    ]:
        with pytest.raises(ValueError, match=message):
            cgp.export(program, tmp_path / name)
    assert not list(tmp_path.iterdir())
