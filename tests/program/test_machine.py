"""The kernels against the plain interpreter, on random programs."""

from dataclasses import replace

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgplib as cgp
from cgplib import problems
from cgplib.engine import inline, kernel
from cgplib.functions import FUNCTIONS
from cgplib.interpreter import interpret
from cgplib.program import Interface, Program, loops

GATES = [name for name, function in FUNCTIONS.items() if function.kind == "boolean"]
TWO_INPUT_GATES = [name for name in GATES if name != "mux"]
REALS = [name for name, function in FUNCTIONS.items() if function.kind == "real"]
seeds = st.integers(0, 2**32)
passes = st.sampled_from([1, 2, 5])


def random_program(interface, seed, nodes, passes=1):
    """With several passes, any instruction may read any slot."""
    rng, slots = np.random.default_rng(seed), interface.terminals + nodes
    limits = np.full((nodes, 1 + interface.arity), len(interface.functions))
    limits[:, 1:] = slots if passes > 1 else np.arange(interface.terminals, slots)[:, None]
    outputs = slots - 1 - rng.integers(min(slots, 8), size=len(interface.outputs))
    return Program(interface, rng.integers(limits), outputs, passes)


def random_table(rows, gates, seed):
    rng = np.random.default_rng(seed)
    inputs = rng.permutation(2**15)[:rows, None] >> np.arange(15) & 1
    outputs, care = rng.integers(2, size=(2, rows, 3))
    return problems.truth_table(inputs, outputs, gates, care=care)


@pytest.mark.parametrize("gates", [TWO_INPUT_GATES, GATES], ids=["two inputs", "three"])
@pytest.mark.parametrize("rows", [1, 63, 64, 65, 128, 129, 256, 257, 2049, 16385])
def test_circuits_give_the_interpreters_bits_and_error(rows, gates):
    table = random_table(rows, gates, rows)
    for seed, (nodes, repeats) in enumerate([(0, 1), (1, 1), (40, 1), (900, 1), (12, 5)]):
        program = random_program(table.interface, seed, nodes, repeats)
        expected = interpret(program, table.inputs)
        assert (program(table.inputs) == expected).all()
        assert table.error(program) == ((expected != table.outputs) & table.care).sum()


@given(seeds, st.integers(0, 30), passes, st.sampled_from([1.0, 1e9]), st.integers(0, 1))
def test_real_programs_give_the_interpreters_numbers(seed, nodes, passes, fallback, initial):
    functions = tuple(FUNCTIONS[name] for name in REALS)
    interface = Interface(functions, ("a", "b"), ("y", "z"), (0.0, -2.5), fallback)
    program = replace(random_program(interface, seed, nodes, passes), initial=initial)
    rows = np.random.default_rng(seed).choice([0, -0.0, 1, -1, 0.3, -7.1, 1e-300, 1e300], (12, 2))
    np.testing.assert_array_equal(program(rows), interpret(program, rows))


@pytest.mark.parametrize("loss", ["absolute", "squared"])
@pytest.mark.parametrize("rows", [1, 31, 32, 33, 256, 257, 1000])
def test_padding_rows_add_no_error(rows, loss):
    X, y = np.random.default_rng(rows).normal(size=(2, rows, 2))
    curve = problems.regression(X, y, loss=loss, constants=[3.0])
    classes = problems.classification(X[[0, *range(rows)]], np.arange(rows + 1) % 3)
    for seed in range(3):
        for problem in (curve, classes):
            program = random_program(problem.interface, seed, 8)
            assert problem.error(program) == problem.verify(program)[0]


@given(seeds, passes)
def test_no_state_leaks_from_one_case_or_call_to_the_next(seed, passes):
    program = random_program(problems.mexican_hat().interface, seed, 16, passes)
    rng = np.random.default_rng(seed)
    rows, order = rng.normal(size=(600, 2)), rng.permutation(600)
    together = program(rows)
    assert (program(rows[order]) == together[order]).all()
    assert (program(rows[599:]) == together[599:]).all()


@given(seeds, st.integers(0, 60), passes)
def test_pruning_keeps_the_function_and_only_what_it_needs(seed, nodes, passes):
    table = problems.adder(2, GATES)
    program = random_program(table.interface, seed, nodes, passes)
    pruned = program.pruned()
    assert (interpret(pruned, table.inputs) == interpret(program, table.inputs)).all()
    assert pruned.passes == 1
    active = pruned.active()
    for slot, _, operands in pruned.steps():
        assert slot in active and all(operand < slot for operand in operands)
    assert passes > 1 or pruned.size == program.size


def test_a_chain_of_100_000_nodes_needs_no_recursion():
    problem, nodes = problems.even_parity(1, ["nand"]), 100_001
    genes = np.column_stack([np.zeros(nodes, int), np.arange(nodes), np.arange(nodes)])
    chain = cgp.CGP(nodes=nodes).genotype(problem, [*genes.ravel(), nodes])
    assert chain.program([0, 1]).tolist() == [[1], [0]]
    assert cgp.Evolution(problem, start=chain).solved


@pytest.mark.skipif(bool(numba.config.BOUNDSCHECK), reason="checks keep a loop from using vectors")
@pytest.mark.parametrize("name", ["add", "sub", "mul", "div", "sqrt"])
def test_a_loop_over_one_group_uses_vectors(name):
    """Were it a little simpler, LLVM would unroll it first, and it would take twice as long."""
    function = FUNCTIONS[name]
    loop = kernel(loops._loop(function, inline(function.meaning), one_group=True), None)
    slots = loops.registers(np.zeros(1, np.uint32), np.zeros(1, np.int64), loops.GROUP, 1.0)
    (code,) = loop.compiled((slots._type, *loops.LOOP.args)).dispatcher.inspect_llvm().values()
    assert " x double>" in code
