"""Counts are held to about five standard errors, so no seed is a lucky one."""

from collections import Counter
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgplib as cgp
from cgplib import problems

ADDER = problems.adder(2)  # 5 inputs, 3 outputs
seeds = st.integers(0, 2**32)


def changes(representation, children=1000):
    """For each of many offspring of one parent, which genes differ."""
    parent = representation.random(ADDER, 0)
    return np.array([parent.mutated(seed).genes != parent.genes for seed in range(children)])


@pytest.mark.parametrize(
    ("nodes", "rate", "count"), [(50, 0.03, 4), (100, 0.03, 9), (100, 0, 1), (1000, 0.009, 27)]
)
def test_point_mutation_rounds_down_to_at_least_one_gene(nodes, rate, count):
    assert changes(cgp.CGP(nodes=nodes, mutation=rate), 400).sum(axis=1).max() == count


@pytest.mark.parametrize("kind", [cgp.CGP, cgp.DCG, cgp.LGP])
def test_one_gene_changes_exactly_one_with_its_probability(kind):
    counts = changes(kind(mutation=cgp.OneGene(0.9))).sum(axis=1)
    assert set(counts) == {0, 1} and counts.mean() == pytest.approx(0.9, abs=0.05)


def test_per_gene_changes_each_gene_independently():
    changed = changes(cgp.CGP(nodes=20, mutation=cgp.PerGene(0.2)))
    assert changed.mean(axis=0) == pytest.approx(0.2, abs=0.065)
    assert changed.mean() == pytest.approx(0.2, abs=0.008)
    assert changed.sum(axis=1).var() == pytest.approx(63 * 0.2 * 0.8, rel=0.25)
    assert not changes(cgp.CGP(mutation=cgp.PerGene(0)), 20).any()
    assert changes(cgp.CGP(mutation=cgp.PerGene(1)), 20).all()


def test_single_active_changes_exactly_one_active_gene():
    representation = cgp.CGP(nodes=40, mutation=cgp.SingleActive())
    active = representation.random(ADDER, 0).program.active()
    is_active = np.array([gene >= 120 or 5 + gene // 3 in active for gene in range(123)])
    changed = changes(representation)
    assert (changed[:, is_active].sum(axis=1) == 1).all()
    assert changed[:, is_active].any(axis=0).all() and changed[:, ~is_active].any()


@given(st.integers(1, 60), seeds, st.sampled_from(["and nor", "mux not xor"]))
def test_reorder_keeps_the_function_and_every_node(nodes, seed, gates):
    problem = problems.adder(2, gates)
    representation = cgp.CGP(nodes=nodes, mutation=cgp.Reorder(then=cgp.PerGene(0)))
    parent = representation.random(problem, seed)
    child = parent.mutated(seed)

    def expressions(program):
        known = list(range(5))
        for function, *operands in program.instructions.tolist():
            known.append(hash((function, *(known[k] for k in operands))))
        return Counter(known), [known[slot] for slot in program.outputs]

    assert representation.genotype(problem, child.genes) == child
    assert expressions(child.program) == expressions(parent.program)


def test_reorder_reaches_every_order_that_keeps_operands_first():
    representation = cgp.CGP(nodes=3, mutation=cgp.Reorder(then=cgp.PerGene(0)))
    parent = representation.genotype(ADDER, [0, 0, 1, 1, 5, 2, 2, 3, 4, 5, 6, 7])
    orders = {tuple(parent.mutated(seed).genes[:9:3]) for seed in range(100)}
    assert orders == {(0, 1, 2), (0, 2, 1), (2, 0, 1)}


@pytest.mark.parametrize(
    ("representation", "message"),
    [
        (cgp.DCG(mutation=cgp.SingleActive()), "SingleActive needs CGP"),
        (cgp.LGP(mutation=cgp.Reorder()), "Reorder needs CGP"),
        (cgp.CGP(levels_back=5, mutation=cgp.Reorder()), "no levels_back"),
    ],
)
def test_an_operator_without_meaning_is_refused(representation, message):
    with pytest.raises(ValueError, match=message):
        cgp.evolve(ADDER, representation)


def two_genes(genes, tools):
    tools.change(genes, tools.below(len(genes)))
    if tools.uniform() < 0.5:
        tools.redraw(genes, -1)


@pytest.mark.parametrize("kind", [cgp.CGP, cgp.DCG, cgp.LGP])
def test_your_own_operator_gives_the_same_runs_on_two_workers(kind):
    representation = kind(mutation=two_genes)
    assert set(changes(representation, 100).sum(axis=1)) - {0} == {1, 2}
    one, two = (
        cgp.repeat(ADDER, representation, runs=4, seed=1, jobs=jobs, max_generations=200)
        for jobs in (1, 2)
    )
    assert one.program.tolist() == two.program.tolist()
    assert [ADDER.verify(program)[0] for program in two.program] == two.error.tolist()


def test_an_operator_that_breaks_a_rule_is_stopped():
    def careless(genes, tools):
        genes[7] = 5  # the third node reads the first

    assert cgp.CGP(nodes=3, mutation=careless).random(ADDER, 0).mutated(0).genes[7] == 5
    with pytest.raises(ValueError, match="outside its range"):
        cgp.evolve(ADDER, cgp.CGP(nodes=3, levels_back=1, mutation=careless))
    with pytest.raises(IndexError):
        cgp.evolve(problems.even_parity(2), cgp.CGP(nodes=1, mutation=careless), seed=0)
    with pytest.raises(ValueError, match=r"must take \(genes, tools\)"):
        cgp.Operator(lambda genes: None)


def splitmix(state):
    while True:
        x = state = (state + 0x9E3779B97F4A7C15) % 2**64
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
        yield state, divmod(x ^ x >> 31, 2**32)


@pytest.mark.parametrize(("nodes", "rate", "count"), [(5, 0.0, 1), (100, 0.03, 9), (250, 1.0, 750)])
def test_point_mutation_draws_ahead_just_what_it_would_draw_in_turn(nodes, rate, count):
    graph, rng = cgp.CGP(nodes, levels_back=3, mutation=rate), np.array([7], np.uint64)
    mutate, stream = graph.kernels(ADDER.interface, rng, frozenset()).mutate, splitmix(7)
    child = graph.random(ADDER, 0).packed.copy()
    expected = child[1:].tolist()
    alleles = [graph.alleles(ADDER, gene) for gene in range(len(expected))]
    for offspring in range(2000 // count + 1):
        for _ in range(offspring % 3):  # as when a tournament draws in between
            rng[0], _ = next(stream)
        mutate(child)
        for _, (where, what) in islice(stream, count):
            gene = where * len(expected) >> 32
            expected[gene] = alleles[gene][what * len(alleles[gene]) >> 32]
        assert child[1:].tolist() == expected
