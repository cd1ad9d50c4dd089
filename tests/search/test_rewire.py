import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgplib as cgp
from cgplib import problems
from cgplib.engine.random import seeded
from cgplib.problems.circuits import ALL_GATES, PAPER_GATES, all_rows
from cgplib.search import rewiring

BUDGET = 2_000_000  # far more than any run here needs, so that a broken search fails and ends
HARD = problems.multiplier(4, PAPER_GATES)
GATE_SETS = [ALL_GATES, PAPER_GATES, ["nand"], ["and", "not"], ["not", "or", "and_not"]]


def solve(problem, representation=None, seed=0, **settings):
    run = cgp.evolve(
        problem, representation, search=cgp.Rewire(**settings), seed=seed, max_evaluations=BUDGET
    )
    assert run.solved
    assert problem.verify(run.program) == (0, True)
    return run


def record(run):
    return run.genotype, run.population, run.evaluations, run.history.tolist(), run.random_state


def random_table(seed, inputs, outputs, gates=ALL_GATES, cared=1.0):
    random, shape = np.random.default_rng(seed), (2**inputs, outputs)
    wanted, care = random.integers(2, size=shape), random.random(shape) < cared
    return problems.truth_table(all_rows(inputs), wanted, gates, care=care)


@pytest.mark.parametrize(
    "problem",
    [problems.even_parity(6), problems.adder(3), problems.multiplier(3), problems.comparator(3)],
    ids=lambda problem: problem.name,
)
def test_it_solves_the_papers_circuits_and_is_their_default(problem):
    run = solve(problem)
    assert record(cgp.evolve(problem, seed=0, max_evaluations=BUDGET)) == record(run)
    assert run.evaluations == run.generations + 1
    assert (np.diff(run.history[:, 1]) < 0).all()
    assert run.history[-1].tolist() == [run.evaluations, 0]


@given(
    st.integers(0, 999),
    st.integers(1, 4),
    st.integers(1, 5),
    st.sampled_from(GATE_SETS),
    st.sampled_from([1.0, 0.5]),
)
def test_it_solves_any_small_table_with_any_complete_gates(seed, inputs, outputs, gates, cared):
    solve(random_table(seed, inputs, outputs, gates, cared), seed=seed)


@given(st.integers(0, 999), st.sampled_from([3, 9, 10]), st.integers(1, 9), st.integers(1, 40))
def test_the_error_that_steps_add_up_is_the_true_one(seed, inputs, outputs, nodes):
    problem = random_table(seed, inputs, outputs, GATE_SETS[seed % len(GATE_SETS)], 0.7)
    search = cgp.Rewire(pool=1 + seed % 20)
    evolution = cgp.Evolution(problem, cgp.CGP(nodes=nodes), search=search, seed=seed)
    evolution.advance(300)
    run = evolution.result()
    assert problem.verify(run.program) == (run.error, run.solved)
    assert problem.verify(run.population[0].program)[0] == evolution._state.scores["error"][0]


def test_bits_that_do_not_count_are_ignored():
    rows = all_rows(8)
    care = np.random.default_rng(0).random(len(rows)) < 0.5
    noise = np.random.default_rng(1).integers(2, size=len(rows))
    wanted = np.where(care, rows[:, 0] ^ rows[:, 5], noise)
    solve(problems.truth_table(rows, wanted, care=care), cgp.CGP(nodes=10))  # too few for noise


@pytest.mark.parametrize("rows", [1, 2, 63, 64, 65, 256, 257, 512, 513, 5000])
def test_any_number_of_rows_of_a_wide_table(rows):
    inputs = np.random.default_rng(rows).integers(2, size=(rows, 70))
    solve(problems.truth_table(inputs, inputs[:, [3, 69]] ^ inputs[:, [40, 1]]))


def test_many_outputs_that_share_a_gate():
    rows = all_rows(3)
    wanted = np.repeat(rows[:, :1] & rows[:, 1:2] | rows[:, 2:], 130, axis=1)
    solve(problems.truth_table(rows, wanted))


def test_one_node_and_one_gate_of_one_input():
    solve(problems.truth_table([[0], [1]], [[1, 0], [0, 1]], ["not"]), cgp.CGP(nodes=1))


