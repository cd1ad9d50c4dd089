"""Kinds of fault that users of other genetic programming tools have met."""

import pickle
import random
import signal
import threading
from itertools import count

import numba
import numpy as np
import pandas as pd
import pytest

import cgplib as cgp
from cgplib import problems
from cgplib.interpreter import interpret

GRAPH, ES = cgp.CGP(nodes=30), cgp.OnePlusLambda(4)
LINE = problems.regression([0, 1], [0, 1])  # add, sub, mul, div


def by_hand(problem, *nodes, output=None):
    output = problem.interface.terminals + len(nodes) - 1 if output is None else output
    return cgp.CGP(nodes=len(nodes)).genotype(problem, [*np.ravel(nodes), output])


def test_division_near_zero_gives_the_same_numbers_everywhere():
    x = np.array([[0], [1e-12], [1]])
    problem = problems.regression(x, [1, 1, 1], constants=[1])
    for nodes in ([[3, 0, 0]], [[1, 0, 0], [3, 1, 2]]):  # x/x and 1/(x-x)
        program = by_hand(problem, *nodes).program
        assert program(x).tolist() == interpret(program, x).tolist() == [[1]] * 3
        assert problem.error(program) == 0
    assert by_hand(problem, [3, 1, 0]).program(x).tolist() == [[1], [1e12], [1]]


@pytest.mark.parametrize("representation", [None, GRAPH], ids=["default", "CGP"])
@pytest.mark.parametrize(("loss", "power"), [("absolute", 1), ("squared", 2)])
def test_the_reported_error_is_the_programs(loss, power, representation):
    x, noise = np.random.default_rng(0).normal(size=(2, 500))
    y = 4000 * x + noise
    run = cgp.evolve(
        problems.regression(x, y, loss=loss), representation, max_generations=300, seed=0
    )
    assert run.error == pytest.approx((abs(run.program(x)[:, 0] - y) ** power).sum(), rel=1e-9)


def test_overflow_never_beats_a_finite_parent():
    x = np.linspace(0, 100, 50)
    problem = problems.regression(x, x**2 + 0.3, "exp mul sub", loss="squared")
    overflowing = by_hand(problem, [0, 0, 0], [1, 1, 1], [1, 2, 2], [1, 3, 1])
    run = cgp.evolve(problem, start=overflowing, seed=0, max_generations=500)
    assert run.history[0, 1] == np.inf and np.isfinite(run.history[1:]).all()
    assert (np.diff(run.history[:, 1]) < 0).all() and run.error < np.inf


@pytest.mark.parametrize("jitted", [False, True])
def test_a_nan_first_parent_is_replaced_and_nan_never_returns(jitted):
    def error(outputs):
        return np.nan if outputs[0, 0] == 2 else abs(outputs[0, 0] - np.pi)

    problem = problems.fitness(numba.njit(error) if jitted else error, [2])
    start = by_hand(problem, [0, 0, 0], [2, 0, 1], output=0)
    for search in (ES, cgp.OnePlusLambda(4, drift=False), cgp.Tournament()):
        run = cgp.evolve(problem, start=start, search=search, seed=0, max_generations=100)
        assert run.history[0, 1] == np.inf and run.error == error(run.program([2])) < np.inf


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[5, 1], [5, 2], [5, 3]], [1, 4, 9]),
        ([5, 5, 5], [1, 2, 3]),
        ([1, 2, 3], [2, 2, 2]),
        ([1, 2, 3], [0.123, 0.123, 0.123]),
        ([[3, 4]], [12]),
    ],
)
def test_constant_columns_and_single_rows_give_no_false_perfect_score(X, y):
    run = cgp.evolve(problems.regression(X, y), seed=0, max_generations=500)
    misses = abs(run.program(X)[:, 0] - y)
    assert run.error == pytest.approx(misses.sum(), abs=1e-9)
    assert misses.max() < 1e-9 or not run.solved


