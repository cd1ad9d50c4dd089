import signal
import threading

import numpy as np
import pytest

import cgplib as cgp
from cgplib.engine.random import seeded
from cgplib.functions import function_set
from cgplib.problems import adder, multiplier, truth_table
from cgplib.problems.circuits import ALL_GATES, all_rows
from cgplib.synthesis import annealing, columns, constructions, moves, netlist, race

ROWS = all_rows(4)
A, B, C, D = ROWS.T


def random_table(seed, functions=ALL_GATES):
    """With rows left out, don't-cares, and outputs from constant to dense."""
    rng = np.random.default_rng(seed)
    rows = all_rows(rng.integers(1, 10))
    rows = rows[np.sort(rng.permutation(len(rows))[: rng.integers(1, 2 * len(rows))])]
    shape = len(rows), rng.integers(1, 5)
    wanted = rng.random(shape) < rng.choice([0, 0.1, 0.5, 0.5, 1], shape[1])
    return truth_table(rows, wanted, functions, care=rng.random(shape) < rng.choice([0.6, 1]))


def built(problem, method="Shannon diagram", order=None):
    order = range(problem.inputs.shape[1]) if order is None else order
    builder = constructions.Builder(order, 10**5, np.inf)
    return constructions.construct(columns.columns_of(problem), method, builder)


def program_of(circuit, problem):
    return netlist.to_genotype(circuit, problem.interface).program


def walked(problem, circuit, steps, temperature, seed=0):
    bench = annealing._bench(circuit, problem, np.arange(len(problem.inputs)), seeded(seed))
    bench.prices[:] = netlist.prices(problem.interface.functions)
    moves.walk(bench, steps, temperature)
    return bench


@pytest.mark.parametrize("method", constructions.METHODS)
def test_each_construction_is_correct_in_any_order(method):
    for seed in range(40):
        problem = random_table(seed)
        order = np.random.default_rng(seed).permutation(problem.inputs.shape[1]).tolist()
        assert problem.verify(program_of(built(problem, method, order), problem)) == (0, True)


def test_like_bits_of_two_numbers_become_neighbours():
    order = columns.by_influence(columns.columns_of(cgp.problems.comparator(3)), 6)
    assert order == [0, 3, 1, 4, 2, 5]


def test_products_share_their_common_part():
    problem = truth_table(ROWS, np.column_stack([A & B & D, B & C & D]))
    assert program_of(built(problem, "sum of products"), problem).size == 3


def test_recipes_are_the_shortest():
    a, b = netlist.A, netlist.B
    prices = netlist.prices(function_set("nand", "boolean"))
    assert prices[[a, 15 ^ a, a & b, a | b, a ^ b, 15 ^ a ^ b]].tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("functions", [ALL_GATES, "nand", "and or not"])
@pytest.mark.parametrize("temperature", [0.1, 0.5, 20.0])  # the last fills the bench
def test_steps_keep_a_circuit_correct_and_count_its_readers(functions, temperature):
    for seed in range(25):
        problem = random_table(seed, functions)
        bench = walked(problem, built(problem), 400, temperature, seed)
        circuit = annealing._netlist(bench)
        assert problem.verify(program_of(circuit, problem)) == (0, True)
        nodes = circuit.inputs + len(circuit.gates)
        reads = np.bincount(circuit.gates[:, 1:].ravel(), minlength=nodes)
        gates = bench.order[circuit.inputs : bench.tally["nodes"]]
        assert bench.readers[gates].tolist() == reads[circuit.inputs : -circuit.outputs].tolist()


def test_steps_find_the_smallest_adder():
    problem = adder(3, ALL_GATES)
    bench = walked(problem, built(problem), 100_000, 0.25)
    moves.walk(bench, 5000, 0.01)
    assert program_of(annealing._netlist(bench), problem).size == 15


def test_a_row_outside_the_sample_is_not_lost():
    rows = all_rows(15)
    problem = truth_table(rows, np.column_stack([rows.all(axis=1), rows[:, 0] ^ rows[:, 1]]))
    annealer = annealing.Annealer(problem)
    annealer.compile(built(problem))
    stop = threading.Event()
    stop.is_set = lambda: len(annealer.learnt) > 5  # in place of the clock
    circuit = annealer.anneal(built(problem), 60, 1, stop)
    assert len(annealer.learnt) > 5
    assert problem.verify(program_of(circuit, problem)) == (0, True)


