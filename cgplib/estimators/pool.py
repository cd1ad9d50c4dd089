"""A population of whole formulas, all of whose constants are fitted after every change."""

import heapq
import math
from collections import Counter, defaultdict
from contextlib import suppress

import numpy as np

from cgplib.estimators.constants import Fit, Fitter
from cgplib.estimators.edits import Editor
from cgplib.estimators.pieces import Pieces
from cgplib.estimators.products import FITTED, Sum, constant, ingredients, tidied

USUAL, LARGEST = 10, 26  # sizes: instructions and constants
WEAR = 0.1  # each use as a parent adds this to the log of a formula's error
TRIES, FORGET = 3, 300  # fits of one shape, each from other constants, in so many steps
FRESH, AGAIN, LOOSEN = 0.15, 0.3, 0.25  # the odds of these kinds of step
ADVANCE = 20  # a fall in cost that is more than luck
PATIENCE, POLISH = 1200, 750  # steps without one: before, and after, a formula is exact
UNSUITED = ArithmeticError, LookupError, ValueError  # a random change may make no sense

Niche = tuple[int, frozenset[int]]  # a size, and ingredients


class Pool:
    """A formula competes only with those that are no larger and have no other ingredients.

    Otherwise sums of sines and powers, which come close to anything, would crowd out the law.
    """

    def __init__(self, fitter: Fitter, pieces: Pieces) -> None:
        self.fitter, self.pieces, self.editor = fitter, pieces, Editor(fitter, pieces)
        self.queues: dict[Niche, list[tuple[float, Sum]]] = defaultdict(list)
        self.best: dict[Niche, Fit] = {}
        self.news: list[Sum] = []  # much better than their rivals, and perhaps needlessly long
        self.tries, self.seen = Counter[Sum](), set[tuple]()
        self.leader, self.idle = Fit(math.inf, LARGEST, ()), 0  # steps since the last advance
        self.offer(level := constant(np.median(fitter.y)))
        with suppress(*UNSUITED):
            self.offer(self.editor.loosened(level))

    @property
    def exact(self) -> bool:
        return self.leader.error <= self.fitter.floor

    @property
    def stalled(self) -> bool:
        """Where size stops paying early, what is left is probably noise."""
        if self.exact:
            return self.idle > min(3 * self.leader.size**2, POLISH)
        return self.idle > PATIENCE * (1 if self.leader.size < LARGEST - 6 else 2)

    def step(self) -> None:
        rng, editor, pieces = self.pieces.rng, self.editor, self.pieces
        if self.idle % FORGET == 0:
            self.tries.clear()
        self.idle += 1
        with suppress(*UNSUITED):
            if self.news:
                for shorter in editor.shortened(self.news.pop()):
                    self.offer(shorter)
            elif rng.random() < FRESH:
                logs = self.fitter.y.min() > 0 and rng.random() < 0.2
                fresh = pieces.as_exponential if logs else pieces.as_ratio
                self.offer(fresh(self._parent()))
            elif formula := self.offer(editor.edit(self._parent(), self.exact)):
                if rng.random() < AGAIN:
                    formula = self.offer(editor.edit(formula, self.exact)) or formula
                if rng.random() < LOOSEN:
                    self.offer(editor.loosened(formula))

    def _parent(self) -> Sum:
        rng = self.pieces.rng
        if self.exact and rng.random() < 0.7:
            return self._use(self.queues[self.leader.size, ingredients(self.leader.formula)])
        most = rng.triangular(3, USUAL, LARGEST + 4)
        allowed = {k for k in (FITTED, *self.pieces.functions) if rng.random() < 0.5}
        queues = (q for (size, used), q in self.queues.items() if size <= most and used <= allowed)
        return self._use(min(queues, key=lambda queue: queue[0][0]))

    def _use(self, queue: list[tuple[float, Sum]]) -> Sum:
        rank, formula = queue[0]
        heapq.heapreplace(queue, (rank + WEAR, formula))
        return formula

    def offer(self, formula: Sum) -> Sum | None:
        """Fit it, and keep it if it is new. Fitted exponents are tried rounded too."""
        shape, constants = self.fitter.split(formula)
        self.tries[shape] += 1
        if self.tries[shape] > TRIES or 2 * len(constants) > len(self.fitter.y) + 2:
            return None
        if (fit := self.fitter.fit(shape, constants)).error == math.inf:
            return None
        niche, rank = (fit.size, ingredients(shape)), math.log(fit.error)
        exact = fit.error <= self.fitter.floor
        key = shape if exact else (niche, round(rank, 2))  # one formula has many forms
        if (fit.size <= LARGEST or exact) and key not in self.seen:
            self.seen.add(key)
            heapq.heappush(self.queues[niche], (rank, fit.formula))
            if fit.error < 0.7 * self._to_beat(niche):
                self.news.append(fit.formula)
            self.best[niche] = min(fit, self.best.get(niche, fit))
            if (saved := self.fitter.cost(self.leader) - self.fitter.cost(fit)) > 0:
                self.leader, self.idle = fit, 0 if exact or saved > ADVANCE else self.idle
        if FITTED in niche[1]:
            rounded = tidied(fit.formula, self.pieces.any([0.1, 0.25]))
            if len(self.fitter.split(rounded)[1]) < len(constants):
                return self.offer(rounded)
        return fit.formula

    def _to_beat(self, niche: Niche) -> float:
        size, used = niche
        errors = (fit.error for (s, u), fit in self.best.items() if s <= size and u <= used)
        return min(errors, default=0)

    def finalists(self) -> list[Fit]:
        """Those that more rows might show to be the best of their size."""
        fits = self.best.values()
        return [a for a in fits if all(a.error < 1.25 * b.error for b in fits if b.size <= a.size)]
