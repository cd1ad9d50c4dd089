"""Lexicase selection (Spector 2012), with an ε for real errors (La Cava and others, 2019)."""

import numpy as np

from cgplib.engine import State, helper, inline, kernel, record
from cgplib.engine.calls import call_python
from cgplib.engine.random import below
from cgplib.engine.sorting import argsort
from cgplib.problems import Problem
from cgplib.representations import Representation

MAX_ERRORS = 100_000_000  # of every parent on every case: 800 MB
SLICE = 1_000_000  # errors that are handled between looks at the clock


def lexicase_state(
    parents: State, epsilon: float | None, problem: Problem, representation: Representation
) -> State:
    score = problem.case_scorer(representation.capacity(problem.interface))
    count, cases = len(parents.ranking), len(score.state.errors)
    if count * cases > MAX_ERRORS:
        raise ValueError(
            f"lexicase on {count:,} parents and {cases:,} cases would not fit in memory"
        )
    if epsilon is not None and not score.state.real:
        raise ValueError(f"epsilon is for real errors; in {problem.name} a case is right or wrong")
    pool, order, spare = np.zeros((3, count), np.uint32)
    return State(
        parents=parents,
        score=representation.scorer(problem.interface, score, frozenset()),
        scored=score.state.errors,
        errors=np.zeros((cases, count)),
        known=np.zeros(count, np.int64),  # the tenant of each place whose errors these are
        updated=record(generation=-1),
        work=record(errors=0),
        adaptive=epsilon is None and score.state.real,
        epsilons=np.full(cases, float(epsilon or 0)),
        measured=np.full(cases, -1),  # the generation in which each epsilon was
        shuffled=np.arange(cases, dtype=np.uint32),
        pool=pool,
        deviations=np.zeros(count),
        order=order,
        spare=spare,
    )


@kernel
def lexicase(selection: State) -> int:
    """Take the cases in a random order. Each keeps those within ε of the best that are left."""
    parents, pool, cases = selection.parents, selection.pool, selection.shuffled
    look_at_clock(selection)
    score_newcomers(selection)
    for rank, place in enumerate(parents.ranking):
        pool[rank] = place
    taken = 0
    while len(pool) > 1 and taken < len(cases):
        drawn = taken + below(parents.rng, len(cases) - taken)
        case, cases[drawn] = cases[drawn], cases[taken]
        cases[taken], taken = case, taken + 1
        errors, best, kept = selection.errors[case], np.inf, 0
        for place in pool:
            best = min(best, errors[place])
        enough = best + epsilon(selection, case)
        for place in pool:
            pool[kept], kept = place, kept + (errors[place] <= enough)
        selection.work.errors += len(pool)
        pool = pool[:kept]
    for k in range(taken):  # back in order, as a resumed run finds them
        if cases[k] >= taken:
            cases[cases[k]] = cases[k]
        cases[k] = k
    return pool[below(parents.rng, len(pool))]


@inline
def epsilon(selection: State, case: int) -> float:
    """Unless it is set, the median absolute deviation of the population's errors on this case."""
    generation = selection.parents.tally.generations
    if selection.adaptive and selection.measured[case] != generation:
        middle = _median(selection, selection.errors[case])
        for place, error in enumerate(selection.errors[case]):
            selection.deviations[place] = abs(error - middle)
        selection.epsilons[case] = _median(selection, selection.deviations)
        selection.measured[case] = generation
        selection.work.errors += 10 * len(selection.deviations)
    return selection.epsilons[case]


@helper
def _median(selection: State, values: np.ndarray) -> float:
    order, count = selection.order, len(values)
    argsort(values, order, selection.spare)
    return values[order[(count - 1) // 2]] / 2 + values[order[count // 2]] / 2


@inline
def look_at_clock(selection: State) -> None:
    """With many cases and parents, one generation's selections can take minutes."""
    if selection.work.errors > SLICE:
        selection.work.errors = 0
        call_python(selection.parents.stop_if_due)


@inline
def score_newcomers(selection: State) -> None:
    parents = selection.parents
    if selection.updated.generation == parents.tally.generations:
        return
    for place, tenant in enumerate(parents.tenants):
        if selection.known[place] != tenant:
            selection.score(parents.genotypes[place], np.inf)
            for case, error in enumerate(selection.scored):
                selection.errors[case, place] = error
            selection.known[place] = tenant
            selection.work.errors += len(selection.scored)
            look_at_clock(selection)
    selection.updated.generation = parents.tally.generations