@pytest.mark.parametrize(("seconds", "workers"), [(1e-9, 1), (0.05, 1), (0.05, 3)])
def test_the_circuit_is_correct_however_short_the_time(seconds, workers):
    for seed in range(8):
        problem = random_table(seed)
        found = cgp.synthesize(problem, max_seconds=seconds, seed=seed, workers=workers)
        assert problem.verify(found.program) == (0, True)
        assert found.gates[found.winner][1] == found.program.size
        assert found.program.size == min(last for _, last in found.gates.values())


def majority(a, b, c):
    return a & b | c & (a | b)


@pytest.mark.parametrize(
    ("functions", "wanted"),
    [
        *((each, [A ^ B & ~C, ~D, A & ~A]) for each in ("nand", "nor", "and or not", "mux not")),
        ("and xor", [A & ~B | C, A & ~A]),
        ("or xnor", [A | ~B & C, A | ~A]),
        ("and or", [majority(A, B, C), C | D]),
        ("xor not", [A ^ C ^ ~D, B]),
        ([majority, "nand"], [majority(A, B, C) ^ D]),
    ],
)
def test_it_uses_only_the_gates_asked_for(functions, wanted):
    problem = truth_table(ROWS, np.column_stack(wanted))
    for seconds in (1e-9, 0.05):
        program = cgp.synthesize(problem, functions, max_seconds=seconds, seed=1).program
        assert program.interface.functions == function_set(functions, "boolean")
        assert problem.verify(program) == (0, True)


def test_dont_cares_are_filled_to_suit_the_gates():
    problem = truth_table([[0, 1, 1], [1, 0, 0], [1, 1, 0]], [1, 0, 1])
    for functions in ("and or", "and xor", "or xnor"):
        assert problem.verify(cgp.synthesize(problem, functions, max_seconds=1e-9).program)[1]


@pytest.mark.parametrize(
    ("functions", "wanted", "message"),
    [
        ("and xor", ~A, "give 0 when all inputs are 0, so none gives 'y'"),
        ("or xnor", A ^ B, "give 1 when all inputs are 1"),
        ("and or", A & ~B | C, "never turn an output off"),
        ("xor not", A & B, "no circuit of xor, not, which cannot make every table"),
        ("add", A, "unknown boolean function"),
    ],
)
def test_gates_that_cannot_make_the_table_are_refused(functions, wanted, message):
    with pytest.raises(ValueError, match=message):
        cgp.synthesize(truth_table(ROWS, wanted), functions, max_seconds=0.05)


def test_bad_arguments_and_limits(monkeypatch):
    with pytest.raises(TypeError, match="takes a truth table"):
        cgp.synthesize("table.pla")
    for name, value in [("max_seconds", 0), ("max_seconds", np.inf), ("workers", 0), ("seed", -1)]:
        with pytest.raises(ValueError, match=name):
            cgp.synthesize(adder(1), **{name: value})
    with pytest.raises(ValueError, match=r"inputs.*24"):
        cgp.synthesize(truth_table(np.eye(25), np.ones(25)))
    monkeypatch.setattr(race, "MAX_GATES", 20)
    with pytest.raises(ValueError, match="within 20 gates"):
        cgp.synthesize(multiplier(4, ALL_GATES), max_seconds=1e-9)


@pytest.mark.parametrize(
    ("owner", "name"), [(cgp.Evolution, "advance"), (annealing.Annealer, "compile")]
)
def test_ctrl_c_keeps_a_correct_circuit(monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, lambda *_: signal.raise_signal(signal.SIGINT))
    problem = multiplier(3)
    found = cgp.synthesize(problem, max_seconds=600, seed=1)
    assert found.interrupted and problem.verify(found.program) == (0, True)


def test_a_wrong_circuit_is_never_returned(monkeypatch):
    wrong = built(truth_table(ROWS, A))
    monkeypatch.setattr(race, "construct", lambda *_: wrong)
    with pytest.raises(RuntimeError, match="fails its check"):
        cgp.synthesize(truth_table(ROWS, A & ~ROWS.all(axis=1)), max_seconds=1e-9)
