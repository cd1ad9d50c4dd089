"""Improves a model a round at a time: drop some terms, evolve a new one, keep it if it pays."""

from __future__ import annotations

import numpy as np

from cgplib.budget import Budget
from cgplib.estimators.algebra import from_program, plus, rebuilt, summands, times
from cgplib.estimators.model import INSTRUCTION_PRICE, Model, count, tuned
from cgplib.estimators.next_term import NextTerm
from cgplib.estimators.table import Compiled, Table
from cgplib.estimators.targets import Target, centre_and_scale
from cgplib.functions import Function
from cgplib.program import Interface
from cgplib.representations import CGP, PerGene
from cgplib.search.evolve import evolve
from cgplib.search.one_plus_lambda import OnePlusLambda
from cgplib.terms import Column, Term, is_call, parts

SEARCH = OnePlusLambda(4)
NODES: tuple[int, ...] = (6, 12, 12)  # each round takes one of these
NODES_AFRESH = (2, 3, 6)  # a crude term may be the best once it is tuned
EVALUATIONS_PER_NODE = 150
ROUND_ROWS, ROUND_COLUMNS, ROUND_PARTS = 512, 5, 3  # what one round draws, at most
STRETCH = 4  # rounds between choices of whether to start afresh
EXACT_ROUNDS = 60  # spent looking for a shorter formula once one fits exactly