def test_an_impossible_table_ends_at_the_budget():
    problem = problems.even_parity(3, ["and", "or"])
    run = cgp.evolve(problem, seed=0, max_evaluations=5000)
    assert (run.stop_reason, run.evaluations) == ("max_evaluations", 5000)
    assert problem.verify(run.program) == (run.error, False)


@pytest.mark.parametrize("patience", [7, 20_000])
@pytest.mark.parametrize("first", [0, 1, 333])
def test_continuing_gives_the_same_run_as_not_stopping(first, patience):
    settings = {"search": cgp.Rewire(patience=patience), "seed": 3}
    for problem in (HARD, problems.even_parity(9, ["and", "or", "not"])):
        whole = cgp.evolve(problem, max_generations=1000, **settings)
        half = cgp.evolve(problem, max_generations=first, **settings)
        rest = cgp.evolve(problem, start=half, max_generations=1000 - first)
        assert record(rest) == record(whole)


def test_it_takes_over_from_another_search():
    problem = problems.adder(2)
    begun = cgp.evolve(problem, cgp.CGP(nodes=100), seed=0, max_generations=50)
    run = cgp.evolve(problem, start=begun, search=cgp.Rewire(), max_evaluations=BUDGET)
    assert problem.verify(run.program) == (0, True)
    assert run.history[: len(begun.history)].tolist() == begun.history.tolist()


def errors_while_stuck(**settings):
    """The best error and the current circuit's, step by step, with too few nodes to succeed."""
    evolution = cgp.Evolution(HARD, cgp.CGP(nodes=6), search=cgp.Rewire(**settings), seed=0)
    errors = []
    for _ in range(1500):
        evolution.advance()
        errors.append((evolution.error, evolution._state.scores["error"][0]))
    assert HARD.verify(evolution.result().program)[0] == evolution.error
    return np.transpose(errors)


def test_a_restart_gives_up_the_circuit_and_keeps_the_best():
    best, current = errors_while_stuck(patience=10, tolerance=0)
    assert (np.diff(best) <= 0).all()
    assert 1 <= (np.diff(current) > 0).sum() <= 30  # ever rarer, not one in ten steps


def test_without_restarts_or_tolerance_no_step_is_for_the_worse():
    best, current = errors_while_stuck(patience=10**9, tolerance=0)
    assert (best == current).all()


@pytest.mark.parametrize(
    ("problem", "representation", "message"),
    [
        (problems.polynomial(6), None, "a truth table"),
        (problems.even_parity(3, ["mux", "not"]), None, "at most two inputs"),
        (HARD, cgp.ECGP(), "needs CGP"),
        (HARD, cgp.DCG(), "needs CGP"),
        (HARD, cgp.LGP(registers=8), "needs CGP"),
        (HARD, cgp.CGP(rows=2), "one row"),
        (HARD, cgp.CGP(levels_back=5), "levels_back"),
        (HARD, cgp.CGP(outputs="last"), "evolved outputs"),
    ],
)
def test_it_refuses_what_it_cannot_rewire(problem, representation, message):
    with pytest.raises(ValueError, match=message):
        cgp.evolve(problem, representation, search=cgp.Rewire(), max_generations=1)


def test_gates_of_three_inputs_get_another_default():
    run = cgp.evolve(problems.even_parity(3, ["mux", "not"]), seed=0, max_evaluations=BUDGET)
    assert isinstance(run.search, cgp.OnePlusLambda)
    assert run.problem.verify(run.program) == (0, True)


@pytest.mark.parametrize(
    ("name", "value"),
    [("pool", 0), ("pool", 2.5), ("explore", 1.1), ("tolerance", -1), ("patience", 0)],
)
def test_bad_settings_are_refused_by_name(name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        cgp.Rewire(**{name: value})


def test_numpy_integers_are_settings_too():
    plain = solve(problems.adder(1), pool=100, patience=100)
    run = solve(problems.adder(1), pool=np.uint8(100), patience=np.uint64(100))
    assert record(run) == record(plain)


def test_a_bench_beyond_memory_is_refused():
    with pytest.raises(ValueError, match="would not fit in memory"):
        rewiring.bench(problems.even_parity(16), 1_000_000, 100, seeded(0))
