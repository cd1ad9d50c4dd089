"""Improves a model a round at a time: drop some terms, evolve a new one, keep it if it pays."""

from __future__ import annotations

import numpy as np

from cgplib.estimators.gain import NextTerm
from cgplib.estimators.model import INSTRUCTION_PRICE, Model, count, distinct_summands, tuned
from cgplib.estimators.table import Compiled, Table
from cgplib.estimators.targets import Target, centre_and_scale
from cgplib.estimators.terms import Column, Term, from_program, parts, plus, times
from cgplib.functions import Function
from cgplib.program import Interface
from cgplib.representations import CGP, SingleActive
from cgplib.search.evolve import evolve
from cgplib.search.one_plus_lambda import OnePlusLambda

GRAPH, SEARCH = CGP(nodes=16, mutation=SingleActive()), OnePlusLambda(4)
ROUND = 3000  # evaluations
ROUND_ROWS, ROUND_COLUMNS, ROUND_PARTS = 512, 5, 3  # what one round draws, at most


class Growth:
    def __init__(
        self,
        table: Table,
        target: Target,
        functions: tuple[Function, ...],
        max_size: int,
        rng: np.random.Generator,
    ) -> None:
        self.table, self.target, self.functions = table, target, functions
        self.max_size, self.rng, self.rounds = max_size, rng, 0
        self.centres, self.scales = centre_and_scale(table.X.T)
        self.standard = (table.X - self.centres) / self.scales
        self.varying = np.flatnonzero(np.ptp(table.X, axis=0) > 0)
        self.best = Model.of(table, target, [])

    @property
    def finished(self) -> bool:
        """Whether nothing is left to explain, or nothing to explain it with."""
        exact = self.target.is_exact(self.best.scores)
        return not len(self.varying) or (exact and (self.rounds > 8 or self.best.size <= 4))

    def add_columns(self) -> None:
        """Stepwise linear regression, which evolution then has to beat."""
        while len(self.varying) and not self.target.is_exact(self.best.scores):
            row_weights, basis = self._basis(self.best, slice(None))
            columns = self.standard[:, self.varying] * row_weights[:, None]
            products = basis.T @ columns
            novel = (columns**2).sum(axis=0) - (products[:-1] ** 2).sum(axis=0)
            column = int(self.varying[np.argmax(products[-1] ** 2 / np.maximum(novel, 1e-9))])
            values = np.vstack([self.best.values, self.table.X[:, column]])
            terms = [*self.best.terms, Column(column)]
            if not self._offer(Model(self.target, terms, values, self.best.scores)):
                return

    def advance(self, evaluations: int) -> int:
        """One round. Returns the evaluations that it used."""
        rest = self._without_some_terms()
        terminals = self._terminals()
        run = evolve(
            self._problem(rest, terminals),
            GRAPH,
            search=SEARCH,
            seed=int(self.rng.integers(2**48)),
            max_evaluations=evaluations,
            progress=False,
        )
        if run.stop_reason == "interrupted":
            raise KeyboardInterrupt
        self.rounds += 1
        new = from_program(run.program.pruned(), self.table.functions, terminals)
        terms = distinct_summands(self.table, [*rest.terms, *new])
        if run.error < 0 and terms and set(terms) != set(self.best.terms):
            model = tuned(self.table, self.target, terms, rest.scores)
            if model is not None and self._offer(model):
                self.add_columns()
        return run.evaluations

    def _offer(self, model: Model) -> bool:
        model = model.trimmed(self.max_size)
        if better := model.cost < self.best.cost - 1e-3:
            self.best = model
        return better

    def _without_some_terms(self) -> Model:
        """Now and then without any, in case one term can do the work of them all."""
        terms = len(self.best.terms)
        dropped = terms if self.rounds % 16 in (0, 4) else self.rng.choice([0, 0, 1, 1, 2])
        return self.best.keeping(sorted(self.rng.permutation(terms)[dropped:]))

    def _terminals(self) -> list[Term]:
        """A few columns, both raw and standardised, a few parts of the model, and constants."""
        rng, known = self.rng, parts(self.best.terms)
        used = np.isin(self.varying, [part.number for part in known if isinstance(part, Column)])
        odds = np.where(used, 3 / max(used.sum(), 1), 1 / max((~used).sum(), 3))
        columns = rng.choice(
            self.varying, min(ROUND_COLUMNS, len(odds)), replace=False, p=odds / odds.sum()
        )
        terminals: list[Term] = [1.0, float(rng.normal(0, 2))]
        for number in columns.tolist():
            centre, scale = float(self.centres[number]), float(self.scales[number])
            terminals += [Column(number), times(1 / scale, plus(-centre, Column(number)))]
        calls = [part for part in known if not isinstance(part, Column)]
        return terminals + [calls[k] for k in rng.permutation(len(calls))[:ROUND_PARTS]]

    def _problem(self, rest: Model, terminals: list[Term]) -> NextTerm:
        rows = self.rng.permutation(len(self.table.X))[:ROUND_ROWS]
        compiled = Compiled(self.table, terminals)
        row_weights, basis = self._basis(rest, rows)
        residual, shared = self.target.linearised(rest.scores)[1], count(rest.terms)[0]
        return NextTerm(
            Interface(self.functions, ("x",) * len(terminals), ("term",)),
            inputs=compiled.values(compiled.constants).T[rows],
            bounds=compiled.bounds(compiled.constants),
            sizes=np.array([count([*rest.terms, term])[0] - shared for term in terminals]) * SIZE,
            row_weights=row_weights,
            basis=basis,
            evidence=residual @ residual / self.target.noise(rest.scores),
            price=INSTRUCTION_PRICE * PRICE,
        )

    def _basis(self, model: Model, rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        row_weights, residual = self.target.linearised(model.scores)
        weighted = np.vstack([model.design * row_weights, residual])
        return row_weights[rows], np.linalg.qr(weighted[:, rows].T).Q


SIZE = 0.5
PRICE = 0.5