def test_awkward_column_names_fit_and_stay_text():
    names = ["N", "exec", "flow rate", "temp_%", "a<b>", "x_{1}"]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 6)), columns=names)
    problem = problems.regression(frame, frame["x_{1}"] * frame["a<b>"])
    run = cgp.evolve(problem, GRAPH, seed=0, max_evaluations=10**6)
    assert run.solved and "x_{1}" in str(run.program) and "a<b>" in str(run.program)
    assert (run.program(frame[names[::-1]]) == run.program(frame.to_numpy())).all()


@pytest.mark.parametrize("rows", [0, 1, 100])
@pytest.mark.parametrize("problem", [LINE, problems.even_parity(1)], ids=["real", "boolean"])
def test_an_output_wired_to_an_input_is_still_a_table(problem, rows):
    column = np.arange(rows)[:, None] % 2
    result = by_hand(problem, [0, 0, 0], output=0).program(column)
    assert result.shape == (rows, 1) and (result == column).all()
    assert not np.shares_memory(result, column)


def test_a_chain_that_doubles_300_times_stays_linear():
    doubling = by_hand(LINE, *([0, k, k] for k in range(300))).program
    assert doubling([1]) == 2.0**300 and len(str(doubling).splitlines()) == 301
    lawn = problems.lawnmower(64)
    mower = by_hand(lawn, [2, 0, 0], *([2, k, k] for k in range(3, 302))).program
    assert lawn.error(mower) == 56 and lawn.visits(mower).sum() == 2**300


@pytest.mark.parametrize("kind", [cgp.CGP, cgp.ECGP])
def test_3_percent_of_100_nodes_is_nine_redraws_spread_evenly(kind):
    settings = {"compress": 0.0} if kind is cgp.ECGP else {}
    representation, problem = kind(nodes=100, **settings), problems.even_parity(4)
    parent = representation.random(problem, 0)

    def genes(genotype):
        if kind is cgp.CGP:
            return genotype.genes
        (main,) = representation.graphs(genotype)
        nodes = [(node.function, node.links[0][0], node.links[1][0]) for node in main.nodes]
        return np.append(nodes, main.outputs[0][0])

    trials, before = 10_000 if kind is cgp.CGP else 1000, genes(parent)
    changed = np.array([genes(parent.mutated(seed)) != before for seed in range(trials)])
    choices = np.append([(4, 4 + node, 4 + node) for node in range(100)], 104)
    chance = (1 - (300 / 301) ** 9) * (1 - 1 / choices)
    scores = (changed.mean(axis=0) - chance) / np.sqrt(chance * (1 - chance) / trials)
    assert changed.sum(axis=1).max() == 9
    assert abs(scores).max() < 5.5 and abs(scores.mean()) < 0.2 and 0.8 < scores.std() < 1.2


@pytest.mark.parametrize(
    "representation",
    [
        *(
            cgp.CGP(nodes=1, mutation=mutation, outputs=outputs)
            for mutation in (1.0, cgp.PerGene(1.0), cgp.OneGene(1.0), cgp.SingleActive())
            for outputs in ("evolved", "last")
        ),
        cgp.CGP(nodes=1, mutation=cgp.Reorder()),
        cgp.ECGP(1, 2, 1.0, *[1.0] * 7),
        cgp.DCG(nodes=1, mutation=1.0),
        cgp.LGP(bits=1, registers=1, mutation=1.0),
    ],
)
def test_the_smallest_genotype_mutates_and_returns(representation):
    always = problems.truth_table([0, 1], [1, 1], ["nand"])
    run = cgp.evolve(always, representation, seed=0, max_generations=50)
    assert always.verify(run.program) == (run.error, run.solved)


@pytest.mark.parametrize("inputs", [5, 6, 7])
def test_the_last_bit_and_the_padding_count_correctly(inputs):
    rows = problems.even_parity(inputs).inputs
    right = ~(rows[:, 0] & rows[:, 1])
    for flipped in range(len(rows)):
        table = problems.truth_table(rows, right ^ (np.arange(len(rows)) == flipped), ["nand"])
        assert table.error(by_hand(table, [0, 0, 1]).program) == 1
    for wanted, error in ((right, 0), (~right, len(rows))):
        table = problems.truth_table(rows, wanted, ["nand"])
        for shortcuts in (True, False):
            start = by_hand(table, [0, 0, 1])
            assert cgp.Evolution(table, start=start, shortcuts=shortcuts).error == error


