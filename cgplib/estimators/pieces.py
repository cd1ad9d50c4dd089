"""Many small formulas, and sparse regression to find the few that come nearest to some values."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from cgplib.estimators.constants import Fitter
from cgplib.estimators.products import (
    COLUMN,
    EXP,
    LOG,
    ONE,
    SPECIAL,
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
        heads = {table.numbers.get(name): head for head, name in SPECIAL.items()}
        unary = [k for k, function in enumerate(table.functions) if function.arity == 1]
        # A square root is an exponent here.
        self.functions = [heads.get(k, k) for k in unary if k != table.numbers.get("sqrt")]
        self.waves = table.numbers.get("sin"), table.numbers.get("cos")
        atoms, sizes = self.columns + [raised(x, -1) for x in self.columns], {ONE: 1}
        for degree in range(1, HIGHEST_DEGREE + 1):
            for piece, atom in product(list(sizes) if len(sizes) < MOST_MONOMIALS else [], atoms):
                sizes.setdefault(multiplied(piece, atom), 1 + degree)
        for (a, b), sign, power in product(combinations(self.columns, 2), (1, -1), (1, 2, -1)):
            sizes[raised(added(a, scaled(sign, b)), power)] = 4
        for _ in range(CALLS if self.functions else 0):
            sizes[self.call(self.any(self.columns))] = 6
        values = {piece: fitter.values(piece) for piece in sizes}
        usable = (piece for piece in sizes if np.isfinite(values[piece]).all())
        self.formulas = sorted(usable, key=sizes.__getitem__)
        self.sizes = np.array([sizes[piece] for piece in self.formulas])
        self.values = np.array([values[piece] for piece in self.formulas])

    def any(self, options: Sequence) -> Any:
        return options[int(self.rng.random() * len(options))]

    def powers(self, exponents: np.ndarray) -> Sum:
        """Of the positive columns."""
        pairs = zip(self.positive, exponents.tolist(), strict=True)
        return multiplied(*(raised(x, exponent, fitted=True) for x, exponent in pairs))

    def call(self, argument: Sum, boldness: float = 1) -> Sum:
        """Any function of the argument, which is scaled at random to where the function bends."""
        function = self.any(self.functions)
        most, signs = (30, [1]) if function in self.waves else (6, [1, -1])
        span = self.any(signs) * most ** self.rng.uniform(-0.3, boldness)
        offset = self.any({EXP: [0], LOG: [np.sign(span)]}.get(function, [0, self.rng.normal()]))
        rate = span / np.ptp(self.fitter.values(argument))
        return applied(function, added(scaled(rate, argument), constant(offset)))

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
        largest = self.any([3, 4, 5, np.inf, np.inf][: max(1, 6 - len(weights))])
        count = int((self.sizes <= largest).sum())
        candidates = np.vstack([self.values[:count] * each for each in weights])
        odds = self.rng.uniform(0.6, 1, len(candidates))
        odds /= np.tile(self.sizes[:count], len(weights)) ** self.rng.uniform(0, 2)
        sums = [constant(0)] * len(weights)
        worth = 10 ** self.rng.uniform(-1, 0.5)
        for k, weight in pursue(candidates, odds, wanted, known, most, worth).items():
            sums[k // count] = added(sums[k // count], scaled(weight, self.formulas[k % count]))
        return sums

    def as_ratio(self, formula: Sum) -> Sum:
        """A new formula, since y = P / (1 - Q) is y = P + y * Q, which is linear in P and Q."""
        power = self.any([1, 1, 1, 1, -1] + ([2, 2, -2] if self.fitter.y.min() > 0 else []))
        y, ratio = self.fitter.y**power, self.rng.random() < (0.5 if power == 1 else 0.2)
        weights = self.fitter.weights * self.fitter.y ** (1 - power)
        commons = [ONE, *(self.common_factor(formula) for _ in range(self.any([0, 0, 1, 1, 5])))]
        kinds = [self.fitter.values(common) * weights for common in commons] + [y * weights] * ratio
        sums = self.nearest(y * weights, kinds, np.zeros((0, len(y))), self.any([3, 4, 6]))
        below = added(ONE, scaled(-1, sums.pop())) if ratio else ONE
        above = added(*map(multiplied, commons, sums))
        return raised(multiplied(above, raised(below, -1)), 1 / power)

    def as_exponential(self, formula: Sum) -> Sum:
        """A new formula: powers of the columns times exp(P), whose log is linear in all of them."""
        y, common = self.fitter.y, self.any([ONE, self.common_factor(formula)])
        logs = np.array([np.ones(len(y)), *(np.log(self.fitter.values(x)) for x in self.positive)])
        weights = self.fitter.weights * y
        known, factor = np.linalg.qr((logs * weights).T).Q.T, self.fitter.values(common) * weights
        (inner,) = self.nearest(np.log(y) * weights, [factor], known, self.any([1, 2, 3]))
        inner = multiplied(common, inner)
        exponents = np.linalg.pinv(logs.T) @ (np.log(y) - self.fitter.values(inner))
        inner = added(inner, constant(exponents[0]))
        return multiplied(self.powers(exponents[1:]), applied(EXP, inner))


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
