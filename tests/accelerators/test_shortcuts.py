"""However a score is reached, the search must take the steps that the plain definition takes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgplib as cgp
from cgplib import problems
from cgplib.accelerators import ALL
from cgplib.representations.ecgp import OPERATORS, READINGS

rng = np.random.default_rng(0)
X = rng.normal(size=(700, 3))
SPARSE = problems.multiplier(4)
CASES = {
    "one word": problems.multiplier(3),
    "two words": problems.adder(3),
    "four words": problems.even_parity(8),
    "one block of words": problems.adder(4),
    "several blocks of words": problems.comparator(8),
    "one and three operands": problems.multiplier(3, ["mux", "not", "xor"]),
    "don't cares": problems.truth_table(
        SPARSE.inputs[:150], SPARSE.outputs[:150], ["not", "nand"], care=rng.random((150, 8)) < 0.7
    ),
    "few points": problems.polynomial(6),
    "several blocks of points": problems.regression(
        X, np.sin(X[:, :2]) * X[:, 1:], "add mul div exp log", constants=[0.5], loss="squared"
    ),
    "two classes": problems.heart(1),
    "three classes": problems.classification(X, X.argmax(axis=1) * (X[:, 0] < 1)),
    "lawn": problems.lawnmower(2048),
    "lawn that frog does not mow": problems.lawnmower(512, frog_mows=False),
    "tape": problems.hiff(256),
}
REPRESENTATIONS = {
    "short CGP": cgp.CGP(nodes=20),
    "long CGP": cgp.CGP(nodes=600, mutation=0.01),
    "grid": cgp.CGP(nodes=300, rows=10, levels_back=2, mutation=cgp.PerGene(0.005)),
    "reordered": cgp.CGP(nodes=300, mutation=cgp.Reorder()),
    "short ECGP": cgp.ECGP(nodes=30),
    "long ECGP": cgp.ECGP(nodes=400, max_module_size=12, compress=0.6),
    "nested ECGP": cgp.ECGP(nodes=60, depth=3, compress=0.6, module_mutation=0.2),
    "whole modules": cgp.ECGP(nodes=30, compress=0.6, reading="whole_module"),
    "shared list": cgp.ECGP(nodes=30, compress=0.6, module_mutation=0.3, reading="shared_list"),
    "short LGP": cgp.LGP(registers=8),
    "long LGP": cgp.LGP(bits=5000, registers=16),
    "short DCG": cgp.DCG(),
    "long DCG": cgp.DCG(nodes=70, outputs="evolved"),
}
SEARCHES = [cgp.OnePlusLambda(4), cgp.OnePlusLambda(2, drift=False), cgp.Tournament(8, 4)]


@pytest.fixture(
    params=[
        (case, name)
        for case, problem in CASES.items()
        for name in REPRESENTATIONS
        if not ("DCG" in name and problem.interface.kind == "action")
    ],
    ids=", ".join,
)
def pair(request):
    return CASES[request.param[0]], REPRESENTATIONS[request.param[1]]


def record(run):
    return run.genotype, run.population, run.error, run.evaluations, run.history.tolist()


def test_shortcuts_leave_the_trajectory_unchanged(pair):
    for search in SEARCHES:
        quick, plain = (
            cgp.Evolution(*pair, search=search, seed=1, shortcuts=shortcuts)
            for shortcuts in (True, False)
        )
        for generations in (1, 20, 150):
            quick.advance(generations)
            plain.advance(generations)
            assert record(quick.result()) == record(plain.result())


@pytest.mark.parametrize(
    "problem",
    [CASES["few points"], problems.mexican_hat(), problems.mexican_hat_with_kept_values()],
    ids=lambda problem: problem.name,
)
@pytest.mark.parametrize(
    "representation", [cgp.DCG(initial=1), cgp.LGP(initial=1, even_functions=True)], ids=repr
)
def test_shortcuts_hold_under_other_readings_of_wilson_and_banzhaf(problem, representation):
    test_shortcuts_leave_the_trajectory_unchanged((problem, representation))


@pytest.mark.parametrize("case", ["one word", "four words", "one block of words", "few points"])
@pytest.mark.parametrize("name", ["short CGP", "long CGP", "short ECGP", "nested ECGP"])
def test_shortcuts_hold_through_long_plateaus(case, name):
    quick, plain = (
        cgp.Evolution(CASES[case], REPRESENTATIONS[name], seed=2, shortcuts=shortcuts)
        for shortcuts in (True, False)
    )
    quick.advance(5000)
    plain.advance(5000)
    assert record(quick.result()) == record(plain.result())


@pytest.mark.parametrize("case", ["one word", "two words"])
@pytest.mark.parametrize("drift", [True, False])
@pytest.mark.parametrize("offspring", [3, 5, 6, 8, 13])
def test_four_at_once_leaves_the_trajectory_unchanged_for_any_lambda(case, offspring, drift):
    search = cgp.OnePlusLambda(offspring, drift)
    for problem in (CASES[case], problems.even_parity(2)):  # the second is solved at once
        quick, plain = (
            cgp.Evolution(problem, cgp.CGP(40), search=search, seed=2, shortcuts=shortcuts)
            for shortcuts in (True, False)
        )
        quick.advance(500)
        plain.advance(500)
        assert record(quick.result()) == record(plain.result())


@pytest.mark.parametrize("problem", [problems.even_parity(5), CASES["four words"], SPARSE])
@pytest.mark.parametrize("nodes", [1, 6, 64, 65, 150])
@pytest.mark.parametrize("levels_back", [None, 3])
def test_four_at_once_skips_no_node_that_is_needed(problem, nodes, levels_back):
    """Many mutations send the four apart, and links may reach beyond the 64 slots followed."""
    representation = cgp.CGP(nodes, levels_back=levels_back, mutation=0.2)
    quick, plain = (
        cgp.Evolution(problem, representation, seed=5, shortcuts=shortcuts)
        for shortcuts in (True, False)
    )
    for _ in range(300):
        quick.advance(1)
        plain.advance(1)
        assert quick._state.offspring_scores.tolist() == plain._state.offspring_scores.tolist()


def test_the_search_is_the_papers_five_steps(pair):
    """A replay in Python from the same random numbers, decoding and scoring each child afresh."""
    evolution = cgp.Evolution(*pair, search=cgp.OnePlusLambda(4), seed=3)
    evolution.advance(40)
    run = evolution.result()
    problem, parent, error = run.problem, run.genotype, run.error
    rng = np.array([run.random_state], np.uint64)
    kernels = run.representation.kernels(problem.interface, rng, frozenset())
    children = np.array([parent.with_room(kernels.length)] * 4)
    for _ in range(0 if run.solved else 5):
        children[:] = parent.with_room(kernels.length)
        for genes in children:
            kernels.mutate(genes)
            child = cgp.Genotype.from_kernel(run.representation, problem.interface, genes)
            if (score := problem.error(child.program)) <= error:
                parent, error = child, score
        evolution.advance(1)
        if evolution.solved:
            break
        assert (evolution.result().genotype, evolution.error) == (parent, error)


@pytest.mark.parametrize("case", CASES)
def test_the_reported_error_is_the_interpreters(case):
    for representation in REPRESENTATIONS.values():
        if not (isinstance(representation, cgp.DCG) and CASES[case].interface.kind == "action"):
            run = cgp.evolve(CASES[case], representation, seed=4, max_generations=100)
            assert (run.error, run.solved) == run.problem.verify(run.program)


@st.composite
def any_ecgp(draw):
    size, odds = draw(st.integers(2, 9)), st.sampled_from([0.0, 0.05, 0.6])
    return cgp.ECGP(
        nodes=draw(st.sampled_from([40, 1, 2, 7, 200])),
        max_module_size=size,
        mutation=draw(st.sampled_from([0.03, 0.3])),
        depth=draw(st.sampled_from([1, 1, 2, 4])),
        reading=draw(st.sampled_from([None, *READINGS])),
        **{operator: draw(odds) for operator in OPERATORS[2:]},
        compress=draw(st.sampled_from([0.1, 1.0])),
    )


@given(
    st.sampled_from(list(CASES.values())),
    any_ecgp()
    | st.builds(cgp.CGP, st.integers(1, 400), outputs=st.sampled_from(["evolved", "random"])),
    st.sampled_from(SEARCHES),
    st.sets(st.sampled_from(sorted(ALL)), min_size=1),
    st.integers(0, 2**32),
)
def test_any_choice_of_shortcuts_gives_the_plain_run(problem, representation, search, some, seed):
    quick, plain = (
        cgp.Evolution(problem, representation, search=search, seed=seed, shortcuts=shortcuts)
        for shortcuts in (some, False)
    )
    quick.advance(200)
    plain.advance(200)
    assert record(quick.result()) == record(plain.result())


def test_a_misspelt_shortcut_is_named():
    with pytest.raises(ValueError, match="did you mean 'hints'"):
        cgp.Evolution(CASES["one word"], shortcuts=["hint"])
