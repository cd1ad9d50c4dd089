"""From a user's rows to a finished program, within a budget."""

import math
import time
from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple

import numpy as np
from tqdm.auto import tqdm

from cgplib.estimators.bounds import column_bounds
from cgplib.estimators.growth import ROUND, SEARCH, Growth
from cgplib.estimators.model import Model
from cgplib.estimators.table import Compiled, Table
from cgplib.estimators.targets import Numbers, Odds, Target
from cgplib.estimators.terms import (
    ADD,
    MUL,
    Column,
    Term,
    is_call,
    to_program,
    with_sum_and_product,
)
from cgplib.functions import Function
from cgplib.program import Program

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
    ys, whole = list(ys), Table(X, column_bounds(X), with_sum_and_product(functions))
    growths = [
        Growth(*_sample(whole, y, SEARCH_ROWS, rng)[:2], functions, max_size, rng) for y in ys
    ]
    evaluations, reason = _grow(growths, budget, verbose)
    formulas = [
        _finish(growth.best.terms, *_sample(whole, y, FINAL_ROWS, rng))
        for growth, y in zip(growths, ys, strict=True)
    ]
    columns = map(Column, range(X.shape[1]))
    return to_program(formulas, whole.functions, columns), evaluations, reason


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
        return Table(whole.X[rows], whole.bounds, whole.functions), Numbers(y[rows]), 0.0
    rare, common = sorted([np.flatnonzero(y), np.flatnonzero(~y)], key=len)
    rows = some(rare, most // 2)
    rows = np.append(rows, some(common, most - len(rows)))
    shift = math.log(y[rows].sum() / y.sum() * (~y).sum() / (~y[rows]).sum())
    return Table(whole.X[rows], whole.bounds, whole.functions), Odds(y[rows]), shift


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
            used += growth.advance(int(min(ROUND, budget.evaluations - used)))
            # The clock starts after the first round, which may have had to compile.
            deadline = min(deadline, time.perf_counter() + budget.seconds)
            size = sum(each.best.size for each in growths)
            bar.set_postfix_str(f"{size} instructions", refresh=False)
            bar.update(used - bar.n)
    except KeyboardInterrupt:
        return used, "interrupted"
    finally:
        bar.close()
    exact = all(each.target.is_exact(each.best.scores) for each in growths)
    return used, "solved" if exact else "constant_columns"


def _finish(terms: list[Term], table: Table, target: Target, shift: float) -> Term:
    """Fit the weights, then round each constant as far as the predictions barely notice."""
    model = Model.of(table, target, terms)
    model.weights[0] -= shift
    few = Table(table.X[:: 1 + len(table.X) // SEARCH_ROWS], table.bounds, table.functions)
    compiled = Compiled(few, [model.formula()])
    constants = compiled.constants
    unrounded, bounds = compiled.values(constants), compiled.bounds(constants)
    allowed = 0.03 * math.sqrt(target.noise(model.scores))
    for k in range(len(constants)):
        trial = constants.copy()
        for trial[k] in [0.0, *(float(f"{constants[k]:.{digits}e}") for digits in range(15))]:
            change = (compiled.values(trial) - unrounded) / target.scale
            if np.sqrt(np.mean(change**2)) <= allowed * math.sqrt((k + 1) / len(constants)) and (
                np.ptp(compiled.bounds(trial)) <= 1.1 * np.ptp(bounds)
            ):
                constants = trial
                break
    return _without_neutrals(compiled.terms(constants)[0])


def _without_neutrals(term: Term) -> Term:
    """Rounding leaves the likes of 0 + x and 1 * x."""
    if not is_call(term):
        return term
    function, *operands = term[0], *map(_without_neutrals, term[1:])
    if (function, operands[0]) in ((ADD, 0.0), (MUL, 1.0)):
        return operands[1]
    return (function, *operands)
