"""From a user's rows to a finished program, within a budget."""

import math
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit
from tqdm.auto import tqdm

from cgplib.budget import Budget
from cgplib.estimators.algebra import readable, rebuilt, summands, with_arithmetic
from cgplib.estimators.bounds import column_bounds
from cgplib.estimators.front import front
from cgplib.estimators.laws import LawSearch
from cgplib.estimators.model import Model
from cgplib.estimators.stagewise import SEARCH, Growth
from cgplib.estimators.table import Compiled, Table
from cgplib.estimators.targets import NEARLY_EXACT, Numbers, Odds, Target
from cgplib.functions import Function
from cgplib.program import Program
from cgplib.terms import Column, Term, to_program

SEARCH_ROWS, FINAL_ROWS = 2_000, 50_000  # the most that choose the terms, and their weights
SEARCH_SHARE = 0.9  # of the time; the rest is for the final weights and the rounding
LEAST_TO_FINISH = 0.2  # seconds that those get in any case, and after Ctrl-C


class Result(NamedTuple):
    program: Program
    evaluations: int
    stop_reason: str
    front: pd.DataFrame | None  # for a target of numbers


def fit_program(
    X: np.ndarray,
    ys: Iterable[np.ndarray],
    functions: tuple[Function, ...],
    for_laws: tuple[Function, ...],
    max_size: int,
    budget: Budget,
    rng: np.random.Generator,
    verbose: bool,
) -> Result:
    """A program with an output for each y. For a y of booleans that is its log-odds.

    Only a law may use the functions `for_laws`. After Ctrl-C the program is the best so far.
    """
    ys, whole = list(ys), Table(X, column_bounds(X), with_arithmetic(functions + for_laws))
    growths: list[Growth] = []
    finished: list[Term] = []
    others: list[Term] = []  # for the front
    laws, (own_rng,) = None, rng.spawn(1)  # so a search for a law leaves the stagewise one as it is
    final = None if ys[0].dtype == bool else _sample(whole, ys[0], FINAL_ROWS, own_rng)

    def finish(seconds: float) -> None:
        with Budget(seconds=seconds) as rest:
            while (k := len(finished)) < len(growths) and rest.seconds_left > 0:
                sample = final or _sample(whole, ys[k], FINAL_ROWS, rng)
                finished.append(_finish(growths[k].best.terms, *sample, rest))
            if final:
                others.extend(laws.laws(final[0], final[1].given, rest) if laws else [])
                others.extend(_shorter_sums(growths[0].best, rest))

    try:
        with Budget(SEARCH_SHARE * budget.seconds, budget.evaluations) as search:
            for y in ys:
                if not growths or search.seconds_left >= search.seconds / 2:
                    sample = _sample(whole, y, SEARCH_ROWS, rng)
                    growths.append(Growth(*sample, functions, max_size, search, rng))
            if final and LawSearch.suits(growths[0]):
                laws = LawSearch(growths[0], own_rng)
            reason = _grow(growths, laws, search, verbose)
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
    formulas, columns = finished + unfinished + never_begun, list(map(Column, range(X.shape[1])))
    program, found = to_program(formulas, whole.functions, columns), None
    if final:
        found = front(formulas[0], others, *final, max_size)
        found["program"] = [to_program([f], whole.functions, columns) for f in found.pop("term")]
        program = found.program[found.chosen].item()
    exact = growths[0].exact or (laws and laws.solved)
    if reason != "interrupted" and exact and _is_exact(program(X)[:, 0], ys[0]):
        reason = "solved"
    return Result(program, sum(growth.evaluations for growth in growths), reason, found)


def _shorter_sums(model: Model, budget: Budget) -> Iterator[Term]:
    while model.terms and budget.seconds_left > 0:
        model = model.trimmed(min(model.size - 1, int(0.8 * model.size)))
        yield _finish(model.terms, model.table, model.target, budget)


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


def _grow(growths: list[Growth], laws: LawSearch | None, budget: Budget, verbose: bool) -> str:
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
            if all(each.finished for each in growths) or (laws and laws.solved):
                break
            if budget.evaluations - used < SEARCH.initial:
                return "max_evaluations"
            made = growth.advance(budget.evaluations - used)
            used += made
            if laws:
                laws.advance(made, budget)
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
    allowed = max(share * target.noise(model.scores), NEARLY_EXACT)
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
