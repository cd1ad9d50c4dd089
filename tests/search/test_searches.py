"""Selection, watched through an error function that notes every program that it is shown."""

import numpy as np
import pytest

import cgplib as cgp
from cgplib import problems

GRAPH = cgp.CGP(nodes=30, mutation=0.3, outputs="last")


def watched(error, search, seed=0):
    shown = []

    def note(program):
        shown.append(program)
        return error(program)

    problem = problems.simulation(note, 3)
    shown.clear()
    return cgp.Evolution(problem, GRAPH, search=search, seed=seed, shortcuts=False), shown


def coarse(program):
    """Few levels, so ties are common."""
    return program.size % 4


@pytest.mark.parametrize("offspring", [1, 4, 9])
def test_the_best_wins_and_a_tie_goes_to_an_offspring(offspring):
    evolution, shown = watched(coarse, cgp.OnePlusLambda(offspring))
    assert len(shown) == 1 + offspring and evolution.error == min(map(coarse, shown))
    ties = 0
    for _ in range(60):
        parent = evolution.result()
        shown.clear()
        evolution.advance()
        winner, best = evolution.result(), min(map(coarse, shown))
        assert len(shown) == offspring == winner.evaluations - parent.evaluations
        if best > parent.error:
            assert winner.genotype == parent.genotype
        else:
            assert winner.error == best and winner.genotype != parent.genotype
            assert winner.program.pruned() in [program.pruned() for program in shown]
            ties += best == parent.error
    assert ties


def test_without_drift_a_tie_goes_to_the_parent():
    evolution, _ = watched(lambda program: 1.0, cgp.OnePlusLambda(4, drift=False))
    parent = evolution.result().genotype
    evolution.advance(20)
    assert evolution.result().genotype == parent


def test_every_offspring_comes_from_the_parent_and_not_from_a_sibling():
    level = problems.simulation(lambda program: 1.0, 2)
    evolution = cgp.Evolution(
        level, cgp.CGP(mutation=cgp.OneGene(1.0)), search=cgp.OnePlusLambda(8), seed=0
    )
    for _ in range(10):
        before = evolution.result().genotype.genes
        evolution.advance()
        assert (evolution.result().genotype.genes != before).sum() == 1


@pytest.mark.parametrize(("population", "size"), [(25, 4), (4, 4), (5, 5), (2, 2)])
def test_in_a_tournament_the_better_half_replaces_the_worse(population, size):
    problem = problems.mexican_hat()
    representation = cgp.CGP(nodes=40, mutation=cgp.OneGene(1.0))
    search = cgp.Tournament(population, size)
    evolution = cgp.Evolution(problem, representation, search=search, seed=0)
    replaced, lowest = set(), np.inf
    for _ in range(40):
        old = evolution.result().population
        errors = np.array([problem.error(genotype.program) for genotype in old])
        lowest = min(lowest, errors.min())
        assert evolution.error == lowest
        evolution.advance()
        new = evolution.result().population
        losers = [k for k in range(population) if old[k] != new[k]]
        assert len(losers) <= size // 2
        for k in losers:
            assert (errors <= errors[k]).sum() > size - size // 2
            parents = [(each.genes != new[k].genes).sum() == 1 for each in old]
            assert errors[parents].min() <= errors[losers].min()
        replaced.update(losers)
    assert len(replaced) >= population // 2
    assert evolution.evaluations == population + 40 * (size // 2)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: cgp.OnePlusLambda(0), "offspring"),
        (lambda: cgp.Tournament(population=1), "population"),
        (lambda: cgp.Tournament(population=3, size=4), "size"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