def test_sub_and_div_take_their_operands_in_order():
    problem = problems.regression([[7, 2]], [0])
    program = by_hand(problem, [1, 0, 1], [3, 2, 1]).program  # (a - b) / b
    assert program([7, 2]) == interpret(program, [[7, 2]]) == problem.error(program) == 2.5


@pytest.mark.parametrize("problem", [problems.polynomial(5), problems.hiff(64)], ids=repr)
def test_workers_change_no_record_and_no_global_generator(problem):
    generators = pickle.dumps((random.getstate(), np.random.get_state()))
    one, *others = (
        cgp.repeat(problem, cgp.ECGP(30), runs=8, seed=1, jobs=jobs, max_evaluations=2000)
        for jobs in (1, 2, 4)
    )
    assert all(runs.drop(columns="seconds").equals(one.drop(columns="seconds")) for runs in others)
    alone = cgp.evolve(problem, cgp.ECGP(30), seed=one.seed[5], max_evaluations=2000)
    assert (alone.program, alone.error) == (one.program[5], one.error[5])
    assert pickle.dumps((random.getstate(), np.random.get_state())) == generators


@pytest.mark.parametrize("search", [None, ES, cgp.Tournament()], ids=repr)
@pytest.mark.parametrize("kind", [None, cgp.CGP, cgp.ECGP, cgp.DCG, cgp.LGP])
@pytest.mark.parametrize("problem", [problems.adder(3), problems.polynomial(6)], ids=repr)
def test_500_generations_and_500_more_are_1000(problem, kind, search):
    whole, half = (
        cgp.evolve(problem, kind and kind(), search=search, seed=1, max_generations=generations)
        for generations in (1000, 500)
    )
    both = cgp.evolve(problem, start=half, max_generations=500)
    for field in ("genotype", "population", "error", "evaluations", "generations", "stop_reason"):
        assert getattr(both, field) == getattr(whole, field)
    assert both.history.tolist() == whole.history.tolist()


def test_tiny_budgets_are_kept_or_refused_with_the_minimum():
    problem = problems.adder(3)
    with pytest.raises(ValueError, match="max_evaluations .* at least 5"):
        cgp.evolve(problem, GRAPH, search=ES, max_evaluations=1)
    for budget, spent in ((5, 5), (6, 5), (9, 9)):
        run = cgp.evolve(problem, GRAPH, search=ES, max_evaluations=budget)
        assert (run.evaluations, run.stop_reason) == (spent, "max_evaluations")


def test_ctrl_c_keeps_the_best_so_far_and_the_next_run_works():
    hopeless = problems.truth_table([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], ["and"])

    class PressedMidway(threading.Event):
        """`evolve` asks it between slices, so by then the compiling is over."""

        looks = count()

        def is_set(self):
            if next(self.looks) == 3:
                threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
            return False

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        run = cgp.evolve(hopeless, GRAPH, seed=0, stop=PressedMidway(), max_seconds=30)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert run.stop_reason == "interrupted" and hopeless.verify(run.program) == (run.error, False)
    assert cgp.evolve(problems.even_parity(3), GRAPH, seed=0).solved


@pytest.mark.parametrize("fault", [ZeroDivisionError, KeyboardInterrupt])
def test_a_fitness_that_raises_ends_the_run_and_does_not_hang(fault):
    calls = count()

    def error(program):
        if next(calls) > 40:
            raise fault("the simulator broke")
        return float(program.size)

    problem = problems.simulation(error, 2)
    if fault is KeyboardInterrupt:
        run = cgp.evolve(problem, GRAPH, seed=0)
        assert (run.stop_reason, run.error) == ("interrupted", run.program.size)
    else:
        with pytest.raises(fault, match="the simulator broke"):
            cgp.repeat(problem, GRAPH, runs=4, seed=0, jobs=2)
