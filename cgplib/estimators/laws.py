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
from cgplib.estimators.targets import NEARLY_EXACT, has_one_sign
from cgplib.terms import Column, Term, parts

ROWS, COLUMNS = 64, 6  # that a pool works on
FEWEST_VALUES = 6  # of the target; among fewer, any fit may be an accident
HEAD_START = 20  # rounds of the stagewise search, which show the columns that matter
SLOWEST, FASTEST = 0.4, 12.5  # steps for each thousand evaluations of the stagewise search
LIFE = 5200  # steps, after which the pools start again on other rows
ROUNDING = 4.0  # the deviance that a rounder constant may cost: two standard errors
ROUNDING_ROWS = 200


class LawSearch:
    """It keeps a pool for relative errors, if y has one sign, and a pool for plain ones."""

    def __init__(self, growth: Growth, rng: np.random.Generator) -> None:
        self.growth, self.table, self.rng = growth, growth.table, rng
        self.y = y = growth.target.given
        self.views = (True, False) if has_one_sign(y) else (False,)
        self.judges = {relative: Fitter(self.table, y, relative) for relative in (True, False)}
        self.finalists: list[Fit] = []
        self.pools: list[Pool] = []
        self.steps, self.due, self.solved = 0, 0.0, False

    @staticmethod
    def suits(growth: Growth) -> bool:
        names = {function.name for function in growth.functions if function.built_in}
        arithmetic = names >= {"mul", "div"} and bool(names & {"add", "sub"})
        values = len(np.unique(growth.target.y))
        return arithmetic and len(growth.varying) > 0 and values >= FEWEST_VALUES

    def advance(self, evaluations: int, budget: Budget) -> None:
        """The steps that go with one round. The closer the fit, the likelier a law, so the more."""
        if self.growth.rounds < HEAD_START:
            return
        errors = [self.growth.target.noise(self.growth.best.scores)]
        errors += [pool.leader.error for pool in self.pools[-1:]]
        patient = not any(pool.stalled for pool in self.pools)
        self.due += np.clip(0.015 / min(errors) * patient, SLOWEST, FASTEST) * evaluations / 1000
        while self.steps < self.due and budget.seconds_left > 0 and not self.solved:
            self.pools = self.pools or self._new_pools()
            pool = self.pools[-1 if self.steps % 4 == 3 else 0]
            pool.step()
            self.steps += 1
            if pool.exact:
                self._polish(pool, budget)
            if pool.exact or self.steps % LIFE == 0:
                self._retire_pools()

    def _new_pools(self) -> list[Pool]:
        used = [part.number for part in parts(self.growth.best.terms) if isinstance(part, Column)]
        columns = dict.fromkeys(used + self.rng.permutation(self.growth.varying).tolist())
        rows = self.rng.permutation(len(self.y))[:ROWS]
        fitters = [Fitter(self.table.only(rows), self.y[rows], view) for view in self.views]
        pieces = Pieces(fitters[0], sorted(list(columns)[:COLUMNS]), self.rng)
        return [Pool(fitter, pieces) for fitter in fitters]

    def _polish(self, pool: Pool, budget: Budget) -> None:
        """If the other rows agree with an exact formula, look for a shorter way to write it."""
        judge = self.judges[pool.fitter.relative]
        self.solved = judge.refit(pool.leader).error <= max(judge.floor, NEARLY_EXACT)
        self.steps += 0 if self.solved else LIFE // 10  # new pools take time too
        while self.solved and not pool.stalled and budget.seconds_left > 0:
            pool.step()

    def _retire_pools(self) -> None:
        self.finalists += [fit for pool in self.pools for fit in pool.finalists()]
        self.pools = []

    def laws(self, table: Table, y: np.ndarray, budget: Budget) -> Iterator[Term]:
        """The best formulas, with rounded constants. The likeliest are fitted to all of `table`."""
        self._retire_pools()
        for relative, judge in self.judges.items():
            finalists = sorted(self.finalists, key=judge.cost)
            fits = [judge.refit(fit) for fit in _in_time(finalists, budget)]
            fits = [a for a in fits if all(a.error <= b.error for b in fits if b.size <= a.size)]
            for k, fit in enumerate(_in_time(sorted(fits, key=judge.cost), budget)):
                fitter = judge if k else Fitter(table, y, relative)
                with suppress(*UNSUITED):
                    rounded = _rounded(fitter.refit(fit), fitter)
                    yield to_term(rounded, table.numbers)
                    yield to_term(tidied(rounded), table.numbers)  # an exponent may now be whole


def _in_time(fits: list[Fit], budget: Budget) -> Iterator[Fit]:
    return (fit for k, fit in enumerate(fits) if k == 0 or budget.seconds_left > 0)


def _rounded(fit: Fit, fitter: Fitter) -> Sum:
    """Give each constant in turn the fewest digits that the others can make up for.

    The target is the formula's own values, so a few rows will do.
    """
    if fit.error == math.inf:
        raise ValueError("the formula has no value on some row")
    allowed, rows = ROUNDING * fit.error / len(fitter.y), len(fitter.y)
    few = np.arange(0, rows, max(1, rows // ROUNDING_ROWS))
    fitter = Fitter(fitter.table.only(few), fitter.values(fit.formula)[few], fitter.relative)
    shape, constants = fitter.split(tidied(fit.formula))
    fixed = [k for k, value in enumerate(constants) if abs(value) == 1]
    fit = fitter.fit(shape, constants, fixed)
    for k in sorted(set(range(len(constants))) - set(fixed)):
        trial = fitter.split(fit.formula)[1]
        fixed.append(k)
        for trial[k] in dict.fromkeys(float(f"{trial[k]:.{digits}e}") for digits in range(17)):
            if (new := fitter.fit(shape, trial, fixed)).error <= fit.error + allowed:
                fit = new
                break
    return fit.formula
