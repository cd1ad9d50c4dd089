import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgplib as cgp
from cgplib import problems
from cgplib.engine.broods import BROOD
from cgplib.engine.compiling import address_of
from cgplib.engine.vectors import LINE, count_above, find_between
from cgplib.functions import FUNCTIONS

GATES = [f.name for f in FUNCTIONS.values() if f.kind == "boolean" and f.arity <= 2]
genes = st.integers(0, 2**32 - 1) | st.integers(0, 20)


@numba.njit
def call_find_between(*arguments):
    return find_between(*arguments)


@numba.njit
def call_count_above(*arguments):
    return count_above(*arguments)


@given(st.lists(genes, max_size=3 * LINE), st.integers(0, 5), genes, genes)
def test_find_between_lists_the_genes_in_a_range(values, start, a, b):
    low, high = sorted((a, b))
    padded, found = np.array(values + [low] * 2 * LINE, np.uint32), np.zeros(4 * LINE, np.uint32)
    count = call_find_between(padded, start, len(values), low, high, found)
    assert found[:count].tolist() == [
        k for k in range(start, len(values)) if low <= values[k] < high
    ]


@given(st.lists(genes, min_size=2 * LINE, max_size=2 * LINE), genes, st.integers(LINE, 3 * LINE))
def test_count_above_ranks_one_key_against_a_line(values, key, stop):
    keys, counts = np.array(values, np.uint32), np.ones(2 * LINE, np.uint32)
    assert call_count_above(keys, counts, LINE, key, stop) == (keys[LINE:stop] < key).sum()
    assert counts.tolist() == [1] * LINE + (1 + (keys[LINE:] > key)).tolist()


@pytest.mark.parametrize("inputs", [1, 6, 7, 8])
@pytest.mark.parametrize("gates", [GATES, ["nand"], ["xor", "not"]], ids=len)
def test_a_brood_gets_the_errors_that_the_interpreter_gives(inputs, gates):
    rng, rows = np.random.default_rng(inputs), problems.even_parity(inputs).inputs
    wanted, care = rng.random((2, len(rows), 3)) < 0.6
    care[0] = True
    problem = problems.truth_table(rows, wanted, gates, care=care)
    for nodes in (1, 5, 16, 150):
        brood = [cgp.CGP(nodes, mutation=1.0).random(problem, k).mutated(k) for k in range(BROOD)]
        codes = np.array([genotype.with_room(3 * nodes + 2 * LINE) for genotype in brood])
        errors = np.zeros(BROOD, np.int64)
        problem.brood_scorer(nodes)(codes, errors)
        assert errors.tolist() == [problem.verify(genotype.program)[0] for genotype in brood]


def test_a_table_too_wide_for_16_bit_slots_is_scored_one_by_one():
    rows = np.random.default_rng(0).random((100, 4090)) < 0.5
    problem = problems.truth_table(rows, rows[:, -1:] ^ rows[:, -2:-1], ["and", "xor"])
    assert problem.brood_scorer(5) and not problem.brood_scorer(6)
    for nodes in (5, 6):
        run = cgp.evolve(problem, cgp.CGP(nodes), seed=1, max_generations=500)
        assert run.error == problem.verify(run.program)[0]


def test_the_address_of_an_array_is_numpys():
    table = np.zeros((4, 5))
    for array in (table, table[2:], table[:0], np.frombuffer(b"12345678")):
        assert address_of(array) == array.ctypes.data
