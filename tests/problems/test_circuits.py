import numpy as np
import pandas as pd
import pytest

import cgplib as cgp
from cgplib import problems


def number(bits):
    return bits @ 2 ** np.arange(bits.shape[1])[::-1]


@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_the_tables_are_arithmetic(n):
    def parts(table):
        assert (number(table.inputs) == np.arange(2 ** table.inputs.shape[1])).all()
        return number(table.inputs[:, :n]), number(table.inputs[:, n : 2 * n]), table.outputs

    a, b, total = parts(adder := problems.adder(n))
    assert (number(total) == a + b + adder.inputs[:, -1]).all() and total.shape[1] == n + 1
    a, b, product = parts(problems.multiplier(n))
    assert (number(product) == a * b).all() and product.shape[1] == 2 * n
    a, b, order = parts(problems.comparator(n))
    assert ([a < b, a == b, a > b] == order.T).all()
    parity = problems.even_parity(n)
    assert (parity.outputs[:, 0] == (parity.inputs.sum(axis=1) % 2 == 0)).all()


def test_the_default_gates_are_the_papers():
    for make in (problems.even_parity, problems.adder, problems.comparator):
        assert {f.name for f in make(2).interface.functions} == {"and", "nand", "or", "nor"}
    gates = problems.multiplier(2).interface.functions
    assert [f.name for f in gates] == ["and", "and_not", "xor", "or"]


@pytest.mark.parametrize("representation", [cgp.CGP(nodes=50), cgp.ECGP(nodes=50)], ids=["C", "E"])
@pytest.mark.parametrize(
    "problem",
    [problems.even_parity(4), problems.adder(1), problems.multiplier(2), problems.comparator(2)],
    ids=lambda problem: problem.name,
)
def test_solutions_pass_the_independent_check(problem, representation):
    run = cgp.evolve(problem, representation, seed=0, max_evaluations=10**7)
    assert run.solved and problem.verify(run.program) == (0, True)
    assert (run.program(problem.inputs) == problem.outputs).all()


def test_outputs_that_nobody_cares_about_may_contradict():
    table = problems.truth_table([0, 1, 1], [1, 0, 1], care=[1, 1, 0])
    run = cgp.evolve(table, cgp.CGP(nodes=5), seed=0, max_evaluations=10**5)
    assert run.program([0, 1]).tolist() == [[1], [0]]


def test_a_table_takes_a_data_frames_names_and_keeps_its_own_copy():
    frame = pd.DataFrame({"a": [0, 1], "b": [True, True], "out": [1, 0]})
    interface = problems.truth_table(frame[["a", "b"]], frame["out"]).interface
    assert (interface.inputs, interface.outputs) == (("a", "b"), ("out",))
    bits = np.array([False, True])
    table = problems.truth_table(bits, bits, output_names="same")
    bits[0] = True
    assert not table.inputs[0, 0] and table.interface.outputs == ("same",)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: problems.even_parity(0), "number of bits"),
        (lambda: problems.even_parity(40), "too large"),
        (lambda: problems.multiplier(10**9), "too large"),
        (lambda: problems.truth_table([0, 1], [0, 2]), "only 0 and 1, not 2"),
        (lambda: problems.truth_table([0, 1], [0]), "2 rows but outputs has 1"),
        (lambda: problems.truth_table([], []), "empty"),
        (lambda: problems.truth_table([1, 1], [0, 1]), "same inputs"),
        (lambda: problems.truth_table([0, 1], [0, 1], care=[1]), "care has shape"),
        (lambda: problems.truth_table([0, 1], [0, 1], input_names=["a", "b"]), "2 names"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
