"""Many small formulas, and sparse regression to find the few that come nearest to some values."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from cgplib.estimators.constants import Fitter
from cgplib.estimators.products import (
    COLUMN,
    EXP,
    ONE,
    Sum,
    added,
    applied,
    bases,
    constant,
    multiplied,
    raised,
    scaled,
)

MOST_MONOMIALS, HIGHEST_DEGREE = 400, 8
CALLS = 120  # each of a random function, column and scale


class Pieces:
    """Products of columns and their reciprocals, powers of a sum of two, and functions of one."""

    def __init__(self, fitter: Fitter, columns: Sequence[int], rng: np.random.Generator) -> None:
        self.fitter, self.rng, table = fitter, rng, fitter.table
        self.columns = [applied(COLUMN, k) for k in columns]
        self.positive = [x for x in self.columns if fitter.values(x).min() > 0]
        self.names = {k: f.name for k, f in enumerate(table.functions) if f.arity == 1}
        self.names.pop(table.numbers.get("sqrt", EXP), None)  # that is an exponent
        if "exp" in table.numbers:
            self.names[EXP] = self.names.pop(table.numbers["exp"])
        self.functions = list(self.names)
        atoms, sizes = self.columns + [raised(x, -1) for x in self.columns], {ONE: 1}
        for degree in range(1, HIGHEST_DEGREE + 1):
            for piece, atom in product(list(sizes) if len(sizes) < MOST_MONOMIALS else [], atoms):
                sizes.setdefault(multiplied(piece, atom), 1 + degree)
        for (a, b), sign, power in product(combinations(self.columns, 2), (1, -1), (1, 2, -1)):
            sizes[raised(added(a, scaled(sign, b)), power)] = 4
        for _ in range(CALLS if self.functions else 0):
            sizes[self.call(self.any(self.columns))] = 6
        usable = [piece for piece in sizes if np.isfinite(fitter.values(piece)).all()]
        self.formulas = sorted(usable, key=sizes.__getitem__)
        self.sizes = np.array([sizes[piece] for piece in self.formulas])
        self.values = np.array([fitter.values(piece) for piece in self.formulas])

    def any(self, options: Sequence) -> Any:
        return options[int(self.rng.random() * len(options))]

    def powers(self, exponents: np.ndarray) -> Sum:
        """Of the positive columns."""
        pairs = zip(self.positive, exponents.tolist(), strict=True)
        return multiplied(*(raised(x, exponent, fitted=True) for x, exponent in pairs))

    def call(self, argument: Sum) -> Sum:
        """Any function of the argument, which is scaled at random to where the function bends."""
        name = self.names[function := self.any(self.functions)]
        span = (30 if name in ("sin", "cos") else 6) ** self.rng.uniform(-0.3, 1)
        rate = self.any([1, -1]) * span / np.ptp(self.fitter.values(argument))
        offsets = {"exp": [0], "log": [np.sign(rate)]}.get(name, [0, self.rng.normal()])
        return applied(function, added(scaled(rate, argument), constant(self.any(offsets))))

    def common_factor(self, formula: Sum) -> Sum:
        """Something for pieces to be multiplied by: a bracket or call, the formula's own or new."""
        x, other = self.any(self.columns), self.any([ONE, *self.columns])
        if (own := bases(formula)) and self.rng.random() < 0.5:
            return raised(self.any(own), self.any([1, 1, -1]))
        if self.functions and self.rng.random() < 0.7:
            return self.call(x) if self.rng.random() < 0.5 else applied(self.any(self.functions), x)
        ratio = abs(self.fitter.values(x)).mean() / abs(self.fitter.values(other)).mean()
        return raised(added(x, scaled(ratio, other)), -1)

    def nearest(
        self, wanted: np.ndarray, weights: list[np.ndarray], known: np.ndarray, most: int
    ) -> list[Sum]:
        """A sum of pieces for each of the row weights. So weighted, together they are near."""
        count = np.searchsorted(
            self.sizes, self.any([3, 4, 5, 99, 99][: 6 - len(weights)]), "right"
        )
        candidates = np.vstack([self.values[:count] * each for each in weights])
        odds = self.rng.uniform(0.6, 1, len(candidates))
        odds /= np.tile(self.sizes[:count], len(weights)) ** self.rng.uniform(0, 2)
        sums = [constant(0)] * len(weights)
        worth = 10 ** self.rng.uniform(-1, 0.5)
        for k, weight in pursue(candidates, odds, wanted, known, most, worth).items():
            sums[k // count] = added(sums[k // count], scaled(weight, self.formulas[k % count]))
        return sums

    def fresh(self, formula: Sum, relative: bool) -> Sum:
        """A whole new formula, from a function of y that is linear in some pieces."""
        y, common = self.fitter.y, self.any([ONE, self.common_factor(formula)])
        power = self.any([1, 1, 1, 1, -1, 2, 2, -2, 0, 0] if y.min() > 0 else [1, 1, 1, 1, -1])
        weights = (1 if relative else y) / y**power if power != 1 or relative else np.ones(len(y))
        most, factor = self.any([3, 4, 6]), self.fitter.values(common) * weights
        if power == 0:  # log y = a sum of logs + P
            logs = np.log([np.ones(len(y)) * np.e, *map(self.fitter.values, self.positive)])
            known = np.linalg.qr((logs * weights).T).Q.T
            (inner,) = self.nearest(np.log(y) * weights, [factor], known, self.any([1, 2, 3]))
            inner = multiplied(common, inner)
            first, *_ = exponents = np.linalg.lstsq(logs.T, np.log(y) - self.fitter.values(inner))[
                0
            ]
            call = applied(EXP, inner)
            return multiplied(constant(np.exp(first)), self.powers(exponents[1:]), call)
        # y = P + common * Q + y * R, which is y = (P + common * Q) / (1 - R)
        y, ratio = y**power, self.rng.random() < (0.5 if power == 1 else 0.2)
        known = np.zeros((0, len(y)))
        kinds = [weights] + [factor] * (common != ONE) + [weights * y] * ratio
        sums = (
            self.nearest(y * weights, kinds, known, most)
            if not ratio
            else self.nearest(
                y * weights,
                kinds,
                known,
                most,
            )
        )
        above = added(sums[0], *(multiplied(common, each) for each in sums[1 : len(sums) - ratio]))
        below = added(ONE, scaled(-1, sums[-1])) if ratio else ONE
        return raised(multiplied(above, raised(below, -1)), 1 / power)


def pursue(
    candidates: np.ndarray,  # (candidates, rows)
    odds: np.ndarray,
    wanted: np.ndarray,
    known: np.ndarray,  # orthonormal rows, which come free
    most: int,
    worth: float,  # the share of the error that a candidate must save
) -> dict[int, float]:
    """Weights for at most so many candidates.

    Early picks are often wrong, so it takes too many, and then drops the least useful.
    """
    lengths = np.einsum("cr,cr->c", candidates, candidates)
    novel = lengths - ((candidates @ known.T) ** 2).sum(axis=1)
    novel[(candidates == wanted).all(axis=1)] = 0  # y = y explains nothing
    basis, chosen, left = known, list[int](), wanted - known @ wanted @ known
    rounding = 1e-20 * (wanted @ wanted)
    while len(chosen) < 3 * most - 2 and left @ left > rounding:
        gains = np.where(novel > 1e-11 * lengths, (candidates @ left) ** 2 / novel, 0)
        chosen.append(int(np.argmin(odds * np.log(np.maximum(1 - gains / (left @ left), 1e-9)))))
        new = candidates[chosen[-1]]
        for _ in range(2):  # the second mends the rounding errors of the first
            new = new - basis @ new @ basis
        new /= np.sqrt(new @ new)
        basis, left = np.vstack([basis, new]), left - (new @ left) * new
        novel -= (candidates @ new) ** 2
    basis, error = basis[len(known) :], left @ left + rounding
    while True:
        units = np.sqrt(lengths[chosen])
        inverse = np.linalg.pinv(basis @ candidates[chosen].T / units)
        weights = inverse @ (basis @ wanted)
        rises = weights**2 / (inverse**2).sum(axis=1)
        if len(chosen) == 1 or (len(chosen) <= most and rises.min() > worth * error):
            return dict(zip(chosen, weights / units, strict=True))
        error += rises.min()
        del chosen[np.argmin(rises)]
