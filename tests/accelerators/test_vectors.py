"""The steps that work on many genes or circuits at once, against plain Python."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgplib as cgp
from cgplib import problems
from cgplib.accelerators import ALL
from cgplib.accelerators.link_filter import link_filter, links_to_noted, note
from cgplib.engine import State, kernel
from cgplib.engine.searching import BATCH, differ, positions_of
from cgplib.functions import FUNCTIONS
from cgplib.program.code import SCORES
from cgplib.representations.ecgp.genotype import EMPTY, PORT_BITS, link

GATES = [f.name for f in FUNCTIONS.values() if f.kind == "boolean" and f.arity <= 2]
links = st.just(EMPTY) | st.builds(link, st.integers(0, 70), st.sampled_from([0, 1, 2, 254]))


@kernel
def count_positions(state, wanted):
    return len(positions_of(state.numbers, wanted, state.found))


@kernel
def differ_at_first(state, count):
    return differ(state.first, state.second, count)


@kernel
def count_links(state, sources, first_port):
    for source in sources:
        note(state.filter, source)
    return len(links_to_noted(state.filter, state.links, first_port))


def with_spare_room(values, spare):
    return np.array(values + [spare] * BATCH, np.uint32)[: len(values)]


@given(st.lists(st.sampled_from([0, 1, EMPTY]), max_size=3 * BATCH), st.sampled_from([1, EMPTY]))
def test_positions_of_is_flatnonzero(values, wanted):
    state = State(numbers=with_spare_room(values, wanted), found=np.zeros(4 * BATCH, np.uint32))
    count = count_positions(state, wanted)
    assert state.found[:count].tolist() == [k for k, x in enumerate(values) if x == wanted]


@pytest.mark.parametrize("count", [0, 1, 15, 16, 17, 64, 100])
def test_differ_sees_each_place_below_the_count_and_no_other(count):
    for place in range(2 * BATCH):
        first, second = np.zeros((2, 3 * BATCH), np.uint32)
        second[place] = 1
        assert differ_at_first(State(first=first, second=second), count) == (place < count)


@given(st.lists(links, max_size=3 * BATCH), st.sets(st.integers(0, 70)), st.integers(0, 3))
def test_the_link_filter_finds_just_the_links_to_what_was_noted(values, sources, first_port):
    wanted = [k for k, x in enumerate(values) if x >> 8 in sources and x & 255 >= first_port]
    for on in (True, False):
        finder = link_filter(71, len(values), PORT_BITS, on)
        state = State(filter=finder, links=with_spare_room(values, 1))
        count_links(state, np.arange(71), 0)  # earlier notes are forgotten
        count = count_links(state, np.array([*sources], np.int64), first_port)
        assert finder.found[:count].tolist() == wanted


@pytest.mark.parametrize("inputs", [1, 6, 7, 8])
@pytest.mark.parametrize("gates", [GATES, ["nand", "or"], ["xor", "not"]], ids=str)
def test_circuits_side_by_side_get_the_errors_that_the_interpreter_gives(inputs, gates):
    rng, rows = np.random.default_rng(inputs), problems.even_parity(inputs).inputs
    wanted, care = rng.random((2, len(rows), 3)) < 0.6
    care[0] = True
    problem = problems.truth_table(rows, wanted, gates, care=care)
    for nodes, count in ((1, 4), (5, 3), (16, 7), (150, 4)):
        genotypes = [
            cgp.CGP(nodes, mutation=1.0).random(problem, k).mutated(k) for k in range(count)
        ]
        codes = np.array([genotype.with_room(3 * nodes + 32) for genotype in genotypes])
        scores = np.zeros(count, SCORES)
        problem.batch_scorer(nodes, count, ALL)(codes, scores, np.inf)
        assert scores.tolist() == [problem.verify(genotype.program) for genotype in genotypes]


def test_a_table_too_wide_for_16_bit_slots_is_scored_one_by_one():
    rows = np.random.default_rng(0).random((100, 4090)) < 0.5
    problem = problems.truth_table(rows, rows[:, -1:] ^ rows[:, -2:-1], ["and", "xor"])
    assert problem.batch_scorer(5, 4, ALL) and not problem.batch_scorer(6, 4, ALL)
    for nodes in (5, 6):
        run = cgp.evolve(problem, cgp.CGP(nodes), seed=1, max_generations=500)
        assert run.error == problem.verify(run.program)[0]
