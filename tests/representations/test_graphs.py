"""CGP and DCG, whose genes are the graph itself."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgplib as cgp
from cgplib import problems

ADDER = problems.adder(2)  # 5 inputs, 3 outputs
X = np.random.default_rng(0).normal(size=(6, 2))
CURVE = problems.regression(X, X, constants=[0.5])
MUTATIONS = [cgp.PointMutation(1.0), cgp.PerGene(0.7), cgp.OneGene(1.0), cgp.SingleActive()]


def test_the_two_bit_multiplier_of_figure_1():
    nodes = [0, 0, 2], [0, 0, 3], [3, 4, 5], [0, 1, 2], [0, 1, 3], [2, 5, 7], [2, 6, 9], [0, 5, 7]
    problem = problems.multiplier(2)
    genotype = cgp.CGP(nodes=9).genotype(problem, [*np.ravel(nodes), 2, 4, 11, 11, 12, 9, 8])
    assert problem.verify(genotype.program) == (0, True)
    assert set(range(4, 13)) - genotype.program.active() == {6, 10}


@pytest.mark.parametrize("mutation", MUTATIONS, ids=repr)
@pytest.mark.parametrize(
    ("rows", "levels_back"), [(1, None), (1, 1), (1, 2), (3, 1), (2, 2), (6, 9)]
)
def test_a_node_reads_the_inputs_and_just_the_columns_within_reach(rows, levels_back, mutation):
    grid = cgp.CGP(nodes=6, rows=rows, levels_back=levels_back, mutation=mutation)
    met = [grid.random(ADDER, seed) for seed in range(150)]
    for seed in range(150):
        met.append(met[-1].mutated(seed))
    genes = np.array([genotype.genes for genotype in met])
    assert set(genes[:, :18:3].flat) == {0, 1, 2, 3}
    for node in range(6):
        near = {5 + k for k in range(6) if 0 < node // rows - k // rows <= (levels_back or 6)}
        assert set(genes[:, 3 * node + 1 : 3 * node + 3].flat) == set(range(5)) | near
        assert set(grid.alleles(ADDER.interface, 3 * node + 1)) == set(range(5)) | near
    assert (genes[:150, 18:] == [8, 9, 10]).all() and genes.max() == 10


@pytest.mark.parametrize("mutation", MUTATIONS, ids=repr)
def test_outputs_can_be_fixed_on_the_last_nodes(mutation):
    genotype = cgp.CGP(nodes=4, mutation=mutation, outputs="last").random(ADDER, 0)
    for seed in range(50):
        genotype = genotype.mutated(seed)
        assert genotype.genes[-3:].tolist() == [6, 7, 8]


@pytest.mark.parametrize(
    "graph", [cgp.CGP(4, outputs="random"), cgp.ECGP(4, reading="random_outputs")], ids=repr
)
def test_outputs_can_start_anywhere(graph):
    outputs = np.array([graph.random(ADDER, seed).genes for seed in range(150)])
    outputs = outputs[:, -3:] if isinstance(graph, cgp.CGP) else outputs[:, -6::2]
    assert all(set(column) == set(range(9)) for column in outputs.T)


@pytest.mark.parametrize("mutation", [*MUTATIONS, cgp.Reorder(), 0.1], ids=repr)
def test_outputs_that_start_anywhere_mutate_like_the_usual_ones(mutation):
    first = cgp.CGP(nodes=9, mutation=mutation, outputs="random").random(ADDER, 0)
    usual = cgp.CGP(nodes=9, mutation=mutation).genotype(ADDER, first.genes)
    for seed in range(30):
        assert first.mutated(seed).genes.tolist() == usual.mutated(seed).genes.tolist()


@pytest.mark.parametrize("kind", [cgp.CGP, cgp.ECGP])
def test_there_may_be_more_outputs_than_nodes(kind):
    problem = problems.truth_table([0, 1], np.eye(2, 7))
    run = cgp.evolve(problem, kind(nodes=2), seed=0, max_generations=50)
    assert problem.verify(run.program)[0] == run.error


@given(st.integers(2, 16), st.integers(1, 6), st.integers(0, 1), st.integers(0, 2**32))
def test_dcg_equals_a_plain_interpreter(nodes, passes, initial, seed):
    dcg = cgp.DCG(nodes=nodes, passes=passes, outputs="evolved", mutation=0.3, initial=initial)
    genotype = dcg.random(CURVE, seed).mutated(seed)
    genes, expected = genotype.genes.tolist(), []
    for row in X.tolist():
        values = [*row, 0.5] + [float(initial)] * nodes
        for node in list(range(nodes)) * passes:
            function, a, b = genes[3 * node], *(values[k] for k in genes[3 * node + 1 :][:2])
            value = [a + b, a - b, a * b, a / b if b else 1.0][function]
            values[3 + node] = value if np.isfinite(value) else 1.0
        expected.append([values[k] for k in genes[-2:]])
    assert genotype.program(X).tolist() == expected
    searched = cgp.Evolution(CURVE, start=genotype).error
    assert searched == pytest.approx(abs(expected - X).sum(), rel=1e-12)


@pytest.mark.parametrize(("initial", "expected", "word"), [(0, 0, "zeros"), (1, 8, "ones")])
def test_a_node_starts_at_the_initial_value(initial, expected, word):
    problem = problems.regression([[2]], [0])
    program = cgp.DCG(1, 3, initial=initial).genotype(problem, [2, 1, 0, 1]).program  # n1 = n1 * x0
    assert problem.verify(program)[0] == problem.error(program) == expected
    assert f"from {word}" in str(program) and pickle.loads(pickle.dumps(program)) == program
    assert program != replace(program, initial=1 - initial)


def test_dcg_allows_every_connection():
    links = np.array([cgp.DCG(nodes=3).random(ADDER, seed).genes[1] for seed in range(200)])
    assert set(links) == set(range(8))


def test_a_genotype_never_changes():
    genotype = cgp.CGP(nodes=5).random(ADDER, 0)
    before = genotype.genes.tolist()
    genotype.genes[:] = 0
    edited = genotype.with_gene(-1, 0)
    cgp.evolve(ADDER, start=genotype, seed=0, max_generations=20)
    assert genotype.genes.tolist() == before and edited.genes.tolist() == [*before[:-1], 0]
    assert genotype.mutated(1) == genotype.mutated(1)


@pytest.mark.parametrize("kind", [cgp.CGP, cgp.DCG, cgp.ECGP])
def test_narrow_numpy_integers_are_as_good_as_any(kind):
    runs = [
        cgp.evolve(problems.adder(n(4)), kind(n(100)), seed=n(1), max_generations=n(100))
        for n in (int, np.int8)
    ]
    assert runs[0].genotype == runs[1].genotype


SMALL = cgp.CGP(nodes=3, levels_back=1, outputs="last")
GOOD = [0, 0, 1, 1, 5, 2, 2, 6, 0, 5, 6, 7]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: cgp.CGP(nodes=0), "nodes must be a whole number"),
        (lambda: cgp.CGP(nodes=2.5), "nodes must be a whole number"),
        (lambda: cgp.CGP(nodes=10**9), "to 1,000,000"),
        (lambda: cgp.CGP(nodes=10, rows=3), "do not fill 3 rows"),
        (lambda: cgp.CGP(levels_back=0), "levels_back"),
        (lambda: cgp.CGP(mutation=1.5), "mutation rate"),
        (lambda: cgp.CGP(outputs="lats"), "did you mean 'last'"),
        (lambda: cgp.DCG(passes=0), "passes"),
        (lambda: cgp.DCG(initial=0.5), "initial must be a whole number"),
        (lambda: cgp.DCG(initial=1).random(ADDER), "initial=1 needs real functions"),
        (lambda: cgp.DCG(nodes=2).random(ADDER), "at least 3 nodes"),
        (lambda: cgp.evolve(problems.hiff(8), cgp.DCG()), "a cycle would never end"),
        (lambda: SMALL.genotype(ADDER, GOOD[1:]), "needs 12 genes"),
        (lambda: SMALL.genotype(ADDER, [-1, *GOOD[1:]]), "negative"),
        (lambda: SMALL.genotype(ADDER, GOOD).with_gene(0, 4), "gene 0 is 4"),
        (lambda: SMALL.genotype(ADDER, GOOD).with_gene(0, 1.5), "whole number"),
        (lambda: SMALL.genotype(ADDER, GOOD).with_gene(4, 6), "gene 4 is 6"),
        (lambda: SMALL.genotype(ADDER, GOOD).with_gene(7, 5), "gene 7 is 5"),
        (lambda: SMALL.genotype(ADDER, GOOD).with_gene(11, 5), "gene 11 is 5"),
    ],
)
def test_mistakes_are_named_in_one_line(mistake, message):
    with pytest.raises(ValueError, match=message) as error:
        mistake()
    assert "\n" not in str(error.value)
