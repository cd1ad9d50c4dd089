"""From a user's rows to a finished program, within a budget."""

import math
import time
from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple

import numpy as np
from tqdm.auto import tqdm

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


class Budget(NamedTuple):
    evaluations: float
    seconds: float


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

    The output for a y of booleans is its log-odds.
    """
    ys, whole = list(ys), Table(X, column_bounds(X), with_arithmetic(functions))
    growths = [
        Growth(*_sample(whole, y, SEARCH_ROWS, rng)[:2], functions, max_size, rng) for y in ys
    ]
    evaluations, reason = _grow(growths, budget, verbose)
    formulas: list[Term] = []
    while (k := len(formulas)) < len(ys):
        try:
            formulas.append(_finish(growths[k].best.terms, *_sample(whole, ys[k], FINAL_ROWS, rng)))
        except KeyboardInterrupt:  # too late to save any time, unless the user insists
            if reason == "interrupted":
                raise
            reason = "interrupted"
    program = to_program(formulas, whole.functions, map(Column, range(X.shape[1])))
    if growths[0].exact and reason != "interrupted":  # on the sample; now try every row
        miss = np.abs(program(X)[:, 0] - ys[0]).max()
        reason = "solved" if miss <= 1e-9 * np.ptp(ys[0]) + 1e-14 * abs(ys[0][0]) else reason
    return program, evaluations, reason


def _sample(
    whole: Table, y: np.ndarray, most: int, rng: np.random.Generator
) -> tuple[Table, Target, float]:
    """At most so many rows, and how far the choice has shifted the log-odds.

    A rare class keeps up to half of the places, or it might get none.
    """

    def some(rows: np.ndarray, count: int) -> np.ndarray:
        return rows if len(rows) <= count else rng.choice(rows, count, replace=False)

    if y.dtype != bool:
        rows = some(np.arange(len(y)), most)
        return whole.only(rows), Numbers(y[rows]), 0.0
    rare, common = sorted([np.flatnonzero(y), np.flatnonzero(~y)], key=len)
    rows = some(rare, most // 2)
    rows = np.append(rows, some(common, most - len(rows)))
    shift = math.log(y[rows].sum() / y.sum() * (~y).sum() / (~y[rows]).sum())
    return whole.only(rows), Odds(y[rows]), shift


def _grow(growths: list[Growth], budget: Budget, verbose: bool) -> tuple[int, str]:
    """Give the outputs a round each in turn."""
    used, deadline = 0, math.inf
    total = None if math.isinf(budget.evaluations) else budget.evaluations
    bar = tqdm(total=total, unit=" evaluations", unit_scale=True, leave=False, disable=not verbose)
    try:
        for growth in growths:
            growth.add_columns()
        for growth in cycle(growths):
            if all(each.finished for each in growths):
                break
            if budget.evaluations - used < SEARCH.initial:
                return used, "max_evaluations"
            if time.perf_counter() >= deadline:
                return used, "max_seconds"
            used += growth.advance(budget.evaluations - used)
            # The clock starts after the first round, which may have had to compile.
            deadline = min(deadline, time.perf_counter() + budget.seconds)
            size = sum(each.best.size for each in growths)
            bar.set_postfix_str(f"{size} instructions", refresh=False)
            bar.update(used - bar.n)
    except KeyboardInterrupt:
        return used, "interrupted"
    finally:
        bar.close()
    return used, "stalled"


def _finish(terms: list[Term], table: Table, target: Target, shift: float) -> Term:
    """Fit the weights, then round each constant as far as the predictions barely notice."""
    model = Model.of(table, target, summands(rebuilt(table.functions, term) for term in terms))
    model.weights[0] -= shift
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
        trial = constants.copy()
        for trial[k] in [0.0, *(float(f"{constants[k]:.{digits}e}") for digits in range(15))]:
            change = (compiled.values(trial) - unrounded) / target.scale
            close = np.mean(change**2) <= allowed * (k + 1) / len(constants)
            if close and np.ptp(compiled.bounds(trial)) <= 1.1 * np.ptp(bounds):
                constants = trial
                break
    return readable(compiled.terms(constants)[0])
