"""The changes that the search for a law makes to a formula.

Each starts the new part near the values of the old one, where fitting has the best chance. One
that does not suit the part it is given raises LookupError.
"""

from collections.abc import Iterator

import numpy as np

from cgplib.estimators.constants import Fitter, recent
from cgplib.estimators.pieces import Pieces
from cgplib.estimators.products import (
    BRACKET,
    COLUMN,
    EXP,
    ONE,
    Sum,
    added,
    alone,
    applied,
    constant,
    multiplied,
    raised,
    scaled,
    sites,
)


class Editor:
    def __init__(self, fitter: Fitter, pieces: Pieces) -> None:
        self.fitter, self.pieces, self.any = fitter, pieces, pieces.any
        self.sites = recent(lambda formula: list(sites(formula)))
        self._known = recent(self._within_reach)
        often = [self.add_pieces, self.times_bracket, self.wrap, self.shift]
        self.rewrites = [self.factor_out, self.multiply_out, self.swap]
        self.edits = 3 * often + 2 * [self.times_exponential, self.times_piece] + [self.raise_it]

    def edit(self, formula: Sum, exact: bool) -> Sum:
        """An exact formula cannot fit better, but another way to write it may be shorter."""
        self.formula, (part, self.put) = formula, self.any(self.sites(formula))
        rewrite = self.pieces.rng.random() < (0.7 if exact else 0.15)
        return self.put(self.any(self.rewrites if rewrite else self.edits)(part))

    def shortened(self, formula: Sum) -> Iterator[Sum]:
        """Without each product of each sum in turn."""
        for part, put in self.sites(formula):
            yield from (put(part[:k] + part[k + 1 :]) for k in range(len(part)) if len(part) > 1)

    def loosened(self, formula: Sum) -> Sum:
        """With an exponent to fit for every column in one product, so many can change at once."""
        products = [site for site in self.sites(formula) if len(site[0]) == 1]
        part, put = self.any([products[0], self.any(products)])
        return put(multiplied(part, self.pieces.powers(np.full(len(self.pieces.positive), 1e-3))))

    def _like(self, old: Sum, new: Sum) -> Sum:
        wanted, values = self.fitter.values(old), self.fitter.values(new)
        return scaled(np.copysign(abs(wanted).sum() / abs(values).sum(), wanted @ values), new)

    def _within_reach(self, formula: Sum) -> tuple[np.ndarray, np.ndarray]:
        """Its residuals, and orthonormal rows for what its constants could do to them."""
        slopes = self.fitter.slopes(formula)
        spread, axes = np.linalg.eigh(slopes @ slopes.T)
        known = (axes / np.sqrt(spread))[:, spread > 1e-10].T @ slopes
        return self.fitter.residuals(formula), known

    def _best_pieces(self, part: Sum, times: bool) -> Sum:
        """What would help most if added to the part, or to a factor of 1 on it.

        That is to first order, so sparse regression can try every piece at once.
        """
        values, (residuals, known) = self.fitter.values(part), self._known(self.formula)
        nudge = 1e-6 * abs(values).mean()
        effect = (self.fitter.residuals(self.put(added(part, constant(nudge)))) - residuals) / nudge
        common = (
            self.pieces.common_factor(self.formula) if self.pieces.rng.random() < 1 / 3 else ONE
        )
        effect *= self.fitter.values(common) * (values if times else 1)
        most = self.any([1, 1, 1, 2, 3])
        return multiplied(common, *self.pieces.nearest(-residuals, [effect], known, most))

    def _small(self, part: Sum) -> Sum:
        """Small enough that 1 + it has no pole."""
        return scaled(min(1, 0.5 / abs(self.fitter.values(part)).max()), part)

    def add_pieces(self, part: Sum) -> Sum:
        return added(part, self._best_pieces(part, times=False))

    def times_bracket(self, part: Sum) -> Sum:
        power = self.any([1, 1, -1, -1, -1, 0.5, -0.5, 2])
        change = self._small(scaled(1 / power, self._best_pieces(part, times=True)))
        return multiplied(part, raised(added(ONE, change), power))

    def times_exponential(self, part: Sum) -> Sum:
        return multiplied(part, applied(EXP, self._small(self._best_pieces(part, times=True))))

    def times_piece(self, part: Sum) -> Sum:
        column = raised(self.any(self.pieces.columns), self.any([1, -1]))
        piece = column if self.any([True, False]) else self._best_pieces(part, times=True)
        return self._like(part, multiplied(part, piece))

    def shift(self, part: Sum) -> Sum:
        """Add a constant to the part, or to its reciprocal."""
        part = raised(part, power := self.any([1, -1]))
        size = np.sort(abs(self.fitter.values(part)))[len(self.fitter.y) // 8]
        return raised(added(part, constant(self.any([-0.2, 0.2]) * size)), power)

    def raise_it(self, part: Sum) -> Sum:
        power = self.any([-1, 2, 0.5, 1])
        return self._like(part, raised(part, power, fitted=power == 1))

    def wrap(self, part: Sum) -> Sum:
        call = self.pieces.call(part, boldness=self.any([0.2, 0.2, 1]))
        if self.any([True, True, False]):
            return self._like(part, call)
        wanted, values = self.fitter.values(part), self.fitter.values(call)
        slope = (values - values.mean()) @ wanted / (len(values) * values.var())
        return added(scaled(slope, call), constant(wanted.mean() - slope * values.mean()))

    def swap(self, part: Sum) -> Sum:
        """For 1, a column, another part or its own argument, or with another function."""
        head, inner, *_ = self.any(part[0].factors)
        others = [ONE, self.any(self.pieces.columns), self.any(self.sites(self.formula))[0]]
        if head not in (COLUMN, BRACKET):
            others += [inner, applied(self.any(self.pieces.functions), inner)]
        return self._like(part, self.any(others))

    def factor_out(self, part: Sum) -> Sum:
        factors, others = self.any(part).factors, self.any(part[1:]).factors
        shared = [factor for factor in factors if factor in others]
        common = alone(*self.any([shared or factors, [self.any(factors)]]))
        return multiplied(common, added(*(multiplied((p,), raised(common, -1)) for p in part)))

    def multiply_out(self, part: Sum) -> Sum:
        bracket = self.any([f for f in part[0].factors if f.head == BRACKET and f.exponent >= 1])
        rest = multiplied(part[:1], raised(bracket.inner, -1))
        return added(*(multiplied(rest, (p,)) for p in bracket.inner), part[1:])
