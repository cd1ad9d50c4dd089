"""The search for a law: one short formula that leaves nothing but noise."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from cgplib.budget import Budget
from cgplib.estimators.constants import Fit, Fitter
from cgplib.estimators.model import INSTRUCTION_PRICE
from cgplib.estimators.pieces import Pieces
from cgplib.estimators.pool import UNSUITED, Pool
from cgplib.estimators.products import Sum, tidied, to_term
from cgplib.estimators.stagewise import Growth
from cgplib.estimators.table import Table
from cgplib.terms import Column, Term, parts

ROWS, COLUMNS = 64, 6  # that a pool works on
FEWEST_VALUES = 6  # of the target; among fewer, any fit may be an accident
HEAD_START = 20  # rounds of the stagewise search, which show the columns that matter
LIFE = 2500  # steps, after which the pools start again on other rows
SLOWEST, FASTEST = 0.5, 16  # steps for each round
PATIENCE = 2500  # steps without progress, after which the pace is the slowest
ROUNDING = 4.0  # the deviance that a rounder constant may cost: two standard errors


class LawSearch:
    """It keeps a pool for relative errors, if y has one sign, and a pool for plain ones."""

    def __init__(self, growth: Growth, rng: np.random.Generator) -> None:
        self.growth, self.table, self.rng = growth, growth.table, rng
        self.y = y = growth.target.raw
        self.views = (True, False) if y.min() > 0 or y.max() < 0 else (False,)
        self.pools: list[Pool] = []
        self.found: list[tuple[Fit, bool]] = []  # by earlier pools, with their views
        self.steps, self.due, self.progress_at = 0, 0.0, 0
        self.cost, self.error, self.exact_size = math.inf, math.inf, 0

    @staticmethod
    def suits(growth: Growth) -> bool:
        names = {function.name for function in growth.functions if function.built_in}
        arithmetic = names >= {"mul", "div"} and bool(names & {"add", "sub"})
        return (
            arithmetic
            and len(growth.varying) > 0
            and len(np.unique(growth.target.y)) >= FEWEST_VALUES
        )

    @property
    def finished(self) -> bool:
        """Whether a formula is exact, and a shorter one has been looked for."""
        return 0 < 4 * self.exact_size**2 <= self.steps - self.progress_at

    def advance(self, budget: Budget) -> None:
        """The steps that go with one round. The closer the fit, the likelier a law, so the more."""
        if self.growth.rounds < HEAD_START:
            return
        unexplained = min(self.growth.target.noise(self.growth.best.scores), self.error)
        patient = self.steps - self.progress_at < PATIENCE
        self.due += np.clip(0.02 / unexplained * patient, SLOWEST, FASTEST)
        while self.steps < self.due and budget.seconds_left > 0 and not self.finished:
            if self.steps % LIFE == 0 and not self.exact_size:
                self._start_again()
            exact = [
                pool for pool in self.pools if min(pool.best.values()).error <= pool.fitter.floor
            ]
            pool = exact[0] if exact else self.pools[-1 if self.steps % 4 == 3 else 0]
            pool.step()
            self.steps += 1
            self._note_progress(pool)

    def _start_again(self) -> None:
        self.found, varying = self._finalists(), self.growth.varying.tolist()
        used = [part.number for part in parts(self.growth.best.terms) if isinstance(part, Column)]
        columns = list(dict.fromkeys(used + self.rng.permutation(varying).tolist()))[:COLUMNS]
        rows = self.rng.permutation(len(self.y))[:ROWS]
        fitters = [Fitter(self.table.only(rows), self.y[rows], view) for view in self.views]
        pieces = Pieces(fitters[0], sorted(columns), self.rng)
        self.pools = [Pool(fitter, pieces) for fitter in fitters]

    def _note_progress(self, pool: Pool) -> None:
        fit = min(pool.best.values(), key=lambda fit: _cost(fit, len(pool.fitter.y)))
        if not pool.fitter.relative:
            self.error = min(self.error, fit.error)
        if pool.fitter.relative != self.views[0] and fit.error > pool.fitter.floor:
            return
        if fit.error <= pool.fitter.floor and fit.size < (self.exact_size or math.inf):
            self.exact_size, self.error, self.progress_at = fit.size, fit.error, self.steps
        elif (cost := _cost(fit, len(pool.fitter.y))) < self.cost - 20 and not self.exact_size:
            self.cost, self.progress_at = cost, self.steps

    def _finalists(self) -> list[tuple[Fit, bool]]:
        return self.found + [(f, p.fitter.relative) for p in self.pools for f in p.finalists()]

    def laws(self, table: Table, y: np.ndarray, budget: Budget) -> Iterator[Term]:
        """The best formulas, with rounded constants. The likeliest are fitted to all of `table`."""
        for view in self.views:
            fitter, fits = Fitter(self.table, self.y, view), []
            for fit in sorted(fit for fit, relative in self._finalists() if relative == view):
                if budget.seconds_left > 0:
                    fits.append(fitter.fit(*fitter.split(fit.formula)))
            fits = [a for a in fits if all(a.error <= b.error for b in fits if b.size <= a.size)]
            fits.sort(key=lambda fit: _cost(fit, len(self.y)))
            for k, fit in enumerate(fits):
                with suppress(*UNSUITED):
                    if k == 0 or budget.seconds_left > 0:
                        final = Fitter(table, y, view) if k == 0 else fitter
                        yield to_term(_rounded(fit.formula, final), table.numbers)


def _cost(fit: Fit, rows: int) -> float:
    return rows * math.log(fit.error) + INSTRUCTION_PRICE * fit.size


def _rounded(formula: Sum, fitter: Fitter) -> Sum:
    """Give each constant in turn the fewest digits that the others can make up for."""
    shape, constants = fitter.split(tidied(formula))
    fixed = [k for k, value in enumerate(constants) if abs(value) == 1]
    fit = fitter.fit(shape, constants, fixed)
    if fit.error == math.inf:
        raise ValueError("the formula has no value on some row")
    for k in sorted(set(range(len(constants))) - set(fixed)):
        trial = fitter.split(fit.formula)[1]
        fixed.append(k)
        for trial[k] in dict.fromkeys(float(f"{trial[k]:.{digits}e}") for digits in range(17)):
            new = fitter.fit(shape, trial, fixed)
            if len(fitter.y) * math.log(new.error / fit.error) <= ROUNDING:
                fit = new
                break
    return fit.formula
