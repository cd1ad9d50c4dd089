import numba
import numpy as np
import pytest

import cgplib as cgp
from cgplib import problems

x = np.linspace(-2, 2, 600)
y = x * x + x


def worst_miss(outputs):
    return np.abs(outputs[:, 0] - y).max() + np.abs(outputs[:, 1] - x).max()


def test_a_plain_and_a_jitted_fitness_give_the_same_runs_on_two_workers():
    plain, jitted = (
        problems.fitness(function, x, outputs=2, goal=1e-9)
        for function in (worst_miss, numba.njit(worst_miss))
    )
    a, b = (
        cgp.repeat(problem, cgp.CGP(nodes=8), runs=3, seed=1, jobs=2, max_evaluations=300)
        for problem in (plain, jitted)
    )
    assert a.program.tolist() == b.program.tolist()
    assert a.error.tolist() == b.error.tolist() == [worst_miss(p(x)) for p in a.program]
    run = cgp.evolve(jitted, cgp.CGP(nodes=20), seed=0, max_evaluations=10**6)
    assert run.solved and jitted.verify(run.program) == (run.error, True)


@pytest.mark.parametrize("kind", [cgp.CGP, cgp.ECGP, cgp.DCG, cgp.LGP])
def test_a_simulation_gets_programs_that_it_can_call(kind):
    table = problems.adder(1)

    def wrong_bits(program):
        return (program(table.inputs) != table.outputs).sum()

    own = problems.simulation(wrong_bits, 3, 2, table.interface.functions, kind="boolean", goal=0)
    a, b = (
        cgp.evolve(problem, kind(), search=cgp.OnePlusLambda(4), seed=0, max_generations=30)
        for problem in (own, table)
    )
    assert (a.genotype.genes == b.genotype.genes).all() and a.error == b.error


def test_errors_may_be_negative():
    problem = problems.simulation(lambda program: -program.size, "x", "speed", goal=-5)
    run = cgp.evolve(problem, cgp.CGP(nodes=20), seed=0)
    assert run.solved and run.program.size == -run.error >= 5
    assert problem.interface.outputs == ("speed",)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: problems.fitness(lambda outputs: outputs, x), "one number, not ndarray"),
        (lambda: problems.fitness(numba.njit(lambda outputs: outputs.mena()), x), "suit numba"),
        (lambda: problems.fitness(np.sum, []), "empty"),
        (lambda: problems.fitness(np.sum, x, outputs=[]), "inputs or outputs"),
        (lambda: problems.simulation(lambda program: None, 1), "one number, not NoneType"),
        (lambda: problems.simulation(len, 0), "inputs or outputs"),
        (lambda: problems.simulation(len, 1, 1, "or", kind="boolean", constants=[1]), "constants"),
    ],
)
def test_mistakes_are_named_when_the_problem_is_made(mistake, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake()
