import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgplib as cgp
from cgplib import problems
from cgplib.problems.circuits import ALL_GATES, PAPER_GATES, all_rows

ADDER = problems.adder(2)


def solved(problem, representation=None, seed=0):
    run = cgp.evolve(problem, representation, seed=seed, max_evaluations=20_000_000)
    assert run.solved
    return run


def shrunk(run, **settings):
    small = cgp.shrink(run, **settings)
    assert run.problem.verify(small.program) == (0, True)
    assert small.program.size <= run.program.pruned().size
    return small


def written(problem, genes):
    """A solved run that holds exactly this circuit."""
    nodes = (len(genes) - len(problem.interface.outputs)) // 3
    run = cgp.evolve(problem, start=cgp.CGP(nodes=nodes).genotype(problem, genes))
    assert (run.solved, run.program.size) == (True, nodes)
    return run


@pytest.mark.parametrize(
    ("problem", "fewest"),
    [(problems.adder(1, ALL_GATES), 5), (problems.even_parity(5, ALL_GATES), 4)],
    ids=["full adder", "parity"],
)
def test_it_reaches_the_known_minimum(problem, fewest):
    assert shrunk(solved(problem)).program.size == fewest


@given(
    st.integers(0, 999),
    st.integers(1, 4),
    st.integers(1, 4),
    st.sampled_from([ALL_GATES, PAPER_GATES, ["nand"], ["and", "not"]]),
)
def test_any_circuit_stays_correct_and_never_grows(seed, inputs, outputs, gates):
    wanted, care = np.random.default_rng(seed).random((2, 2**inputs, outputs))
    problem = problems.truth_table(all_rows(inputs), wanted < 0.5, gates, care=care < 0.8)
    shrunk(solved(problem, seed=seed), patience=2000)


def test_a_table_of_many_rows():
    shrunk(solved(problems.adder(5, ALL_GATES)), patience=2000)


def test_bits_that_do_not_count_save_gates():
    # a | b written as (a ^ b) ^ (a & b). Without the last row, one XOR will do.
    problem = problems.truth_table(all_rows(2), [0, 1, 1, 1], ["xor", "and"], care=[1, 1, 1, 0])
    run = written(problem, [0, 0, 1, 1, 0, 1, 0, 2, 3, 4])
    assert shrunk(run, patience=2000).program.size == 1


def test_a_circuit_can_shrink_to_a_wire():
    run = written(problems.truth_table([[0], [1]], [0, 1], ["not"]), [0, 0, 0, 0, 1, 1, 2])
    wire = shrunk(run, patience=2000)
    assert wire.program.size == 0
    assert cgp.shrink(wire) is wire


@pytest.mark.parametrize(
    "representation",
    [cgp.CGP(nodes=60, rows=3), cgp.ECGP(nodes=50, depth=2), cgp.LGP(bits=600), cgp.DCG()],
    ids=lambda representation: type(representation).__name__,
)
@pytest.mark.parametrize("seed", range(3))
def test_it_takes_a_run_of_any_representation(representation, seed):
    shrunk(solved(problems.even_parity(3), representation, seed), patience=2000)


def test_the_record_of_the_search_is_kept_and_the_result_repeats():
    run = solved(ADDER)
    genes, small = run.genotype.genes, shrunk(run, patience=5000)
    assert (small.seed, small.evaluations, small.solved) == (run.seed, run.evaluations, True)
    assert small.seconds >= run.seconds
    assert (run.genotype.genes == genes).all()
    assert cgp.shrink(run, patience=5000).genotype == small.genotype
    assert cgp.evolve(ADDER, start=small).program == small.program


def test_a_time_limit_or_a_stop_keeps_the_smallest_so_far():
    run, stop = solved(ADDER), threading.Event()
    shrunk(run, patience=2**60, max_seconds=0.05)
    stop.set()
    assert shrunk(run, patience=2**60, stop=stop).program.size == run.program.size


def test_other_runs_come_back_as_they_are():
    for run in (
        cgp.evolve(problems.multiplier(4), seed=0, max_generations=1),
        solved(problems.even_parity(3, ["mux", "not"])),
        solved(problems.lawnmower(32)),
    ):
        assert cgp.shrink(run) is run


@pytest.mark.parametrize(("name", "value"), [("patience", 0), ("max_seconds", -1)])
def test_bad_settings_are_refused_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        cgp.shrink(solved(ADDER), **{name: value})
