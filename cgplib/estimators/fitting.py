"""From a user's rows to a finished program, within a budget."""

import math
from collections.abc import Iterable
from itertools import cycle

import numpy as np
from scipy.special import logit
from tqdm.auto import tqdm

from cgplib.budget import Budget
from cgplib.estimators.algebra import readable, rebuilt, summands, with_arithmetic
from cgplib.estimators.bounds import column_bounds
from cgplib.estimators.model import Model
from cgplib.estimators.stagewise import SEARCH, Growth
from cgplib.estimators.table import Compiled, Table
from cgplib.estimators.targets import Numbers, Odds, Target
from cgplib.functions import Function
from cgplib.program import Program
from cgplib.terms import Column, Term, to_program

SEARCH_ROWS, FINAL_ROWS = 2_000, 50_000  # the most that choose the terms, and their weights
SEARCH_SHARE = 0.9  # of the time; the rest is for the final weights and the rounding
LEAST_TO_FINISH = 0.2  # seconds that those get in any case, and after Ctrl-C


def fit_program(
    X: np.ndarray,
    ys: Iterable[np.ndarray],
    functions: tuple[Function, ...],
    max_size: int,
    budget: Budget,
    rng: np.random.Generator,
    verbose: bool,
) -> tuple[Program, int, str]:
    """A program with an output for each y, the evaluations used, and why the search stopped.

    The output for a y of booleans is its log-odds. After Ctrl-C the program is the best so far.
    """
    ys, whole = list(ys), Table(X, column_bounds(X), with_arithmetic(functions))
    growths: list[Growth] = []
    finished: list[Term] = []

    def finish(seconds: float) -> None:
        with Budget(seconds=seconds) as rest:
            while (k := len(finished)) < len(growths) and rest.seconds_left > 0:
                sample = _sample(whole, ys[k], FINAL_ROWS, rng)
                finished.append(_finish(growths[k].best.terms, *sample, rest))

    try:
        with Budget(SEARCH_SHARE * budget.seconds, budget.evaluations) as search:
            for y in ys:
                if not growths or search.seconds_left >= search.seconds / 2:
                    sample = _sample(whole, y, SEARCH_ROWS, rng)
                    growths.append(Growth(*sample, functions, max_size, search, rng))
            reason = _grow(growths, search, verbose)
            left = search.seconds_left + (1 - SEARCH_SHARE) * budget.seconds
        finish(max(left, LEAST_TO_FINISH))
    except KeyboardInterrupt:
        if not growths:
            raise
        reason = "interrupted"
        finish(LEAST_TO_FINISH)
    # Where time ran out, the weights are those of the search; a class never begun has its odds.
    unfinished = [readable(growth.best.formula()) for growth in growths[len(finished) :]]
    never_begun = [float(logit(y.mean())) for y in ys[len(growths) :]]
    formulas = finished + unfinished + never_begun
    program = to_program(formulas, whole.functions, map(Column, range(X.shape[1])))
    if reason != "interrupted" and growths[0].exact and _is_exact(program(X)[:, 0], ys[0]):
        reason = "solved"
    return program, sum(growth.evaluations for growth in growths), reason


def _is_exact(predicted: np.ndarray, y: np.ndarray) -> bool:
    """Each row by its own size. The floor is for those in which larger numbers cancel."""
    sizes = np.abs(y[y != 0])
    floor = 1e-12 * np.quantile(sizes, 0.1) if len(sizes) else 0
    return np.allclose(predicted, y, rtol=1e-9, atol=floor)


def _sample(
    whole: Table, y: np.ndarray, most: int, rng: np.random.Generator
) -> tuple[Table, Target]:
    """At most so many rows. A rare class keeps up to half of the places, or it might get none."""

    def some(rows: np.ndarray, count: int) -> np.ndarray:
        return rows if len(rows) <= count else rng.choice(rows, count, replace=False)

    if y.dtype != bool:
        rows = some(np.arange(len(y)), most)
        return whole.only(rows), Numbers(y[rows])
    rare, common = sorted([np.flatnonzero(y), np.flatnonzero(~y)], key=len)
    rows = some(rare, most // 2)
    rows = np.append(rows, some(common, most - len(rows)))
    return whole.only(rows), Odds(y[rows], share=y.mean())


def _grow(growths: list[Growth], budget: Budget, verbose: bool) -> str:
    """Give the outputs a column each in turn, and then a round each."""
    adding = growths
    while adding:
        adding = [growth for growth in adding if growth.add_column()]
    used, total = 0, None if math.isinf(budget.evaluations) else budget.evaluations
    hidden = None if verbose else True  # None: shown in a terminal or notebook only
    with tqdm(
        total=total, unit=" evaluations", unit_scale=True, leave=False, disable=hidden
    ) as bar:
        for growth in cycle(growths):
            if budget.seconds_left <= 0:
                return "max_seconds"
            if all(each.finished for each in growths):
                break
            if budget.evaluations - used < SEARCH.initial:
                return "max_evaluations"
            made = growth.advance(budget.evaluations - used)
            used += made
            size = sum(each.best.size for each in growths)
            bar.set_postfix_str(f"{size} instructions", refresh=False)
            bar.update(made)
    return "stalled"


def _finish(terms: list[Term], table: Table, target: Target, budget: Budget) -> Term:
    """Fit the weights, then round each constant as far as the predictions barely notice."""
    model = Model.of(table, target, summands(rebuilt(table.functions, term) for term in terms))
    if not terms:
        return model.formula()
    # A term that is 0 on nearly every row must not look as if it could be rounded away.
    extremes = [model.values.argmin(axis=1), model.values.argmax(axis=1)]
    few = np.union1d(extremes, np.arange(0, len(table.X), 1 + len(table.X) // SEARCH_ROWS))
    compiled = Compiled(table.only(few), [model.formula()])
    constants = compiled.constants
    unrounded, bounds = compiled.values(constants), compiled.bounds(constants)
    share = max(0.001, 1 / len(table.X))  # of the squared error, that rounding may add
    allowed = max(share * target.noise(model.scores), 1e-20)
    for k in range(len(constants)):
        if budget.seconds_left <= 0:
            break
        trial = constants.copy()
        for trial[k] in [0.0, *(float(f"{constants[k]:.{digits}e}") for digits in range(15))]:
            change = (compiled.values(trial) - unrounded) / target.scale
            close = np.mean(change**2) <= allowed * (k + 1) / len(constants)
            if close and np.ptp(compiled.bounds(trial)) <= 1.1 * np.ptp(bounds):
                constants = trial
                break
    return readable(compiled.terms(constants)[0])