class Growth:
    """`model` is what the rounds work on, and `best` the lowest in cost so far."""

    def __init__(
        self,
        table: Table,
        target: Target,
        functions: tuple[Function, ...],
        max_size: int,
        budget: Budget,
        rng: np.random.Generator,
    ) -> None:
        self.table, self.target, self.max_size, self.rng = table, target, max_size, rng
        self.functions = self.in_use = functions
        self.budget, self.evaluations = budget, 0
        self.centres, self.scales = centre_and_scale(table.X.T)
        self.varying = np.flatnonzero(np.ptp(table.X, axis=0) > 0)
        self.standard = ((table.X - self.centres) / self.scales)[:, self.varying]
        self.best = self.model = self.empty = Model.of(table, target, [])
        self.rounds, self.exact_rounds, self.nodes = 0, 0, NODES

    @property
    def exact(self) -> bool:
        return self.target.is_exact(self.best.scores)

    @property
    def finished(self) -> bool:
        """Whether nothing is left to explain, or nothing to explain it with."""
        shortest = self.best.size <= 3 or self.exact_rounds >= EXACT_ROUNDS
        return not len(self.varying) or (self.exact and shortest)

    def add_column(self) -> bool:
        """A step of linear regression, which evolution then has to beat. Says whether it paid."""
        needless = not len(self.varying) or self.target.is_exact(self.model.scores)
        if needless or self.budget.seconds_left <= 0:
            return False
        row_weights, basis = self._basis(self.model, slice(None))
        products = (basis * row_weights[:, None]).T @ self.standard
        lengths = np.einsum("r,rc,rc->c", row_weights**2, self.standard, self.standard)
        novel = lengths - (products[:-1] ** 2).sum(axis=0)
        column = int(self.varying[np.argmax(products[-1] ** 2 / np.maximum(novel, 1e-9))])
        values = np.vstack([self.model.values, self.table.X[:, column]])
        terms = [*self.model.terms, Column(column)]
        return self._offer(Model(self.table, self.target, terms, values, self.model.scores))

    def advance(self, evaluations: float) -> int:
        """One round, of at most so many evaluations. Returns how many it used."""
        if self.rounds % STRETCH == 0:
            self._choose_a_start()
        dropped, nodes = self.rng.choice([0, 0, 1, 1, 2]), int(self.rng.choice(self.nodes))
        rest = self.model.keeping(sorted(self.rng.permutation(len(self.model.terms))[dropped:]))
        terminals = self._terminals()
        run = evolve(
            self._problem(rest, terminals),
            CGP(nodes=nodes, mutation=PerGene(min(0.3, 1.8 / nodes))),
            search=SEARCH,
            seed=int(self.rng.integers(2**48)),
            max_evaluations=int(min(evaluations, EVALUATIONS_PER_NODE * nodes)),
            progress=False,
        )
        if run.stop_reason == "interrupted":
            raise KeyboardInterrupt
        self.rounds += 1
        self.evaluations += run.evaluations
        self.exact_rounds += self.exact
        if run.error < 0:
            new = from_program(run.program.pruned(), self.table.functions, terminals)
            self._try([*rest.terms, *new])
        if self.rounds % 2 == 0 or self.exact:
            self._shorten()
        return run.evaluations

    def _choose_a_start(self) -> None:
        """Now and then start again with fewer functions, in case a simple law was passed by.

        A sum of many terms can come close to any law, so a very close fit is a sign of one.
        """
        close = self.target.noise(self.best.scores) < 1e-4
        self.model, self.in_use, self.nodes = self.best, self.functions, NODES
        if self.rounds == 0 or self.rng.random() < (0.8 if close else 0.2):
            some = tuple(function for function in self.functions if self.rng.random() < 0.5)
            self.model, self.nodes = self.empty, NODES_AFRESH
            self.in_use = some if some and self.rounds else self.functions

    def _shorten(self) -> None:
        """Try the model with one instruction cut out, and an operand in its place."""
        terms = self.model.terms
        calls = filter(is_call, parts(terms))
        cuts = [(old, new) for old in calls for new in old[1:] if not isinstance(new, float)]
        if cuts:
            old, new = cuts[self.rng.integers(len(cuts))]
            self._try([rebuilt(self.table.functions, term, old, new) for term in terms])

    def _try(self, terms: list[Term]) -> None:
        terms = summands(terms)
        if terms and set(terms) != set(self.model.terms) and self.budget.seconds_left > 0:
            model = tuned(self.table, self.target, terms, self.model.scores)
            improved = model is not None and self._offer(model)
            while improved:
                improved = self.add_column()

    def _offer(self, model: Model) -> bool:
        model = model.trimmed(self.max_size)
        if better := model.cost < self.model.cost - 1e-3:
            self.model, self.best = model, model if model.cost < self.best.cost else self.best
        return better

    def _terminals(self) -> list[Term]:
        """Constants, a few columns both raw and rescaled, and a few parts of the model."""
        rng = self.rng
        seen = [part.number for part in parts(self.best.terms) if isinstance(part, Column)]
        used = np.isin(self.varying, seen)
        odds = np.where(used, 3 / max(used.sum(), 1), 1 / max((~used).sum(), 3))
        size = min(ROUND_COLUMNS, len(odds))
        terminals: list[Term] = [1.0, float(rng.normal(0, 2))]
        for number in rng.choice(self.varying, size, replace=False, p=odds / odds.sum()).tolist():
            factor = rng.choice([-1, 1]) * rng.lognormal(-0.2, 0.5) / self.scales[number]
            centred = plus(-float(self.centres[number]), Column(number))
            terminals += [Column(number), times(float(factor), centred)]
        calls = list(filter(is_call, parts(self.model.terms)))
        return terminals + [calls[k] for k in rng.permutation(len(calls))[:ROUND_PARTS]]

    def _problem(self, rest: Model, terminals: list[Term]) -> NextTerm:
        rows = self.rng.permutation(len(self.table.X))[:ROUND_ROWS]
        compiled = Compiled(self.table, terminals)
        row_weights, basis = self._basis(rest, rows)
        residual, shared = self.target.linearised(rest.scores)[1], count(rest.terms)[0]
        # Size comes cheap here, since tuning its constants will make a term worth more.
        return NextTerm(
            Interface(self.in_use, ("x",) * len(terminals), ("term",)),
            inputs=compiled.values(compiled.constants).T[rows],
            bounds=compiled.bounds(compiled.constants),
            sizes=np.array([count([*rest.terms, term])[0] - shared for term in terminals]) / 2,
            row_weights=row_weights,
            basis=basis,
            evidence=residual @ residual / self.target.noise(rest.scores),
            price=INSTRUCTION_PRICE / 5,
        )

    def _basis(self, model: Model, rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        row_weights, residual = self.target.linearised(model.scores)
        weighted = np.vstack([model.design * row_weights, residual])
        return row_weights[rows], np.linalg.qr(weighted[:, rows].T).Q
