import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgplib as cgp
from cgplib import problems
from cgplib.engine.compiling import address_of
from cgplib.engine.vectors import BROOD, LINE, SCAN, count_above, within
from cgplib.functions import FUNCTIONS

GATES = [f.name for f in FUNCTIONS.values() if f.kind == "boolean" and f.arity <= 2]
genes = st.integers(0, 2**32 - 1) | st.integers(0, 20)


@numba.njit
def call_within(*arguments):
    return within(*arguments)


@numba.njit
def call_count_above(*arguments):
    return count_above(*arguments)


@given(st.lists(genes, min_size=SCAN + 3, max_size=SCAN + 3), genes, genes)
def test_within_has_a_bit_for_each_gene_in_the_range(values, a, b):
    low, high = sorted((a, b))
    expected = sum((low <= value < high) << k for k, value in enumerate(values[3:]))
    assert call_within(np.array(values, np.uint32), 3, low, high) == expected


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
