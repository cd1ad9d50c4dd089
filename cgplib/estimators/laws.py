"""The search for a law: one short formula that leaves nothing but noise."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from cgplib.budget import Budget
from cgplib.estimators.constants import Fit, Fitter
from cgplib.estimators.pieces import Pieces
from cgplib.estimators.pool import UNSUITED, Pool
from cgplib.estimators.products import Sum, tidied, to_term
from cgplib.estimators.stagewise import Growth
from cgplib.estimators.table import Table
from cgplib.terms import Column, Term, parts

ROWS, COLUMNS = 64, 6  # that a pool works on
FEWEST_VALUES = 6  # of the target; among fewer, any fit may be an accident
HEAD_START = 20  # rounds of the stagewise search, which show the columns that matter
LIFE = 4500  # steps, after which the pools start again on other rows
SLOWEST, FASTEST = 0.5, 16  # steps for each round
POLISH = 700  # steps without an advance, after which an exact formula is taken to be the shortest
ROUNDING = 4.0  # the deviance that a rounder constant may cost: two standard errors


class LawSearch:
    """It keeps a pool for relative errors, if y has one sign, and a pool for plain ones."""

    def __init__(self, growth: Growth, rng: np.random.Generator) -> None:
        self.growth, self.table, self.rng = growth, growth.table, rng
        self.y = y = growth.target.raw
        self.views = (True, False) if y.min() > 0 or y.max() < 0 else (False,)
        self.pools: list[Pool] = []
        self.found: list[tuple[Fit, bool]] = []  # by earlier pools, with their views
        self.steps, self.due = 0, 0.0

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
    def exact(self) -> Pool | None:
        return next((pool for pool in self.pools if pool.exact), None)

    @property
    def finished(self) -> bool:
        """Whether a formula is exact, and a shorter one has been looked for."""
        return (pool := self.exact) is not None and pool.idle >= min(
            3 * pool.leader.size**2, POLISH
        )

    def advance(self, budget: Budget) -> None:
        """The steps that go with one round. The closer the fit, the likelier a law, so the more."""
        if self.growth.rounds < HEAD_START:
            return
        errors = [self.growth.target.noise(self.growth.best.scores)]
        errors += [pool.leader.error for pool in self.pools[-1:]]
        patient = not any(pool.stalled for pool in self.pools)
        self.due += np.clip(0.02 / min(errors) * patient, SLOWEST, FASTEST)
        while (
            (self.steps < self.due or self.exact) and budget.seconds_left > 0 and not self.finished
        ):
            if self.steps % LIFE == 0 and not self.exact:
                self._start_again()
            (self.exact or self.pools[-1 if self.steps % 4 == 3 else 0]).step()
            self.steps += 1

    def _start_again(self) -> None:
        self.found, varying = self._finalists(), self.growth.varying.tolist()
        used = [part.number for part in parts(self.growth.best.terms) if isinstance(part, Column)]
        columns = list(dict.fromkeys(used + self.rng.permutation(varying).tolist()))[:COLUMNS]
        rows = self.rng.permutation(len(self.y))[:ROWS]
        fitters = [Fitter(self.table.only(rows), self.y[rows], view) for view in self.views]
        pieces = Pieces(fitters[0], sorted(columns), self.rng)
        self.pools = [Pool(fitter, pieces) for fitter in fitters]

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
            fits.sort(key=fitter.cost)
            for k, fit in enumerate(fits):
                with suppress(*UNSUITED):
                    if k == 0 or budget.seconds_left > 0:
                        final = Fitter(table, y, view) if k == 0 else fitter
                        yield to_term(_rounded(fit.formula, final), table.numbers)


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
