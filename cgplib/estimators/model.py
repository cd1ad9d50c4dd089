"""A weighted sum of terms: fitting its weights and constants, and dropping what does not pay."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from cgplib.estimators.algebra import ADD, times
from cgplib.estimators.bounds import WIDEST
from cgplib.estimators.table import Compiled, Table
from cgplib.estimators.targets import Target, centre_and_scale
from cgplib.terms import Column, Term, is_call, parts

# What each part of a model must save in deviance. Evolution picks an instruction from many, so
# it would often save a little by luck.
TERM_PRICE, INSTRUCTION_PRICE, CONSTANT_PRICE = 3.0, 7.0, 2.0
TUNING_STEPS = 6


class Model:
    def __init__(
        self,
        table: Table,
        target: Target,
        terms: Sequence[Term],
        values: np.ndarray,  # (terms, rows)
        near: np.ndarray | None = None,  # scores to start from
    ) -> None:
        self.table, self.target, self.terms, self.values = table, target, list(terms), values
        self.centres, self.scales = centre_and_scale(values)
        standard = (values - self.centres[:, None]) / self.scales[:, None]
        self.design = np.vstack([np.ones(values.shape[1]), standard])
        self.ridge = np.append(0.0, np.full(len(terms), target.ridge))
        self.weights = np.zeros(len(self.design))
        if near is not None and target.ridge:
            self.weights = np.linalg.solve(_curvature(self.design, 0), self.design @ near)
        self._fit_weights()

    @classmethod
    def of(
        cls, table: Table, target: Target, terms: Sequence[Term], near: np.ndarray | None = None
    ) -> Model:
        if not terms:
            return cls(table, target, [], np.zeros((0, len(table.X))))
        compiled = Compiled(table, terms)
        return cls(table, target, terms, compiled.values(compiled.constants), near)

    def _fit_weights(self) -> None:
        """Newton's method, with a step halved while it overshoots."""
        self.scores = self.weights @ self.design
        self.misfit = self._misfit(self.weights, self.scores)
        for _ in range(self.target.steps):
            row_weights, residual = self.target.linearised(self.scores)
            weighted = self.design * row_weights
            self.curvature = _curvature(weighted, self.ridge)
            step = np.linalg.solve(self.curvature, weighted @ residual - self.ridge * self.weights)
            before = self.misfit
            for length in 0.5 ** np.arange(6):
                weights = self.weights + length * step
                scores = weights @ self.design
                if (misfit := self._misfit(weights, scores)) <= before + 1e-6:
                    self.weights, self.scores, self.misfit = weights, scores, misfit
                    break
            if not before - self.misfit > 0.01:
                return

    def _misfit(self, weights: np.ndarray, scores: np.ndarray) -> float:
        return self.target.deviance(scores) + self.ridge @ weights**2

    @cached_property
    def counts(self) -> tuple[int, int]:
        return count(self.terms)

    @property
    def size(self) -> int:
        """Instructions, with the two that weigh and add each term."""
        return self.counts[0] + 2 * len(self.terms)

    @property
    def cost(self) -> float:
        """Misfit plus complexity: lower is better, on unseen rows too."""
        rows, numbers = len(self.scores), len(self.terms) + self.counts[1]
        if 2 * numbers > rows or np.isnan(self.misfit):
            return np.inf
        return self.misfit + self._price(self.terms) * rows / (rows - numbers)

    def _price(self, terms: Sequence[Term]) -> float:
        instructions, constants = count(terms)
        # Among thousands of columns, the luckiest one looks useful.
        each = max(TERM_PRICE, 2.5 * np.log(self.table.X.shape[1] / 10))
        return each * len(terms) + INSTRUCTION_PRICE * instructions + CONSTANT_PRICE * constants

    def keeping(self, kept: Sequence[int]) -> Model:
        terms = [self.terms[k] for k in kept]
        return Model(self.table, self.target, terms, self.values[list(kept)], self.scores)

    def trimmed(self, max_size: int) -> Model:
        """Drop the least useful term, for as long as that pays or the model is too large."""
        model = self
        while model.terms:
            everything, noise = range(len(model.terms)), model.target.noise(model.scores)
            rises = (model.weights**2 / np.diag(np.linalg.inv(model.curvature)))[1:] / noise
            prices = [self._price([term]) for term in model.terms]
            worst = np.argmin(rises / prices)
            smaller = model.keeping([k for k in everything if k != worst])
            if smaller.cost > model.cost and model.size <= max_size:
                break
            model = smaller
        return model

    def is_tame(self, bounds: np.ndarray) -> bool:
        """Whether no term can stray far from the values that it took here."""
        if self.target.can_prove_a_law and self.target.is_exact(self.scores):
            return True
        plain = np.array([isinstance(term, Column) for term in self.terms])
        return bool(np.all(plain | (bounds[:, 1] - bounds[:, 0] <= WIDEST * self.scales)))

    def formula(self) -> Term:
        """The whole sum as one term, in the target's own units."""
        weights = self.weights[1:] / self.scales * self.target.scale
        intercept = self.target.centre + self.target.scale * self.weights[0]
        weighted = [times(*pair) for pair in zip(weights.tolist(), self.terms, strict=True)]
        everything = [*weighted, float(intercept - weights @ self.centres)]
        return reduce(lambda total, term: (ADD, total, term), everything)


def _curvature(design: np.ndarray, ridge: np.ndarray | float) -> np.ndarray:
    """The small extra keeps it invertible when two terms are the same in all but name."""
    return design @ design.T + np.eye(len(design)) * (ridge + 1e-13 * design.shape[1])


def count(terms: Sequence[Term]) -> tuple[int, int]:
    """The instructions and the constants inside some terms."""
    calls = list(filter(is_call, parts(terms)))
    return len(calls), sum(isinstance(operand, float) for term in calls for operand in term)


def tuned(table: Table, target: Target, terms: list[Term], near: np.ndarray) -> Model | None:
    """The model with these terms, its constants moved downhill by Levenberg and Marquardt's method.

    None if it could blow up on unseen rows.
    """
    compiled = Compiled(table, terms)
    constants, damping = compiled.constants, 1e-3
    model = Model(table, target, terms, compiled.values(constants), near)
    if not model.is_tame(compiled.bounds(constants)):
        return None
    for _ in range(TUNING_STEPS if len(constants) else 0):
        row_weights, residual = target.linearised(model.scores)
        weights, nudges = model.weights[1:] / model.scales, 1e-7 * constants
        changes = [
            weights @ (compiled.values(constants + n) - model.values) for n in np.diag(nudges)
        ]
        scales = centre_and_scale(np.array(changes))[1]
        design = np.vstack([model.design, changes / scales[:, None]]) * row_weights
        inner, before = slice(len(model.design), None), model.misfit
        curvature, slope = _curvature(design, 0), design @ residual
        slope[: inner.start] -= model.ridge * model.weights
        for _ in range(4):
            brake = np.append(model.ridge, damping * np.diag(curvature)[inner])
            step = np.linalg.solve(curvature + np.diag(brake), slope)
            moved = constants + step[inner] / scales * nudges
            trial = Model(table, target, terms, compiled.values(moved), model.scores)
            if trial.misfit < before and trial.is_tame(compiled.bounds(moved)):
                model, constants, damping = trial, moved, damping / 30
                break
            damping *= 30
        if not before - model.misfit > 1:
            break
    model.terms = compiled.terms(constants)
    return model
