"""The Mexican hat on which a DCG's nodes keep their values from row to row."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cgplib as cgp
from cgplib import problems
from cgplib.display import view

HAT = problems.mexican_hat_with_kept_values(constants=[2])
BUDGET = {"search": cgp.Tournament(), "seed": 1, "max_generations": 30}


@pytest.mark.parametrize(("initial", "outputs"), [(0, [2, 22, 222]), (1, [3, 23, 223])])
def test_each_row_starts_from_what_the_row_before_left(initial, outputs):
    X, y = np.array([[1.0, 0], [10, 0], [100, 0]]), np.array(outputs, float)[:, None]
    problem = replace(HAT, X=X, y=y)
    genotype = cgp.DCG(1, 2, initial=initial).genotype(problem, [0, 3, 0, 3])  # n3 = n3 + x
    assert problem.interpret(genotype.program, X).tolist() == y.tolist()
    assert cgp.Evolution(problem, start=genotype).solved
    assert (genotype.program(X) - initial).tolist() == [[2], [20], [200]]  # afresh on each row


@settings(max_examples=60)
@given(st.integers(1, 16), st.integers(1, 5), st.integers(0, 1), st.integers(0, 2**32), st.data())
def test_the_kernel_gives_the_interpreters_error(nodes, passes, initial, seed, data):
    problem = problems.mexican_hat_with_kept_values(
        constants=data.draw(st.sampled_from([(), (2, 3)])),
        fallback=data.draw(st.sampled_from([1, 1e6])),
        loss=data.draw(st.sampled_from(["absolute", "squared"])),
    )
    problem = replace(problem, X=problem.X[::19], y=problem.y[::19])
    dcg = cgp.DCG(nodes, passes, mutation=0.5, outputs="evolved", initial=initial)
    genotype = dcg.random(problem, seed).mutated(seed)
    searched = cgp.Evolution(problem, start=genotype).error
    assert searched == problem.error(genotype.program) == problem.verify(genotype.program)[0]


@pytest.mark.parametrize("representation", [cgp.CGP(16), cgp.LGP(initial=1)], ids=repr)
def test_without_cycles_it_is_the_plain_hat(representation):
    plain = problems.mexican_hat(constants=[2])
    ours, theirs = (cgp.evolve(problem, representation, **BUDGET) for problem in (HAT, plain))
    assert (ours.genotype, ours.error) == (theirs.genotype, theirs.error)
    assert HAT.verify(ours.program)[0] == HAT.error(ours.program) == ours.error


def test_a_run_on_drawn_points_is_verified_and_pickled():
    problem = problems.mexican_hat_with_kept_values(random_points=True)
    run = cgp.evolve(problem, cgp.DCG(), **BUDGET)
    assert type(run.problem) is type(problem)
    assert run.problem.verify(run.program) == (run.error, False)
    again = cgp.evolve(pickle.loads(pickle.dumps(run.problem)), cgp.DCG(), **BUDGET)
    assert (again.genotype, again.error) == (run.genotype, run.error)


def test_what_it_cannot_do_is_refused():
    with pytest.raises(ValueError, match="values kept needs one output and the functions"):
        problems.mexican_hat_with_kept_values(functions="add sin")
    with pytest.raises(ValueError, match="values kept has no surface"):
        view(HAT, cgp.DCG().random(HAT, 0).program)
